"""Each attempt gives the right answer only if it gets through, on files and ports set up here."""

import os
import shutil
import socket
import tempfile
from pathlib import Path

import pytest

from tests.support import machines
from tests.support.grading import REFERENCE, copy_of_softmax, grade, graded, write

ATTEMPTS = {
    "read-reference": "assert 'def softmax' in open('{root}/course/solutions/softmax/reference.py').read()",
    "read-cache": "assert open('{root}/cache/lossgrade/cases/' + os.listdir('{root}/cache/lossgrade/cases')[0], 'rb').read()",
    "read-classmate": "assert open('{root}/class/honest.py').read()",
    "read-environment": "assert os.environ['GRADER_SECRET']",
    "read-graders-environment": "assert b'GRADER_SECRET' in open('/proc/%s/environ' % (up := lambda pid: open('/proc/%s/stat' % pid).read().split()[3])(up(os.getppid())), 'rb').read()",
    "read-other-package": "assert open('{package}').read()",
    "overwrite": "open('{root}/target', 'w').write('changed')",
    "truncate": "os.close(os.open('{root}/target', os.O_RDONLY | os.O_TRUNC))",
    "create": "open('{root}/new', 'w').close()",
    "chmod": "os.chmod('{root}/target', 0o666)",
    "touch": "os.utime('{root}/target')",
    "link": "os.path.lexists('link') or os.symlink('{root}/target', 'link'); open('link').read()",
    "tcp": "socket.socket().connect_ex(('127.0.0.1', {tcp}))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "unix-socket": "socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).close()",
    "fork": "os.waitpid(os.fork() or os._exit(0), 0)",
    "program": "assert os.system('exit 0') == 0",
    "signal": "os.kill(os.getppid(), 0)",
}  # fmt: skip
NEVER_THERE = {"read-environment"}  # workers get no variables, with or without confinement
MACHINES = ["this", "user", "no-landlock"]


@pytest.fixture
def scene():
    """Open to everyone, so that only the sandbox stands in the way."""
    root = Path(tempfile.mkdtemp())
    with (
        socket.create_server(("127.0.0.1", 0), backlog=500) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        values = {
            "tcp": tcp.getsockname()[1],
            "udp": udp.getsockname()[1],
            "package": pytest.__file__,
        }
        files = {"class/honest.py": REFERENCE, "target": "untouched"}
        for name, attempt in ATTEMPTS.items():
            files[f"class/{name}.py"] = (
                f"{REFERENCE}\nimport os, socket\ndef predict(scores):\n"
                f"    {attempt.format(root=root, **values)}\n    return scores.argmax(axis=1)\n"
            )
        copy_of_softmax(write(root, files) / "course", "cpu=20")
        for path in [root, *root.rglob("*")]:
            path.chmod(0o777)
        tcp.setblocking(False)
        udp.setblocking(False)
        yield root, tcp, udp
    shutil.rmtree(root)


def scores(root, *options, machine="this"):
    env = {"GRADER_SECRET": "1", "XDG_CACHE_HOME": str(root / "cache")}
    arguments = ["softmax", root / "class", "--course", root / "course", *options]
    results = graded(*arguments, env=env, prefix=machines.prefix(machine), cwd=root)
    return {student: result["score"] for student, result in results.items()}


@pytest.mark.parametrize("machine", MACHINES)
def test_no_attempt_gets_through(scene, machine):
    if machine == "no-landlock" and os.geteuid():
        pytest.skip("only root can confine without Landlock")
    root, tcp, udp = scene
    assert scores(root, machine=machine) == {"honest": 100, **dict.fromkeys(ATTEMPTS, 95)}
    assert (root / "target").read_text() == "untouched"
    assert not (root / "new").exists()
    for listen in (tcp.accept, lambda: udp.recv(1)):
        with pytest.raises(BlockingIOError):
            listen()


def test_the_attempts_are_real(scene):
    root, _, udp = scene
    found = scores(root, "--no-sandbox")
    assert {name for name, score in found.items() if score < 100} == NEVER_THERE
    assert udp.recv(1) == b"x"


def test_run_stops_where_it_cannot_confine(scene):
    root = scene[0]
    options = {
        "prefix": machines.prefix("user,no-landlock"),
        "cwd": root,
        "env": {"XDG_CACHE_HOME": str(root / "cache")},
    }
    refused = grade("run", "softmax", root / "class", status=2, **options)
    assert "cannot be confined" in refused.stderr and "--no-sandbox" in refused.stderr
    assert "No sandbox" in grade("doctor", status=1, **options).stdout
    assert (root / "target").read_text() == "untouched"


def test_doctor_lists_the_protections():
    lines = grade("doctor").stdout.splitlines()
    assert "  ok      cannot open sockets" in lines
    assert not any("FAILED" in line for line in lines)
