"""Listing the files in a zip or a folder, within limits. Nothing is unpacked to disk."""

import io
import os
import re
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from m269_grader.course.allowances import MB, Allowances
from m269_grader.course.errors import Unreadable
from m269_grader.intake import tar

FILE_SIZE = Allowances().handed_in_size
FULL_FILES = 4  # one student's work may unpack to so many times the limit for a file
CLASS_SIZE = 10_000 * MB
ENTRIES = 100_000
NESTING = 3
ZIP_STARTS = (b"PK\3\4", b"PK\5\6")
LITTER = re.compile(  # a file or folder that some program left behind
    r"__MACOSX|__pycache__|m269_coach|Thumbs\.db|desktop\.ini|\._.*|\.Trash.*"
    r"|\.(DS_Store|ipynb_checkpoints|virtual_documents)"
)
STORE = re.compile(r"site-packages|\.(git|venv|conda|local|(\w+_)?cache)")  # a tool's, often huge
HIDDEN = re.compile(r"(?i)\.(?!ipynb$)\w.*|m269_util\.py")
MAY_BE_WORK = re.compile(r"(?i)\.(ipynb|py|q?md|txt|json|pdf|html?|zip|tar|t?gz|bz2|xz)$")


class Packed(bytes):
    """The bytes of an archive, as it was handed in."""


@dataclass(frozen=True)
class File:
    """A file that hasn't been read yet. `date` is empty outside a zip."""

    parts: tuple[str, ...]
    size: int
    date: str
    opener: Callable[[], IO[bytes]]
    climbs: int = 0  # how often its name in a zip has `..`, which `parts` leaves out
    limit: int = FILE_SIZE  # the most bytes that are read
    modified: str = ""  # when it was last changed, by its zip or by the disk

    @property
    def name(self) -> str:
        """Its path, for messages only."""
        return "/".join(self.parts)

    @property
    def is_hidden(self) -> bool:
        """Whether it can't be the work itself: litter, a dotfile, or a copy of our helper."""
        return is_hidden(self.name)

    @property
    def is_code(self) -> bool:
        """Whether its name is a notebook's or a module's."""
        return self.name.lower().endswith((".ipynb", ".py")) and not self.is_hidden

    def read(self) -> bytes:
        """Return its content."""
        if self.size > self.limit:
            raise Unreadable(f"is over the limit of {self.limit / MB:g} MB for a file")
        try:
            with self.opener() as stream:
                return stream.read(self.size + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError):
            raise Unreadable("is damaged in its zip") from None
        except OSError as error:
            raise Unreadable(f"can't be opened ({error.strerror})") from None


def is_hidden(path: str) -> bool:
    """Tell whether the file at this path can't be the work itself."""
    return any(kind.fullmatch(part) for part in path.split("/") for kind in (LITTER, STORE, HIDDEN))


def in_folder(folder: Path, limit: int = FILE_SIZE) -> list[File]:
    """List the files in `folder`. Links are left out, since they could lead anywhere."""

    def walk(at: str, parts: tuple[str, ...]) -> Iterator[File]:
        for entry in sorted(os.scandir(at), key=lambda each: each.name):
            name = os.fsencode(entry.name).decode(errors="replace")
            here = (*parts, unicodedata.normalize("NFC", name))
            if entry.is_dir(follow_symlinks=False):
                yield from walk(entry.path, here)
            elif entry.is_file(follow_symlinks=False):
                facts, opener = entry.stat(), partial(io.FileIO, entry.path)
                modified = time.strftime(
                    "%Y-%m-%d %H:%M:%S", time.localtime(max(facts.st_mtime, 0))
                )
                yield File(here, facts.st_size, "", opener, limit=limit, modified=modified)
            elif entry.is_symlink():
                yield File(here, 0, "", partial(_refuse, "is a link, which isn't followed"))

    return list(walk(str(folder), ())) if folder.exists() else []


def in_zip(stream: IO[bytes], most: int, limit: int = FILE_SIZE) -> list[File]:
    """List the files in a zip that unpacks to at most `most` bytes."""
    careful = _Careful(stream)
    try:
        archive = zipfile.ZipFile(careful)
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
        stream.seek(0)
        if tar.is_packed(stream.read(512)):
            raise Unreadable("is a tar archive, or compressed like one, and not a zip") from None
        raise Unreadable("is not a zip, or was cut short") from None
    careful.listing = False
    files = [_entry(archive, e, limit) for e in archive.infolist() if e.filename[-1:] not in "/\\"]
    # A file that is too large by itself is never read, and costs only its own student.
    if sum(file.size for file in files if file.size <= limit) > most:
        raise Unreadable(f"unpacks to over the limit of {most // MB:,} MB")
    return files


