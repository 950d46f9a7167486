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
from functools import lru_cache, partial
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
ENTRY_SIGNATURE = b"PK\1\2"  # starts each item in a zip's list of entries
ENCRYPTED_FLAG = 0x1
UTF8_FLAG = 0x800
LITTER = re.compile(  # a file or folder that some program left behind
    r"__MACOSX|__pycache__|m269_coach|Thumbs\.db|desktop\.ini|\._.*|\.Trash.*"
    r"|\.(DS_Store|ipynb_checkpoints|virtual_documents)"
    r"|\..*\.m269-\d+\.part"  # half written by `files.write`
)
STORE = re.compile(r"site-packages|\.(git|venv|conda|local|(\w+_)?cache)")  # a tool's, often huge
HIDDEN = re.compile(r"(?i)\.(?!ipynb$)\w.*|m269_util\.py")
MAY_BE_WORK = re.compile(r"(?i)\.(ipynb|py|q?md|txt|json|pdf|html?|zip|tar|t?gz|bz2|xz)$")


class Packed(bytes):
    """The bytes of an archive, as it was handed in."""


@dataclass(frozen=True)
class File:
    """A file in a folder or an archive, which hasn't been read yet.

    >>> file = File(("work", "a.py"), size=5, date="", opener=lambda: io.BytesIO(b"x = 1"))
    >>> file.name, file.is_code, file.read()
    ('work/a.py', True, b'x = 1')
    """

    parts: tuple[str, ...]
    size: int
    date: str  # the date in its zip, or empty outside a zip
    opener: Callable[[], IO[bytes]]
    climbs: int = 0  # how often its name in a zip has `..`, which `parts` leaves out
    limit: int = FILE_SIZE  # the most bytes that are read
    modified: str = ""  # when it was last changed, by its zip or by the disk

    @property
    def name(self) -> str:
        """The file's path in its folder or archive, which never decides where it is written."""
        return "/".join(self.parts)

    @property
    def is_hidden(self) -> bool:
        """Whether the file can't be the work, being litter, a dotfile or a copy of our helper."""
        return is_hidden(self.name)

    @property
    def is_code(self) -> bool:
        """Whether the file is named like a notebook or a Python module, and isn't hidden."""
        return self.name.lower().endswith((".ipynb", ".py")) and not self.is_hidden

    def read(self) -> bytes:
        """Return the file's bytes, or raise Unreadable if it is too large or can't be opened."""
        if self.size > self.limit:
            raise Unreadable(f"is over the limit of {self.limit / MB:g} MB for a file")
        try:
            with self.opener() as stream:
                return stream.read(self.size + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError):
            raise Unreadable("is damaged in its zip") from None
        except OSError as error:
            raise Unreadable(f"can't be opened ({error.strerror})") from None


@lru_cache(maxsize=256)  # most students' files have the same few names
def is_hidden(path: str) -> bool:
    """Tell whether a path is that of litter, a tool's store, a dotfile or a copy of our helper."""
    return any(kind.fullmatch(part) for part in path.split("/") for kind in (LITTER, STORE, HIDDEN))


def in_folder(folder: Path, limit: int = FILE_SIZE) -> list[File]:
    """List the files in a folder at any depth, following no links, as they could lead anywhere."""
    return list(_walk(str(folder), (), limit)) if folder.exists() else []


def _walk(folder: str, folder_parts: tuple[str, ...], limit: int) -> Iterator[File]:
    """Yield the files below a folder in order of name, with `folder_parts` before each path."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        name = os.fsencode(entry.name).decode(errors="replace")
        parts = (*folder_parts, unicodedata.normalize("NFC", name))
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path, parts, limit)
        elif entry.is_file(follow_symlinks=False):
            status = entry.stat()
            modified = time.localtime(max(status.st_mtime, 0))
            yield File(
                parts,
                size=status.st_size,
                date="",
                opener=partial(io.FileIO, entry.path),
                limit=limit,
                modified=time.strftime("%Y-%m-%d %H:%M:%S", modified),
            )
        elif entry.is_symlink():
            opener = partial(_refuse_to_open, "is a link, which isn't followed")
            yield File(parts, size=0, date="", opener=opener)


def in_zip(stream: IO[bytes], most: int, limit: int = FILE_SIZE) -> list[File]:
    """List the files in a zip that unpacks to at most `most` bytes."""
    limited = _EntryLimitedStream(stream)
    try:
        archive = zipfile.ZipFile(limited)
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
        stream.seek(0)
        if tar.is_packed(stream.read(512)):
            raise Unreadable("is a tar archive, or compressed like one, and not a zip") from None
        raise Unreadable("is not a zip, or was cut short") from None
    limited.is_listing = False
    entries = [entry for entry in archive.infolist() if entry.filename[-1:] not in "/\\"]
    files = [_zip_entry_as_file(archive, entry, limit) for entry in entries]
    # A file that is too large by itself is never read, and costs only its own student.
    if sum(file.size for file in files if file.size <= limit) > most:
        raise Unreadable(f"unpacks to over the limit of {most // MB:,} MB")
    return files


def unpacked(
    files: list[File], *, with_others: Callable[[list[File]], list[File]] | None = None
) -> Iterator[tuple[str, bytes | Unreadable]]:
    """Yield the name and bytes of each of a student's files, opening any archives among them.

    An archive is yielded too, as `Packed`. A file that can't be read comes with the cause in place
    of its bytes.

    `with_others` is for work that may read its other files. It chooses the files to yield, hidden
    or not. An archive of only data, such as a workbook, then stays shut.
    """
    wanted = with_others or _without_hidden
    waiting = [(file, 0) for file in reversed(wanted(files))]
    size = entries = 0
    while waiting:
        file, depth = waiting.pop()
        if file.size <= file.limit:  # a larger file is never read
            size += file.size
        _check_totals(size, entries, most_bytes=FULL_FILES * file.limit)
        try:
            data = file.read()
            if file.is_hidden or not (data.startswith(ZIP_STARTS) or tar.is_packed(data)):
                yield file.name, data
                continue
            yield file.name, Packed(data)
            members = _archive_members(file, data, depth)
            if not with_others or any(map(_may_be_work, members)):
                entries += len(members)
                waiting += [(member, depth + 1) for member in reversed(wanted(members))]
        except Unreadable as cause:
            yield file.name, cause


def _check_totals(size: int, entries: int, most_bytes: int) -> None:
    """Raise Unreadable if one student's work has unpacked to too many bytes or entries."""
    if size > most_bytes:
        raise Unreadable(f"the work unpacks to over the limit of {most_bytes / MB:g} MB")
    if entries > ENTRIES:
        raise Unreadable(f"the work has over the limit of {ENTRIES:,} entries")


