"""Galaxies beside the Sersic profiles that were fitted to them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._images import Images
from ._pictures import new_figure
from ._tables import as_ids


def fitted(
    images: Any, which: Any, ids: Any = None, **reading: Any
) -> dict[str, tuple[NDArray[Any], NDArray[Any]]]:
    """For each id in `which`, gives the image that was measured, and its model with the sky.

    `images`, `ids` and the options for reading are as in `measure`. An image that is over 256
    pixels across is cropped or binned.
    """
    wanted = as_ids([which] if np.ndim(which) == 0 else which)
    return dict(zip(wanted, Images(images, ids, reading).native.fitted(wanted), strict=True))


def draw_fits(images: Any, which: Any, ids: Any = None, **reading: Any) -> Any:
    """Gives a figure with a row for each id in `which`: the galaxy, its model and the residual.

    All three have the same asinh stretch, with the first row of pixels at the bottom.
    """
    pairs = fitted(images, which, ids, **reading)
    figure = new_figure(7, 2.4 * len(pairs))
    rows = figure.subplots(len(pairs), 3, squeeze=False)
    for (name, (image, model)), row in zip(pairs.items(), rows, strict=True):
        sky = np.nanmedian(image) if np.isnan(model).all() else model.min()
        peak = np.nanmax(image if np.isnan(model).all() else model) - sky
        softening = max(3 * np.nanmedian(abs(np.diff(image))), 1e-3 * peak)
        top = np.arcsinh(peak / softening)
        panels = (name, image - sky), ("model", model - sky), ("residual", image - model)
        for axes, (title, pixels) in zip(row, panels, strict=True):
            shown = np.arcsinh(pixels / softening)
            axes.imshow(shown, cmap="gray", vmin=-top / 3, vmax=top, origin="lower")
            axes.set_title(title, size=9, parse_math=False)
            axes.set_axis_off()
    figure.tight_layout()
    return figure
