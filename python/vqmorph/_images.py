"""From whatever users have to the library's images."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _options
from ._core import Error
from ._tables import Spool, as_ids

ARRAY_OPTIONS = ("band", "box", "stretched")
READ_OPTIONS = (
    *ARRAY_OPTIONS, "hdu", "dataset", "stack", "catalogue", "id_column", "ra_column", "dec_column",
    "radius_column", "radius_unit", "box_radii", "pixel_scale",
)  # fmt: skip
MAX_CHANNELS = 4


@dataclass
class Part:
    """Images of one size, as (count, bands, height, width)."""

    pixels: NDArray[Any]
    mask: NDArray[Any] | None
    picture: bool
    positions: list[tuple[float, float]]
    ids: list[str] = field(default_factory=list)


def is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def is_holder(value: object) -> bool:
    """CCDData, Cutout2D and an HDU hold their pixels in `data`."""
    return hasattr(value, "wcs") or hasattr(value, "header")


def centre_of(holder: Any, shape: tuple[int, ...]) -> list[tuple[float, float]]:
    wcs: Any = getattr(holder, "wcs", None)
    if not getattr(wcs, "has_celestial", False):
        return []
    place = wcs.celestial.pixel_to_world((shape[-1] - 1) / 2, (shape[-2] - 1) / 2).icrs
    return [(float(place.ra.deg), float(place.dec.deg))]


def part_of(images: Any, alone: bool) -> Part:
    """Contiguous float32 and float64 arrays are not copied, and nor are their masks."""
    data = images.data if is_holder(images) else images
    pixels = np.asarray(data)
    if pixels.dtype.kind not in "iuf":
        found = f"an array of {pixels.dtype}" if pixels.ndim else type(data).__name__
        raise TypeError(f"images must be arrays of real numbers, or files, and got {found}")
    given, shape = pixels.shape, (1,) * alone + pixels.shape
    if len(shape) not in (3, 4):
        wanted = "an image must be (height, width) or (bands, height, width)"
        if not alone:
            wanted = "images must be (N, height, width) or (N, bands, height, width)"
        hint = "; for one image give [image]" if len(given) == 2 else ""
        raise Error(f"{wanted}, and the shape is {given}{hint}")
    if 0 < shape[-1] <= MAX_CHANNELS:
        raise Error(
            f"the shape is {given}; put bands before the rows, as np.moveaxis(images, -1, -3) does"
        )
    shape = shape if len(shape) == 4 else (shape[0], 1, *shape[1:])
    mask = getattr(images, "mask", None) if is_holder(images) else None
    mask = getattr(data, "mask", None) if mask is None else mask
    if mask is not None:
        mask = (
            np.ascontiguousarray(np.broadcast_to(mask, given), bool).reshape(shape)
            if np.any(mask)
            else None
        )
    wide = pixels.dtype.kind == "f" and pixels.dtype.itemsize > 4
    return Part(
        np.require(pixels, np.float64 if wide else np.float32, ("C", "A")).reshape(shape),
        mask,
        pixels.dtype == np.uint8,
        centre_of(images, shape) if alone else [],
    )


def parts_of(images: Any, ids: Any) -> list[Part]:
    if isinstance(images, list | tuple) or getattr(images, "dtype", None) == np.dtype(object):
        parts = [part_of(image, alone=True) for image in images]
    else:
        parts = [part_of(images, alone=is_holder(images) and np.ndim(images.data) == 2)]
    count = sum(len(part.pixels) for part in parts)
    if count == 0:
        raise Error("there are no images: the input is empty")
    names = [str(row) for row in range(count)] if ids is None else as_ids(ids)
    if len(names) != count:
        raise Error(f"there are {len(names)} ids for {count} images")
    first = 0
    for part in parts:
        part.ids = names[first : (first := first + len(part.pixels))]
    return parts


def read_option(name: str, value: Any) -> Any:
    if name in ("stack", "stretched"):
        return bool(value)
    if name == "box":
        return _options.whole(name, value, 8, 4096)
    if name in ("box_radii", "pixel_scale"):
        return _options.real(name, value)
    if name == "band" and isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return str(value) if name in ("hdu", "band") else _options.text(name, value)


class Images:
    """The library's images, with all that must live as long as they do."""

    def __init__(self, images: Any, ids: Any, options: Mapping[str, Any]) -> None:
        given = {name: value for name, value in options.items() if value is not None}
        if unknown := [name for name in options if name not in READ_OPTIONS]:
            raise TypeError(f"there is no option `{unknown[0]}`")
        catalogue = given.pop("catalogue", None)
        text = json.dumps(
            {name: read_option(name, value) for name, value in given.items()}, allow_nan=False
        )
        listed = [images] if is_path(images) else images
        listed = list(listed) if hasattr(listed, "__next__") else listed  # Such as Path.glob gives.
        self.ids: list[str] | None = None  # Known only for arrays.
        if isinstance(listed, list | tuple) and listed and all(map(is_path, listed)):
            if ids is not None:
                raise TypeError("`ids` is for arrays; files have their own")
            if catalogue is not None and not is_path(catalogue):
                self.spool = Spool("catalogue", catalogue)
                catalogue = self.spool.path
            paths = [_options.path(path) for path in listed]
            self.native = _core.Images.from_files(
                paths, catalogue and _options.path(catalogue), text
            )
            return
        if misplaced := [
            name for name in options if options[name] is not None and name not in ARRAY_OPTIONS
        ]:
            raise TypeError(f"`{misplaced[0]}` is for files, and these images are arrays")
        parts = parts_of(listed, ids)
        self.ids = [name for part in parts for name in part.ids]
        self.native = _core.Images.from_arrays(parts, text)
