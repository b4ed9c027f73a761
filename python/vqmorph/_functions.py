"""The calls that need no model."""

from typing import Any

import numpy as np
from astropy.table import Table
from numpy.typing import NDArray

from . import _core, _options
from ._codes import MAX_CODE
from ._images import Images
from ._options import FilePath
from ._progress import listening
from ._tables import as_matrix, as_table


def measure(
    images: Any,
    ids: Any = None,
    *,
    bulge_disc: bool = False,
    threads: int | None = None,
    quiet: bool = False,
    **reading: Any,
) -> Table:
    """Gives each galaxy's concentration, asymmetry, smoothness, Gini, M20 and Sersic profile.

    It finds the sky and the neighbours itself, so it needs no segmentation map. `images`, `ids` and
    the options for reading are as in `train`. Among them are `psf`, `seeing`, `zero_point` and
    `detect`. `bulge_disc` also fits a bulge and a disc.
    """
    source = Images(images, ids, reading)
    with listening(quiet) as listener:
        return as_table(
            source.native.measure(bool(bulge_disc), _options.threads_of(threads), listener)
        )


def linkage(
    codes: Any,
    method: str = "ward",
    *,
    device: str = "auto",
    threads: int | None = None,
    quiet: bool = False,
) -> NDArray[np.float64]:
    """Gives what SciPy's `linkage(pdist(codes, "hamming"), method)` does, up to ties.

    `codes` is any matrix of whole numbers, with up to 255 columns. `method` is "ward", "average",
    "complete" or "single". The first two need no matrix of distances, and so take millions of rows.
    """
    matrix = as_matrix("codes", codes)
    if matrix.min() < 0 or matrix.max() > MAX_CODE:  # Only whether two are equal matters.
        matrix = np.stack([np.unique(column, return_inverse=True)[1] for column in matrix.T], 1)
        if matrix.max() > MAX_CODE:
            raise _core.Error(f"a column has over {MAX_CODE + 1} different numbers")
    with listening(quiet) as listener:
        return _core.linkage(
            np.ascontiguousarray(matrix, np.uint16),
            _options.text("method", method),
            _options.compute(device, threads),
            listener,
        )


def simulate(
    n: int = 2000,
    *,
    seed: int = 0,
    output: FilePath | None = None,
    force: bool = False,
    threads: int | None = None,
    quiet: bool = False,
) -> tuple[NDArray[np.float32], Table]:
    """Gives `n` simulated galaxies as an array (n, 64, 64), and a table of their ids and types.

    With `output` it also writes the files of `vqtrain simulate`, and `force` replaces those.
    """
    with listening(quiet) as listener:
        images, truth = _core.simulate(
            _options.whole("n", n, 1),
            _options.seed_of(seed),
            "" if output is None else _options.path(output),
            bool(force),
            _options.threads_of(threads),
            listener,
        )
    return images, Table(truth)
