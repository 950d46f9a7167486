"""How the hidden cases read results. These travel to the marker; answers don't."""

from typing import Any


def second(reply: Any) -> Any:
    """Read a pair's second count, so that a wrong first one costs only its own marks."""
    return reply[1] if isinstance(reply, tuple) and len(reply) == 2 else None
