"""What a long call says while it runs."""

import logging
import shutil
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

LOG = logging.getLogger("vqmorph")
BAR_WIDTH = 20
FIRST_DELAY, DELAY = 0.5, 0.1  # Seconds.


class InputWarning(UserWarning):
    """Something in the input was left out, or may not be what you meant."""


class Listener:
    """Draws one line of progress on standard error, in a terminal or in Jupyter."""

    def __init__(self, quiet: bool) -> None:
        watched = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self.shown = watched and not quiet
        self.due = time.monotonic() + FIRST_DELAY
        self.length = 0
        self.warnings: list[str] = []

    def progress(self, task: str, done: int, total: int, detail: str) -> None:
        if self.shown and time.monotonic() >= self.due:
            self.due = time.monotonic() + DELAY
            count = str(done)
            if total > 0:
                count = f"[{'#' * (BAR_WIDTH * done // total):.<{BAR_WIDTH}}] {done}/{total}"
            self.draw(f"{task} {count}  {detail}"[: shutil.get_terminal_size().columns - 1])

    def draw(self, line: str) -> None:
        # Jupyter knows no code for erasing, so spaces cover the line before.
        sys.stderr.write(f"\r{line:{self.length}}" + ("" if line else "\r"))
        sys.stderr.flush()
        self.length = len(line)

    def note(self, line: str) -> None:
        if line.startswith(("warning: ", "skipping ")):
            self.warnings.append(line.removeprefix("warning: "))
        else:
            LOG.info(line)


@contextmanager
def listening(quiet: bool, depth: int = 1) -> Iterator[Listener]:
    """`depth` counts our own calls between the user's line and this."""
    listener = Listener(quiet)
    try:
        yield listener
    finally:
        if listener.length:
            listener.draw("")
    if listener.warnings:
        # Past this generator and contextlib too.
        warnings.warn("\n".join(listener.warnings), InputWarning, stacklevel=3 + depth)
