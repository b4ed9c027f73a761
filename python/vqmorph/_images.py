"""From whatever users have to the library's images."""

import functools
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from astropy.io import fits
from numpy.typing import NDArray

from . import _core, _options
from ._core import Error
from ._files import file_bytes, is_file, is_holder, is_picture
from ._tables import Spool, as_ids, ecsv_bytes

ARRAY_OPTIONS = ("band", "box", "stretched", "psf", "seeing", "zero_point", "pixel_scale")
READ_OPTIONS = _core.read_options()  # Each one's value when it is unset, and its range.
MAX_CHANNELS = 4


@dataclass
class Part:
    """Images of one size, as (count, bands, height, width)."""

    pixels: NDArray[Any]
    mask: NDArray[Any] | None
    picture: bool


def is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def mask_of(images: Any, shape: tuple[int, ...]) -> Any:
    """Of an array, or of a list of a galaxy's bands. None if no pixel is masked."""
    if isinstance(images, list | tuple) and len(shape) > 2:
        masks = [mask_of(band, shape[1:]) for band in images]
        if all(mask is None for mask in masks):
            return None
        return np.stack([np.zeros(shape[1:], bool) if mask is None else mask for mask in masks])
    mask = getattr(images, "mask", None)
    if mask is None or callable(mask) or not np.any(mask):
        return None
    return np.ascontiguousarray(np.broadcast_to(mask, shape), bool)


def part_of(images: Any, alone: bool) -> Part:
    """Contiguous float32 and float64 arrays are not copied, and nor are their masks."""
    pixels = np.asarray(images)
    if pixels.dtype.kind not in "iuf":
        found = f"an array of {pixels.dtype}" if pixels.ndim else type(images).__name__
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
    mask = mask_of(images, given)
    wide = pixels.dtype.kind == "f" and pixels.dtype.itemsize > 4
    return Part(
        np.require(pixels, np.float64 if wide else np.float32, ("C", "A")).reshape(shape),
        None if mask is None else mask.reshape(shape),
        pixels.dtype == np.uint8,
    )


def as_list(images: Any) -> list[Any] | None:
    """The paths or the images one by one, or None if they are all in one array of numbers."""
    if is_path(images) or isinstance(images, fits.HDUList):
        return [images]
    if is_holder(images) or is_picture(images):
        return [images]
    column = hasattr(images, "dtype") and np.ndim(images) > 0 and images.dtype.kind in "OSUT"
    one_by_one = isinstance(images, list | tuple) or hasattr(images, "__next__") or column
    return list(images) if one_by_one else None


def read_option(name: str, value: Any) -> Any:
    unset, low, high = READ_OPTIONS[name]
    if isinstance(unset, bool):
        return bool(value)
    if isinstance(unset, int):
        return _options.whole(name, value, int(low), int(high))
    if isinstance(unset, float):
        return _options.real(name, value)
    if name in ("band", "keep") and isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return str(value) if name in ("hdu", "band") else _options.text(name, value)


def parts_of(images: Any, listed: Sequence[Any] | None, band: str) -> list[Part | bytes]:
    bands = [name.strip() for name in band.split(",") if name.strip()]
    if listed is None:
        parts: list[Part | bytes] = [part_of(images, alone=False)]
    else:
        parts = [file_bytes(x, bands) if is_file(x) else part_of(x, alone=True) for x in listed]
    if all(isinstance(part, Part) and len(part.pixels) == 0 for part in parts):
        raise Error("there are no images: the input is empty")
    return parts


def as_frame(part: Part | bytes) -> bytes:
    if isinstance(part, bytes):
        return part
    if len(part.pixels) > 1:
        raise Error("with `detect`, give a list of frames, and not one array of them")
    pixels = part.pixels if part.mask is None else np.where(part.mask, np.nan, part.pixels)
    return file_bytes(fits.ImageHDU(pixels[0].squeeze()), [])


def psf_bytes(psf: Any) -> bytes:
    """As a FITS file, from an open one, an HDU, an array, an astropy kernel, or a list."""
    if is_file(psf):
        return file_bytes(psf, [])
    stars = list(psf) if isinstance(psf, list | tuple) and np.ndim(psf[0]) == 2 else [psf]
    arrays = [np.ma.filled(getattr(star, "array", star), 0) for star in stars]
    if any(array.dtype.kind not in "iuf" or array.ndim not in (2, 3) for array in arrays):
        raise TypeError("`psf` must be a file, an image, or an image for each galaxy")
    return file_bytes(fits.HDUList([fits.ImageHDU(array) for array in arrays]), [])


class Images:
    """The library's images, with all that must live as long as they do. It can be pickled."""

    def __init__(self, images: Any, ids: Any, options: Mapping[str, Any]) -> None:
        if unknown := [name for name in options if name not in (*READ_OPTIONS, "catalogue", "psf")]:
            raise TypeError(f"there is no option `{unknown[0]}`")
        given = {name: value for name, value in options.items() if value is not None}
        catalogue = given.pop("catalogue", None)
        self._psf: str | bytes | None = None  # A path, or a file's bytes.
        if (psf := given.pop("psf", None)) is not None:
            self._psf = _options.path(psf) if is_path(psf) else psf_bytes(psf)
        self._options = {name: read_option(name, value) for name, value in given.items()}
        self._ids = None if ids is None else as_ids(ids)
        self._catalogue: str | bytes | None = None  # A path, or a table's text.
        if catalogue is not None:
            named = is_path(catalogue)
            self._catalogue = (
                _options.path(catalogue) if named else ecsv_bytes("catalogue", catalogue)
            )
        listed = as_list(images)
        self._paths: list[str] = []
        self._parts: list[Part | bytes] = []
        if listed and all(map(is_path, listed)):
            self._paths = [_options.path(path) for path in listed]
        else:
            self._parts = parts_of(images, listed, self._options.get("band", ""))
        self._of_frames = catalogue is not None or self._options.get("detect", False)
        if ids is not None and (self._paths or self._of_frames):
            raise TypeError("`ids` is for arrays; files and catalogues have their own")
        if self._options.get("detect"):
            self._parts = [as_frame(part) for part in self._parts]
        misplaced = [
            name for name, x in options.items() if x is not None and name not in ARRAY_OPTIONS
        ]
        if misplaced and any(isinstance(part, Part) for part in self._parts):
            raise TypeError(f"`{misplaced[0]}` is for files and HDUs, and these images are arrays")
        self.in_memory = self.native.in_memory()

    @functools.cached_property
    def native(self) -> _core.Images:
        self._spool = Spool()
        psf = self._psf
        if isinstance(psf, bytes):
            psf = self._spool.add("psf.fits", psf)
        return self._without_psf() if psf is None else self._without_psf().with_psf(psf)

    def _without_psf(self) -> _core.Images:
        text = json.dumps(self._options, allow_nan=False)
        if self._parts and not self._of_frames:
            held = _core.Images.from_arrays(self._parts, text)
            return held if self._ids is None else held.named(self._ids)
        frames = [
            self._spool.add(f"image {place}.fits", part)
            for place, part in enumerate(self._parts)
            if isinstance(part, bytes)
        ]
        catalogue = self._catalogue
        if isinstance(catalogue, bytes):
            catalogue = self._spool.add("catalogue.ecsv", catalogue)
        return _core.Images.from_files(self._paths or frames, catalogue, text)

    def __getstate__(self) -> dict[str, Any]:
        return {name: x for name, x in vars(self).items() if name not in ("native", "_spool")}
