"""The layout of the package's maps. The library calls it, on a few thousand galaxies."""

import numpy as np
from numpy.typing import NDArray

FEWEST = 10


def lay_out(descriptors: NDArray[np.float32]) -> NDArray[np.float32]:
    # Galaxies that are all the same have no principal axes to start from.
    if len(np.unique(descriptors, axis=0)) < FEWEST:
        return np.ascontiguousarray(descriptors[:, :2])
    from openTSNE import TSNE  # It takes a second to import.

    tsne = TSNE(
        perplexity=min(30, (len(descriptors) - 1) / 3),
        early_exaggeration_iter=100,
        n_iter=300,
        neighbors="exact",
        negative_gradient_method="bh",
        random_state=0,
    )
    return np.ascontiguousarray(tsne.fit(descriptors), np.float32)
