"""Reading text in any usual encoding, and writing files that survive a crash."""

import codecs
import hashlib
import io
import re
import zipfile
from contextlib import suppress
from pathlib import Path

MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def write(path: Path, content: str | bytes) -> None:
    """Replace the file in one step, unless it already holds `content`."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    try:
        if path.read_bytes() == data:
            return
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(data)
        with suppress(FileNotFoundError):
            if not path.stat().st_mode & 0o200:
                path.chmod(0o644)  # nbgrader leaves read-only files; Windows keeps them
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None


def zipped(contents: dict[str, bytes]) -> bytes:
    """Return a zip of these files, which is the same whenever they are."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def decode(data: bytes) -> tuple[str, str]:
    """Return the text, with any byte-order mark, and the encoding that restores it."""
    guesses = [name for mark, name in MARKS.items() if data.startswith(mark)]
    if not guesses and data[:200].count(0) > len(data[:200]) / 4:
        guesses = ["utf-16-le" if data[0] else "utf-16-be"]
    for encoding in [*guesses, "utf-8", "cp1252"]:
        with suppress(UnicodeDecodeError):
            return data.decode(encoding), encoding
    return data.decode("latin-1"), "latin-1"


def digest(*parts: bytes) -> str:
    """Return a short fingerprint of `parts`."""
    hashes = b"".join(hashlib.sha256(part).digest() for part in parts)
    return hashlib.sha256(hashes).hexdigest()[:16]


def one_line(text: str) -> str:
    """Remove what could steer a terminal or break a line."""
    return re.sub("[\x00-\x1f\x7f-\x9f\u2028-\u202e\ud800-\udfff]", "?", text)


def safe_name(name: str) -> str:
    """Return a name for one file or folder. Different names stay different."""
    safe = re.sub(r'[<>:"/\\|?*\[\]#%]', "_", one_line(name)).strip(". ")
    safe = safe.encode()[-100:].decode(errors="ignore")
    if safe and safe == name:
        return name
    return f"{digest(name.encode(errors='backslashreplace'))[:6]}-{safe}".rstrip("-")
