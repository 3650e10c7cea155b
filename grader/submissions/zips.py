"""A zip file as a folder. Nothing is unpacked to disk."""

import io
import re
import stat
import time
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from typing import Any

from grader.data.uploads import limits, names, tree
from grader.data.uploads.limits import Budget, Unreadable
from grader.data.uploads.tree import File, Folder, Node

_ENCRYPTED, _UTF8 = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, OverflowError)
_Member = tuple[list[str], zipfile.ZipInfo]


class _Capped(io.BufferedReader):
    """zipfile fetches the whole list of names in one read, so this bounds its work."""

    cap: int | None = None

    def read(self, size: int | None = -1, /) -> bytes:
        if self.cap and size and size > self.cap:
            raise Unreadable(f"lists too many files (over {self.cap // limits.MIB} MiB of names)")
        return super().read(size)


def open_zip(
    file: File, budget: Budget, encoding: str | None, index_bytes: int = limits.INDEX_BYTES
) -> Folder:
    raw: Any = file.open() if file.open else io.BytesIO(file.read(budget))
    stream = _Capped(raw)
    stream.cap = index_bytes
    try:
        archive = zipfile.ZipFile(stream)
    except Unreadable:
        stream.close()
        raise
    except (*_DAMAGE, NotImplementedError) as error:
        stream.close()
        raise Unreadable("is damaged or is not a zip file") from error
    stream.cap = None
    weakref.finalize(archive, stream.close)
    return Folder(file.name, partial(_scan, archive, list(_members(archive, encoding)), 0))


def _members(archive: zipfile.ZipFile, encoding: str | None) -> Iterator[_Member]:
    infos = archive.infolist()
    unknown = [i for i in infos if not (i.flag_bits & _UTF8 or i.orig_filename.isascii())]
    raw = [info.orig_filename.encode("cp437") for info in unknown]
    decoded = dict(zip(unknown, tree.decode_names(raw, encoding))) if raw else {}
    for info in infos:
        # In a misread Japanese name, a backslash may be half of a character.
        separator = r"/|(?<![\x80-\u2dff])\\" if info in decoded else r"[/\\]"
        *folders, last = re.split(separator, decoded.get(info, info.orig_filename))
        folders = [part for part in folders if part not in ("", ".", "..")]
        yield [*folders, last], info


def _scan(archive: zipfile.ZipFile, members: list[_Member], depth: int) -> Iterator[Node]:
    folders: dict[str, list[_Member]] = {}
    for parts, info in members:
        name = parts[depth]
        if len(parts) > depth + 1:
            folders.setdefault(name, []).append((parts, info))
        elif name and not names.is_litter(name):
            read = partial(_read, archive, info)
            yield File(tree.nfc(name), read, modified=partial(_modified, info))
    for name, inside in folders.items():
        yield Folder(tree.nfc(name), partial(_scan, archive, inside, depth + 1))


def _modified(info: zipfile.ZipInfo) -> float:
    """Programs that keep no dates write 1980."""
    return time.mktime((*info.date_time, 0, 0, -1)) if info.date_time[0] > 1980 else 0


def _read(archive: zipfile.ZipFile, info: zipfile.ZipInfo, budget: Budget) -> bytes:
    if stat.S_ISLNK(info.external_attr >> 16):
        raise Unreadable(tree.LINK)
    if info.flag_bits & _ENCRYPTED:
        raise Unreadable("is in a zip file that needs a password")
    # zipfile cannot bound what the other methods unpack to.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("is zipped with a method other than Deflate; hand in an ordinary zip")
    tree.admit(info.file_size, budget)
    try:
        with archive.open(info) as member:
            return member.read(info.file_size + 1)  # the extra byte makes it check the checksum
    except (*_DAMAGE, NotImplementedError) as error:
        raise Unreadable("is damaged in its zip file") from error
