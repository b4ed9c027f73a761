"""The commands vqtrain and hcluster, which are the C++ programs' own code."""

import os
import signal
import sys
from collections.abc import Callable

from . import _core


def _run(main: Callable[[list[bytes]], int]) -> int:
    # Python's handler would only run once the program had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return main([os.fsencode(argument) for argument in sys.argv])


def vqtrain() -> int:
    return _run(_core.vqtrain)


def hcluster() -> int:
    return _run(_core.hcluster)
