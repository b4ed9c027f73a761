"""Galaxies at other distances, and fractions that do not depend on distance."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from astropy.table import Table
from numpy.typing import NDArray

from . import _core, _options
from ._codes import native_codes
from ._core import InvalidOption
from ._images import Images, is_path
from ._options import FilePath
from ._progress import listening
from ._tables import Spool, as_table, labels_of, plain_table


def fractions(
    codes: Any,
    by: str = "",
    bins: Any = None,
    *,
    catalogue: Any = None,
    discs: bool = False,
    labels: Any = None,
    labels_id: str = "",
    output: FilePath | None = None,
    force: bool = False,
    quiet: bool = False,
) -> Table:
    """Gives the share of late types, bars and the rest, corrected for what the images could show.

    Parameters
    ----------
    by : A column to bin by. It is of `codes`, or of `catalogue`, which is a table with ids.
    bins : Their edges, or the number of bins, which then have equally many galaxies.
    discs : Counts only the late types that are not edge on.
    labels : A table of ids with columns such as `bar`, of 1 or 0, to calibrate on.
    labels_id : The column of ids of those two tables, if it has none of the usual names.
    output : Also writes the table, and its plot beside it. `force` replaces those.
    """
    native, spool = native_codes(codes), Spool()
    if _options.text("by", by) and catalogue is None and not is_path(codes):
        table = plain_table(codes)
        if by not in table.colnames:
            raise InvalidOption(f"the table has no column {by!r}; give the `catalogue` that has it")
        catalogue = Table({labels_id or "id": table["id"], by: table[by]}, copy=False)

    def file_of(name: str, table: Any, column: str) -> FilePath:
        return "" if table is None else spool.labels(labels_of(table, column), name)

    with listening(quiet) as listener:
        return as_table(
            _core.fractions(
                native,
                by,
                file_of("catalogue", catalogue, by),
                [] if bins is None else [_options.real("bins", edge) for edge in np.ravel(bins)],
                file_of("labels", labels, str(getattr(labels, "name", "label"))),
                _options.text("labels_id", labels_id),
                bool(discs),
                "" if output is None else _options.path(output),
                bool(force),
                listener,
            )
        )


@dataclass(repr=False)
class Redshifted:
    """What `redshift` gives, for `model.encode(moved.images, moved.ids, psf=moved.psf)`."""

    images: NDArray[np.float32]
    ids: NDArray[Any]
    psf: NDArray[np.float32]

    def __repr__(self) -> str:
        return f"<vqmorph: {len(self.ids)} moved galaxies of {self.images.shape[1]} pixels>"


def redshift(
    images: Any,
    ids: Any = None,
    *,
    from_: float | str,
    to: float,
    to_seeing: float = 0,
    to_pixel_scale: float = 0,
    to_noise: float = 0,
    evolution: float = 0,
    seed: int = 0,
    output: FilePath | None = None,
    force: bool = False,
    threads: int | None = None,
    quiet: bool = False,
    **reading: Any,
) -> Redshifted:
    """Shows galaxies as they would look from further away, as `vqtrain redshift` does.

    `images`, `ids` and the options for reading are as in `train`. The PSF must be known.

    Parameters
    ----------
    from_, to : The redshifts. `from_` may name a column of the `catalogue`.
    to_seeing : The new FWHM, in the new pixels. If 0, it is as now, and so are the next two.
    to_pixel_scale : Arcseconds in a new pixel.
    to_noise : Of a new pixel, in the unit of `images`.
    evolution : Magnitudes of brightening for each unit of redshift.
    output : Also writes them as an HDF5 file, which `force` replaces.
    """
    source = Images(images, ids, reading | ({"keep": from_} if isinstance(from_, str) else {}))
    with listening(quiet) as listener:
        columns, pixels, psf = source.native.redshifted(
            0 if isinstance(from_, str) else _options.real("from_", from_),
            _options.real("to", to),
            _options.real("to_seeing", to_seeing),
            _options.real("to_pixel_scale", to_pixel_scale),
            _options.real("to_noise", to_noise),
            _options.real("evolution", evolution),
            _options.seed_of(seed),
            "" if output is None else _options.path(output),
            bool(force),
            _options.threads_of(threads),
            listener,
        )
    return Redshifted(pixels, np.asarray(columns["id"]), psf)
