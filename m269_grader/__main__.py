"""Where `m269` starts: Ctrl-C ends it quietly from the first import on."""

import gc
import os
import signal
import sys
from types import FrameType


def _interrupted(_signal: int, frame: FrameType | None) -> None:
    while frame:
        # Imports turn KeyboardInterrupt into other errors, or lose it. None leaves work half done.
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            os._exit(130)
        frame = frame.f_back
    raise KeyboardInterrupt


def main() -> None:
    """Run the command."""
    signal.signal(signal.SIGINT, _interrupted)
    gc.set_threshold(1_000_000)  # imports and a class make many objects, and little garbage
    try:
        from m269_grader.cli import commands

        commands.main()
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # or Python would look through them all again as it ends


if __name__ == "__main__":
    main()
