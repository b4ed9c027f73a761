"""Stamps in any unit as nearby SDSS galaxies, which `vqtrain redshift` can then move away."""

from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

NEAREST, MAGNITUDE = 0.05, 15.3  # The redshift, and r.
SEEING, NOISE = 3.3, 0.025  # SDSS's, in pixels and in nanomaggies.
ZERO_POINT = 22.5
EFIGI_SEEING = 1  # Its stamps have been shrunk.


def as_nearby(stamps: Path) -> tuple[NDArray[np.float32], list[str]]:
    """The images, in nanomaggies, and their ids."""
    with h5py.File(stamps) as file:
        images, ids = file["images"][:].astype("f4"), list(file["id"].asstr())
    rim = np.ones(images.shape[1:], bool)
    rim[4:-4, 4:-4] = False
    images -= np.percentile(images[:, rim], 30, axis=1)[:, None, None]
    return images * 10 ** (0.4 * (ZERO_POINT - MAGNITUDE)) / images.sum((1, 2), keepdims=True), ids
