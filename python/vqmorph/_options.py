"""Checks of options' types. The library checks their meaning."""

import numbers
import os
from collections.abc import Iterable
from typing import TypeAlias

from . import _core
from ._core import InvalidOption

FilePath: TypeAlias = str | os.PathLike[str]


def whole(name: str, value: object, low: int = 0, high: int = 2**63 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"`{name}` must be a whole number, and is {value!r}")
    if not low <= int(value) <= high:
        raise InvalidOption(f"`{name}` is {value}, and must be from {low} to {high}")
    return int(value)


def real(name: str, value: object) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"`{name}` must be a number, and is {value!r}")
    return float(value)


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"`{name}` must be text, and is {value!r}")
    return value


def words(name: str, value: str | Iterable[str]) -> list[str]:
    """From "a,b" or ["a", "b"]."""
    return value.split(",") if isinstance(value, str) else [text(name, word) for word in value]


def path(value: FilePath) -> str:
    found = os.path.expanduser(os.fsdecode(value))  # noqa: PTH111, which would turn "" into "."
    if not found or "\0" in found:
        raise InvalidOption(f"{value!r} is not a path")
    return found


def seed_of(value: object) -> int:
    return whole("seed", value, high=2**64 - 1)


def threads_of(value: object) -> int:
    return 0 if value is None else whole("threads", value, 1, 1024)


def compute(device: str, threads: int | None, kernel: str | None = None) -> _core.Compute:
    if device not in _core.Device.__members__:
        raise InvalidOption(f"`device` is {device!r}, and must be auto, cpu or cuda")
    variant = "" if kernel is None else text("kernel", kernel)
    return _core.Compute(_core.Device[device], threads_of(threads), variant)
