"""Images that have a header, as the bytes of files. The library reads those as it does any file."""

import io
import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
from astropy.io import fits

from ._core import Error

SCALING = ("BSCALE", "BZERO")


def is_holder(value: object) -> bool:
    """CCDData, Cutout2D and an HDU hold their pixels in `data`."""
    return hasattr(value, "data") and (hasattr(value, "header") or hasattr(value, "wcs"))


def is_picture(value: Any) -> bool:
    """Of Pillow's images, those of floats or of 32-bit integers are plain arrays."""
    return hasattr(value, "getexif") and value.mode not in ("F", "I")


def is_file(value: object) -> bool:
    bands = isinstance(value, list | tuple) and len(value) > 0 and all(map(is_holder, value))
    return isinstance(value, fits.HDUList) or bands or is_holder(value) or is_picture(value)


def pixels_of(holder: Any) -> Any:
    """In a type that FITS has, with the masked ones NaN."""
    if holder.data is None:
        return None
    pixels = np.asarray(holder.data)
    if pixels.dtype.kind not in "iuf":
        raise TypeError(f"images must hold real numbers, and one has {pixels.dtype}")
    masks = [getattr(part, "mask", None) for part in (holder, holder.data)]
    masks = [mask for mask in masks if mask is not None and np.any(mask)]
    if masks or pixels.dtype.kind == "f":
        pixels = pixels.astype(">f8" if pixels.dtype.itemsize > 4 else ">f4")
    else:
        pixels = pixels.copy()  # astropy swaps an array's bytes while it writes them.
    for mask in masks:
        pixels[np.broadcast_to(np.asarray(mask, bool), pixels.shape)] = np.nan
    return pixels


def header_of(holder: Any) -> fits.Header:
    cards = getattr(holder, "header", None) or getattr(holder, "meta", None) or {}
    if isinstance(cards, fits.Header):
        header = cards.copy()
    else:
        header = fits.Header()
        for key, value in cards.items():
            text = isinstance(value, str) and value.isascii() and value.isprintable()
            number = isinstance(value, numbers.Real) and np.isfinite(float(value))
            if (text or number) and str(key).isascii() and len(str(key)) <= 8:
                header[str(key)] = value
    wcs: Any = getattr(holder, "wcs", None)
    if getattr(wcs, "has_celestial", False):
        header.update((wcs.celestial if np.ndim(holder.data) == 2 else wcs).to_header(relax=True))
    if getattr(holder, "unit", None) is not None:
        header["BUNIT"] = str(holder.unit)
    return header


def hdu_of(holder: Any, first: bool) -> Any:
    if isinstance(holder, fits.BinTableHDU | fits.TableHDU) and holder.data.dtype.names:
        return holder.copy()
    pixels = pixels_of(holder)  # First, since reading an HDU's pixels rewrites its scaling.
    header = header_of(holder)
    hdu = (fits.PrimaryHDU if first else fits.ImageHDU)(pixels, header)
    # They are still there if the file was opened with do_not_scale_image_data.
    if pixels is not None and pixels.dtype.kind == "i" and "BITPIX" in header:
        hdu.header.update({key: header[key] for key in SCALING if key in header})
    return hdu


def fits_bytes(image: Any, bands: Sequence[str]) -> bytes:
    """Of an open file, one image, or a list with an image for each of the `bands`."""
    holders = list(image) if isinstance(image, list | tuple) else [image]
    hdus = [hdu_of(holder, first=place == 0) for place, holder in enumerate(holders)]
    if not hdus:
        raise Error("an HDUList is empty")
    if not isinstance(image, fits.HDUList):
        if len(hdus) > 1 and len(bands) == len(hdus):
            for hdu, band in zip(hdus, bands, strict=True):
                hdu.header["EXTNAME"] = band
        cube = np.ndim(hdus[0].data) == 3 and len(hdus[0].data) == len(bands) > 1
        if cube and not any(key.startswith(("BAND", "FILTERS")) for key in hdus[0].header):
            hdus[0].header["BANDS"] = ",".join(bands)
    file = io.BytesIO()
    fits.HDUList(hdus).writeto(file, output_verify="ignore")
    return file.getvalue()


def png_bytes(picture: Any) -> bytes:
    kept = picture.mode in ("1", "L", "LA", "P", "RGB", "RGBA") or picture.mode.startswith("I;16")
    file = io.BytesIO()
    (picture if kept else picture.convert("RGBA")).save(
        file, "png", compress_level=0, exif=picture.getexif()
    )
    return file.getvalue()


def file_bytes(image: Any, bands: Sequence[str]) -> bytes:
    return png_bytes(image) if is_picture(image) else fits_bytes(image, bands)