def unpacked(
    files: list[File], *, with_others: Callable[[list[File]], list[File]] | None = None
) -> Iterator[tuple[str, bytes | Unreadable]]:
    """Yield one student's files by name, and the files of any archives among them.

    `with_others` adds what can't be the work but may be read by it: the hidden files that it lets
    through, and each archive itself, as `Packed`. An archive of only data, such as a workbook,
    then stays shut.
    """
    wanted = with_others or _visible
    waiting = [(file, 0) for file in reversed(wanted(files))]
    size = entries = 0
    while waiting:
        file, depth = waiting.pop()
        size += file.size if file.size <= file.limit else 0
        if size > (most := FULL_FILES * file.limit):
            raise Unreadable(f"the work unpacks to over the limit of {most / MB:g} MB")
        if entries > ENTRIES:
            raise Unreadable(f"the work has over the limit of {ENTRIES:,} entries")
        try:
            data = file.read()
            if file.is_hidden or not (data.startswith(ZIP_STARTS) or tar.is_packed(data)):
                yield file.name, data
                continue
            if with_others:
                yield file.name, Packed(data)
            inner = _inside(file, data, depth)
            if not with_others or any(map(_may_be_work, inner)):
                entries += len(inner)
                waiting += [(each, depth + 1) for each in reversed(wanted(inner))]
        except Unreadable as cause:
            yield file.name, cause


def _visible(files: list[File]) -> list[File]:
    return [file for file in files if not file.is_hidden]


def _may_be_work(file: File) -> bool:
    """A lone compressed file has its archive's name, so `pred.csv.gz` is judged as `pred.csv`."""
    return bool(MAY_BE_WORK.search(re.sub(r"(?i)(\.\w+)\.(gz|bz2|xz)$", r"\1", file.name)))


def _inside(file: File, data: bytes, depth: int) -> list[File]:
    """Return the files of an archive, with its own name as their folder."""
    if depth >= NESTING:
        raise Unreadable(f"is a zip nested past the limit of {NESTING} deep")
    if tar.is_packed(data):
        inner = _in_tar(data, file.limit)
    else:
        inner = in_zip(io.BytesIO(data), FULL_FILES * file.limit, file.limit)
    if any(each.name == "[Content_Types].xml" for each in inner):
        raise Unreadable("is an Office document, not a notebook")
    if not inner:
        raise Unreadable("is an empty zip")
    return [replace(each, parts=file.parts + each.parts) for each in inner]


def _in_tar(data: bytes, limit: int) -> list[File]:
    if not (found := tar.members(data, limit, ENTRIES)):
        raise Unreadable("is a tar archive with no files")
    parts = [tuple(p for p in name.split("/") if p not in ("", ".", "..")) for name, _ in found]
    return [
        File(path, len(content), "", partial(io.BytesIO, content), limit=limit)
        for path, (_, content) in zip(parts, found)
    ]


def _entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, limit: int) -> File:
    name = entry.filename
    if not entry.flag_bits & 0x800:  # many programs write UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    opener = partial(archive.open, entry)
    if entry.flag_bits & 1:
        opener = partial(_refuse, "needs a password")
    elif entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile unpacks other kinds without a bound on memory.
        opener = partial(_refuse, "is compressed in an unusual way; zip it again")
    date = "{:04}-{:02}-{:02} {:02}:{:02}:{:02}".format(*entry.date_time)
    kept = tuple(part for part in parts if part not in ("", ".", "..")) or ("_",)
    return File(kept, entry.file_size, date, opener, parts.count(".."), limit, modified=date)


def _refuse(why: str) -> IO[bytes]:
    raise Unreadable(why)


class _Careful:
    """A stream that refuses a huge list of entries before zipfile has built it."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.listing = stream, True

    def read(self, size: int = -1) -> bytes:
        data = self.stream.read(min(size, FILE_SIZE) if self.listing else size)
        if self.listing and (len(data) == FILE_SIZE or data.count(b"PK\1\2") > ENTRIES):
            raise Unreadable(f"has over the limit of {ENTRIES:,} entries")
        return data

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)
