"""The table of codes, to and from the library."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from astropy.table import Table
from numpy.typing import NDArray

from . import _core, _options
from ._core import Error
from ._galaxies import GalaxyTable, Origin
from ._images import is_path
from ._tables import as_ids, as_matrix, as_table, as_texts, is_frame, plain_table

MAX_CODE = 65535


class CodesTable(GalaxyTable):
    """The table of a codes.fits."""

    _skipped: Mapping[str, Any] | None = None

    @functools.cached_property
    def skipped(self) -> Table | None:
        """The galaxies that got no row, with the reasons."""
        return None if self._skipped is None else as_table(self._skipped)


def origin_of(codes: Any) -> Origin:
    return codes.origin if isinstance(codes, GalaxyTable) else Origin()


def galaxy_table(columns: Mapping[str, Any], origin: Origin) -> GalaxyTable:
    table: GalaxyTable = as_table(columns, kind=GalaxyTable)
    table.origin = origin
    return table


def table_of(codes: _core.Codes, origin: Origin) -> CodesTable:
    table: CodesTable = as_table(codes.columns(), codes.meta(), CodesTable)
    table.origin, table._skipped = origin, codes.skipped()
    return table


def code_matrix(name: str, values: Any) -> NDArray[np.uint16]:
    matrix = as_matrix(f"the column {name}", values)
    if matrix.min() < 0 or matrix.max() > MAX_CODE:
        raise Error(f"the column {name} must hold codes from 0 to {MAX_CODE}")
    return np.ascontiguousarray(matrix, np.uint16)


def other_columns(table: Table) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for name, column in table.columns.items():
        kind = column.dtype.kind if hasattr(column, "dtype") and column.ndim == 1 else None
        if kind == "f" or (kind in ("i", "u") and np.ma.is_masked(column)):
            columns[name] = np.ascontiguousarray(np.ma.filled(column.astype(float), np.nan))
        elif kind in ("i", "u"):
            columns[name] = np.ascontiguousarray(column, np.int64)
        elif name == "type":
            columns[name] = as_texts(column)
    return columns


def native_codes(codes: Any) -> _core.Codes:
    """From a file, a run's folder, a table with the column `code`, or that matrix alone."""
    if is_path(codes):
        return _core.Codes.load(_options.path(codes))
    if isinstance(codes, np.ndarray) and codes.dtype.names is None:
        codes = {"code": as_matrix("codes", codes)}
    if not (isinstance(codes, Table | dict | np.ndarray) or is_frame(codes)):
        raise TypeError(f"codes must be a table or a file, and got {type(codes).__name__}")
    table = plain_table(codes)
    if "code" not in table.colnames:
        raise Error("the table has no column `code`; `Model.encode` makes one")
    meta = {str(key).upper(): value for key, value in table.meta.items()}
    return _core.Codes.make(
        as_ids(table["id"] if "id" in table.colnames else range(len(table))),
        code_matrix("code", table["code"]),
        code_matrix("code_rotated", table["code_rotated"])
        if "code_rotated" in table.colnames
        else None,
        other_columns(table),
        int(meta.get("CODEBOOK", 0)),
        _core.Provenance(
            meta.get("OPTIONS", "{}"), int(meta.get("SEED", 0)), meta.get("MODELSUM", "")
        ),
    )