def _without_hidden(files: list[File]) -> list[File]:
    """Return the files that aren't hidden."""
    return [file for file in files if not file.is_hidden]


def _may_be_work(file: File) -> bool:
    """Tell whether a file is named like a notebook, a script, a document or an archive."""
    # A lone compressed file has its archive's name, so `pred.csv.gz` is judged as `pred.csv`.
    name = re.sub(r"(?i)(\.\w+)\.(gz|bz2|xz)$", r"\1", file.name)
    return bool(MAY_BE_WORK.search(name))


def _archive_members(archive: File, data: bytes, depth: int) -> list[File]:
    """Return the files in a zip or tar archive, with the archive's own name as their folder."""
    if depth >= NESTING:
        raise Unreadable(f"is a zip nested past the limit of {NESTING} deep")
    if tar.is_packed(data):
        members = _in_tar(data, archive.limit)
    else:
        members = in_zip(io.BytesIO(data), most=FULL_FILES * archive.limit, limit=archive.limit)
    if any(member.name in ("[Content_Types].xml", "META-INF/manifest.xml") for member in members):
        raise Unreadable("is an Office document, not a notebook")
    if not members:
        raise Unreadable("is an empty zip")
    return [replace(member, parts=archive.parts + member.parts) for member in members]


def _in_tar(data: bytes, limit: int) -> list[File]:
    """List the files in a tar archive that unpacks to at most `limit` bytes."""
    members = tar.members(data, most_bytes=limit, most_entries=ENTRIES)
    if not members:
        raise Unreadable("is a tar archive with no files")
    return [
        File(
            _plain_parts(path),
            size=len(content),
            date="",
            opener=partial(io.BytesIO, content),
            limit=limit,
        )
        for path, content in members
    ]


def _plain_parts(path: str) -> tuple[str, ...]:
    """Return the names in a path, leaving out `.` and `..`."""
    return tuple(part for part in path.split("/") if part not in ("", ".", ".."))


def _zip_entry_as_file(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, limit: int) -> File:
    """Return a zip's entry as a File, which refuses to open if it is encrypted or oddly packed."""
    opener = partial(archive.open, entry)
    if entry.flag_bits & ENCRYPTED_FLAG:
        opener = partial(_refuse_to_open, "needs a password")
    elif entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile unpacks other kinds without a bound on memory.
        opener = partial(_refuse_to_open, "is compressed in an unusual way; zip it again")
    path = _zip_entry_path(entry)
    date = "{:04}-{:02}-{:02} {:02}:{:02}:{:02}".format(*entry.date_time)
    return File(
        _plain_parts(path) or ("_",),
        size=entry.file_size,
        date=date,
        opener=opener,
        climbs=path.split("/").count(".."),
        limit=limit,
        modified=date,
    )


def _zip_entry_path(entry: zipfile.ZipInfo) -> str:
    """Return the path of a zip's entry, with its accents as they were meant and forward slashes."""
    path = entry.filename
    if not entry.flag_bits & UTF8_FLAG:  # many programs write UTF-8 without saying so
        with suppress(UnicodeError):
            path = path.encode("cp437").decode()
    return unicodedata.normalize("NFC", path).replace("\\", "/")


def _refuse_to_open(cause: str) -> IO[bytes]:
    """Raise Unreadable with the cause, as the opener of a file that must not be read."""
    raise Unreadable(cause)


class _EntryLimitedStream:
    """A zip's stream, which refuses a huge list of entries before zipfile has built it."""

    def __init__(self, stream: IO[bytes]) -> None:
        """Wrap a stream whose list of entries is about to be read."""
        self.stream = stream
        self.is_listing = True

    def read(self, size: int = -1) -> bytes:
        """Read from the stream, and raise Unreadable if the zip's list of entries is too long."""
        if not self.is_listing:
            return self.stream.read(size)
        data = self.stream.read(min(size, FILE_SIZE))
        if len(data) == FILE_SIZE or data.count(ENTRY_SIGNATURE) > ENTRIES:
            raise Unreadable(f"has over the limit of {ENTRIES:,} entries")
        return data

    def __getattr__(self, name: str) -> Any:
        """Pass everything but reading on to the wrapped stream."""
        return getattr(self.stream, name)
