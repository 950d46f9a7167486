"""Where `m269` starts: Ctrl-C ends it quietly from the first import on."""

import os
import signal
from types import FrameType


def _interrupted(_signal: int, frame: FrameType | None) -> None:
    while frame:
        # Imports turn KeyboardInterrupt into other errors, or lose it. None leaves work undone.
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            os._exit(130)
        frame = frame.f_back
    raise KeyboardInterrupt


def main() -> None:
    """Run the command."""
    signal.signal(signal.SIGINT, _interrupted)
    try:
        from m269_grader import cli

        cli.main()
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    main()
