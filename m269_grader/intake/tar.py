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


class _Entry(tarfile.TarInfo):
    """Refuses a long extended header, which tarfile reads in quadratic time."""

    def _proc_member(self, archive: tarfile.TarFile) -> Any:  # tarfile's hook for subclasses
        if self.type in (tarfile.XHDTYPE, tarfile.XGLTYPE, b"X") and self.size > 4096:
            raise ValueError
        return super()._proc_member(archive)  # type: ignore[misc]


def is_packed(data: bytes) -> bool:
    """Tell whether a file that starts like this is a tar archive, or compressed like one."""
    return data.startswith(tuple(UNPACKERS)) or data[257:262] == b"ustar"


def members(data: bytes, most_bytes: int, most_entries: int) -> list[tuple[str, bytes]]:
    """Return the names and contents of its plain files. A lone compressed file has no name."""
    too_large = Unreadable(f"unpacks to over the limit of {most_bytes >> 20:,} MB")
    try:
        for unpacker in [make() for start, make in UNPACKERS.items() if data.startswith(start)]:
            if len(data := unpacker.decompress(data, most_bytes + 1)) > most_bytes:
                raise too_large
            if not unpacker.eof:
                raise Unreadable(DAMAGED)
        if data[257:262] != b"ustar":
            return [("", data)]
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:", tarinfo=_Entry) as archive:
            if len(entries := [*islice(archive, most_entries + 1)]) > most_entries:
                raise Unreadable(f"has over the limit of {most_entries:,} entries")
            if sum(each.size for each in entries) > most_bytes:
                raise too_large
            streams = [(each.name, archive.extractfile(each)) for each in entries if each.isfile()]
            return [(name, stream.read()) for name, stream in streams if stream]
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
