"""Listing a tar archive, and undoing gzip, bzip2 or xz, within a limit."""

import bz2
import io
import lzma
import tarfile
import zlib
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

from m269_grader.course.errors import Unreadable

UNPACKERS: dict[bytes, Callable[[], Any]] = {
    b"\x1f\x8b": partial(zlib.decompressobj, 31),
    b"BZh9": bz2.BZ2Decompressor,
    b"\xfd7zXZ": partial(lzma.LZMADecompressor, memlimit=128 << 20),
}
DAMAGED = "is a compressed or tar archive that is damaged or was cut short"


class _ShortHeaderEntry(tarfile.TarInfo):
    """An entry that refuses a long extended header, which tarfile reads in quadratic time."""

    def _proc_member(self, archive: tarfile.TarFile) -> Any:  # tarfile's hook for subclasses
        """Read the entry as tarfile does, unless it is an extended header of over 4 KB."""
        if self.type in (tarfile.XHDTYPE, tarfile.XGLTYPE, b"X") and self.size > 4096:
            raise ValueError
        return super()._proc_member(archive)  # type: ignore[misc]


def is_packed(data: bytes) -> bool:
    """Tell whether a file that starts with these bytes is a tar archive, or compressed like one."""
    return data.startswith(tuple(UNPACKERS)) or _is_tar(data)


def _is_tar(data: bytes) -> bool:
    """Tell whether the bytes are the start of an uncompressed tar archive."""
    return data[257:262] == b"ustar"


def members(data: bytes, most_bytes: int, most_entries: int) -> list[tuple[str, bytes]]:
    """Return the name and bytes of each file in a tar archive, which may be compressed.

    A compressed file that isn't a tar archive gives one member, whose name is empty.
    """
    try:
        data = _decompressed(data, most_bytes)
        return _files_in_tar(data, most_bytes, most_entries) if _is_tar(data) else [("", data)]
    except (
        tarfile.TarError,
        zlib.error,
        lzma.LZMAError,
        OSError,
        EOFError,
        ValueError,
        RecursionError,
    ):
        raise Unreadable(DAMAGED) from None


def _decompressed(data: bytes, most_bytes: int) -> bytes:
    """Return the bytes with any gzip, bzip2 or xz compression undone, within the limit."""
    for signature, new_unpacker in UNPACKERS.items():
        if data.startswith(signature):
            unpacker = new_unpacker()
            content: bytes = unpacker.decompress(data, most_bytes + 1)
            _check_size(len(content), most_bytes)
            if not unpacker.eof:
                raise Unreadable(DAMAGED)
            return content
    return data


def _files_in_tar(data: bytes, most_bytes: int, most_entries: int) -> list[tuple[str, bytes]]:
    """Return the name and bytes of each regular file in an uncompressed tar archive."""
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:", tarinfo=_ShortHeaderEntry) as archive:
        entries = list(islice(archive, most_entries + 1))
        if len(entries) > most_entries:
            raise Unreadable(f"has over the limit of {most_entries:,} entries")
        _check_size(sum(entry.size for entry in entries), most_bytes)
        streams = [(entry.name, archive.extractfile(entry)) for entry in entries if entry.isfile()]
        return [(name, stream.read()) for name, stream in streams if stream]


def _check_size(size: int, most_bytes: int) -> None:
    """Raise Unreadable if an archive's unpacked size is over the limit."""
    if size > most_bytes:
        raise Unreadable(f"unpacks to over the limit of {most_bytes >> 20:,} MB")
