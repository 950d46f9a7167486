"""How the hidden cases read results. These travel to the marker; answers don't."""

from collections.abc import Sequence
from typing import Any


def in_order(result: Any) -> Any:
    """Read any sequence of sequences, which is all that the output has to be."""
    return [tuple(code) for code in result] if isinstance(result, Sequence) else result


def any_order(result: Any) -> Any:
    """Read which codes there are, so that their order costs one mark and not all."""
    if isinstance(result, Sequence | set):
        return sorted(tuple(code) for code in result)
    return result


def any_or_none(result: Any) -> Any:
    """Read None as no codes too, which another requirement marks."""
    return [] if result is None else any_order(result)


def ascending(result: Any) -> bool:
    """Tell whether there are several codes, in ascending order."""
    codes = in_order(result)
    return isinstance(codes, list) and len(codes) > 1 and codes == sorted(codes)
