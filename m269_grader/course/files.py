"""Reading text in any usual encoding, and writing files that survive a crash."""

import fnmatch
import hashlib
import io
import json
import logging
import os
import re
import shutil
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

DRAFT = ".{name}.m269-{process}.part"
LONGEST_NAME = 230  # bytes. Disks allow 255, and a draft's name is longer
# The names that Windows reserves.
DEVICE = re.compile(r"(?is)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?")
IN_TOOLS_FOLDER = re.compile(r"(^|/)(__pycache__|\.ipynb_checkpoints|\.git)/")

# It warns of a file with only a byte-order mark.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def write(path: Path, content: str | bytes) -> None:
    """Replace the file in one step, unless it already holds `content`."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    try:
        if path.read_bytes() == data:
            return
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(DRAFT.format(name=path.name, process=os.getpid()))
    try:
        draft.write_bytes(data)
        with suppress(FileNotFoundError):
            if not path.stat().st_mode & 0o200:
                path.chmod(0o644)  # nbgrader leaves read-only files; Windows keeps them
        draft.replace(path)
    except BaseException as error:
        draft.unlink(missing_ok=True)
        if isinstance(error, OSError):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


def remove_drafts(folder: Path, process: str = "*") -> None:
    """Remove the half-written files that `write` left in a folder when a process was killed."""
    for parent, _, names in os.walk(folder):
        for name in fnmatch.filter(names, DRAFT.format(name="*", process=process)):
            Path(parent, name).unlink(missing_ok=True)


def remove(folder: Path) -> None:
    """Remove a scratch folder, even if student code took away its permissions."""
    with suppress(OSError, RecursionError):
        folder.chmod(0o700)
        for parent, names, _ in os.walk(folder):
            for path in (Path(parent, name) for name in names):
                if not path.is_symlink():
                    path.chmod(0o700)
        shutil.rmtree(folder, ignore_errors=True)


def remove_empty_folders(folder: Path) -> None:
    """Remove the folders that hold no file, at any depth."""
    for parent, _, _ in os.walk(folder, topdown=False):
        with suppress(OSError):  # it isn't empty
            Path(parent).rmdir()


def within(folder: Path) -> dict[str, Path]:
    """Return the files in a folder by their relative paths, leaving out caches and checkpoints."""
    paths = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    return {
        name: path
        for name, path in paths.items()
        if path.is_file() and not IN_TOOLS_FOLDER.search(name)
    }


def zipped(contents: dict[str, bytes]) -> bytes:
    """Return a zip of these files, with no dates, so that the same files give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def decode(data: bytes) -> tuple[str, str]:
    r"""Return a file's text, with any byte-order mark, and the encoding that writes it back.

    >>> decode(b"Jos\xe9"), decode(b"\xff\xfeA\x00")
    (('José', 'cp1252'), ('\ufeffA', 'utf-16le'))
    """
    from bs4.dammit import UnicodeDammit  # students' processes do without it

    decoded = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "cp1252", "latin-1"])
    encoding = decoded.original_encoding or "utf-8"
    byte_order_mark = data[: len(data) - len(decoded.markup)].decode(encoding, "replace")
    return byte_order_mark + (decoded.unicode_markup or ""), encoding


def digest(*parts: bytes) -> str:
    """Return a short fingerprint of `parts`."""
    hashes = b"".join(hashlib.sha256(part).digest() for part in parts)
    return hashlib.sha256(hashes).hexdigest()[:16]


def one_line(text: str) -> str:
    """Return the text with `?` for each character that could steer a terminal or break a line."""
    return re.sub("[\x00-\x1f\x7f-\x9f\u2028-\u202e\ud800-\udfff]", "?", text)


def safe_name(name: str) -> str:
    """Return a form of a file's name that any system allows, keeping different names apart."""
    safe = re.sub(r'[<>:"/\\|?*\[\]#%]', "_", one_line(name)).strip(". ")
    safe = safe.encode()[-100:].decode(errors="ignore")
    if safe and safe == name and not DEVICE.fullmatch(name):
        return name
    return f"{digest(name.encode(errors='backslashreplace'))[:6]}-{safe}".rstrip("-")


def can_be_called(name: str) -> bool:
    """Tell whether this system lets a file or folder have that name."""
    is_barred = re.search(r'[<>:"\\|?*]|[. ]$', name) or DEVICE.fullmatch(name)
    is_plain = name == one_line(name) and len(name.encode()) <= LONGEST_NAME
    return is_plain and not (is_barred and sys.platform == "win32")
