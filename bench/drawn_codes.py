"""Many codes, drawn from a few real ones."""

from pathlib import Path
from typing import TypeAlias

import numpy as np
from astropy.table import Table
from numpy.typing import NDArray

Codes: TypeAlias = NDArray[np.uint8]


def read_codes(path: Path) -> Codes:
    table = Table.read(path)
    if "code" in table.colnames:
        return np.asarray(table["code"], np.uint8)
    return np.column_stack([table[f"f{p}"] for p in range(64)]).astype(np.uint8)


def draw_codes(real: Codes, count: int, swap: float) -> Codes:
    """A share `swap` of each row's positions comes from other rows."""
    random = np.random.default_rng(count)
    codes = real[random.integers(len(real), size=count)]
    for position in range(codes.shape[1]):
        rows = random.random(count) < swap
        codes[rows, position] = random.choice(real[:, position], rows.sum())
    return codes


def write_codes(codes: Codes, path: Path) -> Path:
    Table({"id": np.arange(len(codes)), "code": codes}).write(path, overwrite=True)
    return path
