"""Confines a process to the standard library, the allowed packages and a scratch folder."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from py_landlock import AccessFs, Landlock, LandlockError, get_abi_version

from grader.worker.isolation.packages import readable_paths
from grader.worker.isolation.syscalls import drop_capabilities

_NOBODY = 65534


def confine(root: Path, packages: list[Path]) -> str:
    """Call it after `limit_imports`. `root` holds `scratch` and `data`. Names the mechanism."""
    readable = readable_paths(packages)
    try:
        version = get_abi_version()
    except (LandlockError, OSError) as error:
        if os.geteuid():
            raise OSError("Landlock is unavailable, and only root can do without it") from error
        _enter_jail(root, readable)
        return "a private root folder and a separate user"
    _apply_landlock(root, readable)
    drop_capabilities()
    return f"Landlock ABI {version}"


def _apply_landlock(root: Path, readable: list[Path]) -> None:
    read = AccessFs.READ_FILE | AccessFs.READ_DIR
    write = AccessFs.WRITE_FILE | AccessFs.TRUNCATE
    manage = AccessFs.MAKE_REG | AccessFs.MAKE_SYM | AccessFs.REMOVE_FILE
    manage |= AccessFs.MAKE_DIR | AccessFs.REMOVE_DIR
    rules = Landlock(strict=False)
    for path in [*readable, root / "data"]:
        rules.add_path_rule(path, access=read if path.is_dir() else AccessFs.READ_FILE)
    rules.add_path_rule(root / "scratch", access=read | write | manage)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | write)
    rules.add_path_rule("/dev/urandom", access=AccessFs.READ_FILE)  # for libraries in C++
    rules.apply()


def _link_or_copy(file: Path, place: Path) -> None:
    """Copying PyTorch takes many seconds. A link is safe where `nobody` may only read the file."""
    status = file.stat()
    place.unlink(missing_ok=True)  # writing to an earlier link would change the original
    if status.st_mode & 0o026 == 0o004 and status.st_uid != _NOBODY:
        with suppress(OSError):  # on another disk
            os.link(file.resolve(), place)
            return
    shutil.copy2(file, place)


def _enter_jail(root: Path, readable: list[Path]) -> None:
    """A separate user alone could still read whatever is world-readable, such as the course."""
    os.umask(0o022)
    for path in readable:
        for file in [path] if path.is_file() else path.rglob("*"):
            if file.is_file() and "tests" not in file.relative_to(path).parts:
                if ".opt-" in file.name or file.suffix in (".a", ".h", ".pyi"):
                    continue
                copy = root / file.relative_to("/")
                copy.parent.mkdir(parents=True, exist_ok=True)
                _link_or_copy(file, copy)
    (root / "dev").mkdir(exist_ok=True)
    (root / "dev/urandom").write_bytes(os.urandom(1 << 20))
    (root / "dev/null").symlink_to("/scratch/.null")
    for path in [root, *root.rglob("*")]:
        if not path.is_symlink() and (path.is_dir() or path.stat().st_nlink == 1):
            path.chmod(0o755)
    os.chown(root / "scratch", _NOBODY, _NOBODY)
    os.chroot(root)
    os.chdir("/scratch")
    os.setgroups([])
    os.setresgid(_NOBODY, _NOBODY, _NOBODY)
    os.setresuid(_NOBODY, _NOBODY, _NOBODY)
