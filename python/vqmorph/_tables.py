"""Between the library's columns and astropy's tables."""

import functools
import io
import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from astropy.table import Column, QTable, Table
from numpy.typing import NDArray

from . import _core, _options
from ._core import Error

# Floating-point numbers are whole up to these, by their size in bytes.
EXACT = {2: 2**11, 4: 2**24}


@functools.lru_cache(maxsize=1024)
def blank_column(name: str) -> Column:
    unit, description = _core.describe_column(name)
    return Column([], name, unit=unit or None, description=description or None)


def as_table(
    columns: Mapping[str, Any], meta: Mapping[str, Any] | None = None, kind: type[Table] = Table
) -> Any:
    """Table's constructor would make each column again, which takes longer than a galaxy does."""
    table = kind(meta=dict(meta or {}), copy=False)
    for name, cells in columns.items():
        blank = blank_column(name)
        column = (np.array(cells, dtype=str) if isinstance(cells, list) else cells).view(Column)
        column.name, column.unit, column.description = name, blank.unit, blank.description
        column.parent_table = table
        table.columns[name] = column
    return table


def is_frame(table: Any) -> bool:
    """A pandas DataFrame, told without importing pandas."""
    return hasattr(table, "dtypes") and hasattr(table, "columns")


def plain_table(table: Any) -> Table:
    """From an astropy table, a pandas DataFrame, a record array or a dict of columns."""
    if not is_frame(table):
        return Table(table, copy=False)
    # A named index is a column that the user has set aside, as with set_index("id").
    indexes = [name for name in table.index.names if name is not None and name not in table.columns]
    return Table.from_pandas(table.reset_index(indexes) if indexes else table)


def as_texts(cells: Any) -> list[str]:
    return [cell.decode() if isinstance(cell, bytes) else str(cell) for cell in cells]


def blanked(cells: Any) -> list[Any]:
    """With empty text for None, a masked cell, or pandas' NA."""
    return [
        "" if cell is None or cell is np.ma.masked or type(cell).__name__ == "NAType" else cell
        for cell in cells
    ]


def by_id(labels: Any, column: str) -> Any:
    """A dict or a pandas Series from ids to labels becomes two columns. A table stays as it is."""
    if is_frame(labels) or isinstance(labels, Table) or not hasattr(labels, "items"):
        return labels
    pairs = list(labels.items())
    cells = blanked(cell for _, cell in pairs)
    if not all(map(np.isscalar, cells)):
        return labels
    return {"id": as_ids([key for key, _ in pairs]), column: as_texts(cells)}


def as_ids(ids: Any) -> list[str]:
    """They never pass through floating point, which would round an SDSS id."""
    if isinstance(ids, str | bytes) or not hasattr(ids, "__len__"):
        raise TypeError("`ids` must be a list or an array, with one id for each galaxy")
    if np.ma.is_masked(ids):
        raise Error("some of the ids are masked")
    cells = np.asarray(ids).tolist() if hasattr(ids, "dtype") else list(ids)
    for cell in cells:
        if isinstance(cell, bool) or not isinstance(cell, str | bytes | int | np.integer):
            raise TypeError(f"ids must be integers or text, and one is {cell!r}")
    return as_texts(cells)


def as_matrix(name: str, values: Any) -> NDArray[Any]:
    """Rows of whole numbers."""
    if np.ma.is_masked(values):
        raise Error(f"{name} has masked numbers")
    matrix = np.asarray(values)
    if matrix.ndim != 2 or matrix.size == 0:
        raise Error(
            f"{name} must be a matrix with a row for each galaxy, and its shape is {matrix.shape}"
        )
    if matrix.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold whole numbers, and its type is {matrix.dtype}")
    if matrix.dtype.kind == "f" and not np.all(np.isfinite(matrix) & (matrix == np.round(matrix))):
        raise Error(f"{name} must hold whole numbers")
    return matrix


def ecsv_of(table: Table) -> str:
    """Only the columns that have one value in a row."""
    table = Table(table, copy=False) if isinstance(table, QTable) else table
    flat = table[[name for name in table.colnames if len(table[name].shape) == 1]]
    for name in flat.colnames:
        column = flat[name]
        dtype = getattr(column, "dtype", np.dtype(bool))
        if dtype.kind == "O":  # VOTable's and Parquet's texts of any length.
            flat[name] = as_texts(blanked(np.ma.filled(column, "")))
        short = dtype.kind == "f" and dtype.itemsize in EXACT and name.lower().endswith("id")
        if short and np.any(np.abs(column) >= EXACT[dtype.itemsize]):
            raise Error(f"the ids in {name} have lost digits; save ids as integers or text")
    flat.meta = {}
    text = io.StringIO()
    flat.write(text, format="ascii.ecsv")
    return text.getvalue()


def as_ecsv(path: Any, format: str) -> str:
    """The library calls this for a table that it cannot read itself."""
    if format == "parquet":
        import pandas
        import pyarrow.parquet

        # astropy alone knows its own units, but neither pandas' index nor a missing cell.
        if b"table_meta_yaml" not in (pyarrow.parquet.read_schema(path).metadata or {}):
            return ecsv_of(plain_table(pandas.read_parquet(path, dtype_backend="numpy_nullable")))
    named = {"use_names_over_ids": True} if format == "votable" else {}
    return ecsv_of(Table.read(path, format=format, **named))


def ecsv_bytes(argument: str, table: Any) -> bytes:
    try:
        return ecsv_of(plain_table(table)).encode()
    except TypeError as error:
        raise TypeError(f"`{argument}` must be a table or its file: {error}") from error


class Spool:
    """Files that last for as long as this is kept."""

    @functools.cached_property
    def folder(self) -> Path:
        folder = tempfile.mkdtemp()
        weakref.finalize(self, remove_own, folder, os.getpid())
        return Path(folder)

    def add(self, name: str, contents: bytes) -> str:
        """Messages and a catalogue's default ids show the name."""
        (self.folder / name).write_bytes(contents)
        return str(self.folder / name)

    def labels(self, labels: str | bytes, name: str = "labels") -> str:
        """The path of what `labels_of` gave."""
        return labels if isinstance(labels, str) else self.add(f"{name}.ecsv", labels)


def remove_own(folder: str, maker: int) -> None:
    if os.getpid() == maker:  # A forked child must leave its parent's.
        shutil.rmtree(folder, ignore_errors=True)


def labels_of(labels: Any, column: str) -> str | bytes:
    """The path of a file, or the text of a table."""
    if isinstance(labels, str | bytes | os.PathLike):
        return _options.path(os.fsdecode(labels))
    return ecsv_bytes("labels", by_id(labels, column))
