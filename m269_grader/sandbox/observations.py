"""Observations on their way out of the student's process, as compressed JSON."""

import json
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from m269_coach import storing
from m269_grader.sandbox.protocol import Calls
from m269_util import (
    MOST_ITEMS,
    MOST_LINES,
    UNSHOWABLE,
    CodeLine,
    Ending,
    Observation,
    without_addresses,
)

MOST_BYTES = 64 << 20  # of one check's observations
MOST_PRINTED = 2000  # characters, from a statement or from a case that has no keys
Packed = tuple[object, ...]  # an observation, in a form that JSON can hold


def encode_value(value: Any) -> tuple[Any, int]:
    """Return plain data in a form that JSON can hold, and roughly the size of that."""
    try:
        encoded = storing.encode(value, keep_order=True)
        return encoded, len(repr(encoded))
    except (ValueError, RecursionError):  # it has too many digits, or too many levels
        return {"Opaque": [["text", UNSHOWABLE]]}, 0


def pack_one(seen: Observation, *, has_keys: bool) -> Packed:
    """Return what student code did on one case, as a compact tuple to send out of its process.

    The value must have been encoded for JSON. Printed text is cut short, unless the case types
    keys.
    """
    texts = seen.texts if has_keys else [seen.texts[0][:MOST_PRINTED]]
    if seen.has_returned and texts == [""] and not seen.kind:
        return (seen.value,)  # as most are
    lines = () if seen.is_endless else seen.lines  # it is chance at which line a loop is stopped
    error = seen.error and without_addresses(seen.error)
    return (
        seen.value,
        seen.ending.name,
        texts,
        error,
        lines,
        seen.error_kinds,
        seen.shown,
        seen.kind,
    )


def pack(groups: list[list[Packed]]) -> bytes:
    """Return each group's observations as the bytes that are logged."""
    return zlib.compress(json.dumps(groups, check_circular=False).encode(), 1)


def unpack(packed: bytes, calls: Calls) -> list[list[Observation]] | None:
    """Return what student code did on each case of `calls`, by group, from the bytes that it sent.

    Student code can tamper with those, so anything malformed or too large gives None.
    """
    counts = [len(group.cases) for group in calls.groups]
    if calls.rules:
        counts.append(1)
    with suppress(zlib.error, ValueError, TypeError, LookupError, RecursionError, OverflowError):
        text = zlib.decompressobj().decompress(packed, MOST_BYTES)
        if text.count(b"[") + text.count(b"{") < 4 * MOST_ITEMS:
            groups = [[_unpack_one(*row) for row in group] for group in storing.loads(text)]
            pairs = zip(groups, counts, strict=True)
            if all(len(group) == count or group[-1].is_exhausted for group, count in pairs):
                return groups
    return None


def _unpack_one(
    value: Any,
    ending: str = "RETURNED",
    texts: Sequence[str] = (),
    error: str = "",
    lines: Sequence[Any] = (),
    error_kinds: Sequence[str] = (),
    shown: str = "",
    kind: str = "",
) -> Observation:
    """Rebuild an observation from what was sent, with each part forced to its type and size."""
    return Observation(
        value,
        Ending[ending],
        [*map(str, texts)] or [""],
        str(error)[:300],
        [
            CodeLine(str(name)[:80], int(at), str(code)[:200])
            for name, at, code in lines[:MOST_LINES]
        ],
        [*map(str, error_kinds)],
        str(shown),
        str(kind),
    )
