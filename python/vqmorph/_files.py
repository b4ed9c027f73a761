"""Images that have a header, as the bytes of files. The library reads those as it does any file."""

import io
import numbers
import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from astropy.io import fits
from astropy.utils.exceptions import AstropyUserWarning
from numpy.typing import NDArray

from ._core import Error

BLOCK = 2880
EXIF_ORIENTATION = 274
STRUCTURE = re.compile(r"(SIMPLE|XTENSION|BITPIX|NAXIS\d*|PCOUNT|GCOUNT|GROUPS|ZIMAGE) *=")
SCALING = ("BSCALE  =", "BZERO   =", "BLANK   =")


def is_holder(value: object) -> bool:
    """CCDData, Cutout2D and an HDU hold their pixels in `data`."""
    return hasattr(value, "data") and (hasattr(value, "header") or hasattr(value, "wcs"))


def is_picture(value: Any) -> bool:
    """Of Pillow's images, those of floats or of 32-bit integers are plain arrays."""
    return hasattr(value, "getexif") and value.mode not in ("F", "I")


def is_file(value: Any) -> bool:
    if is_picture(value):  # An upright grey one is read faster as an array.
        return bool(value.mode != "L" or value.getexif().get(EXIF_ORIENTATION, 1) != 1)
    bands = isinstance(value, list | tuple) and len(value) > 0 and all(map(is_holder, value))
    return isinstance(value, fits.HDUList) or bands or is_holder(value)


def pixels_of(holder: Any) -> NDArray[Any]:
    """In a type that FITS has, with the masked ones NaN."""
    if holder.data is None:
        return np.empty(0, "u1")
    pixels = np.asarray(holder.data)
    kind, size = pixels.dtype.kind, pixels.dtype.itemsize
    if kind not in "iuf":
        raise TypeError(f"images must hold real numbers, and one has {pixels.dtype}")
    masks = [getattr(part, "mask", None) for part in (holder, holder.data)]
    masks = [mask for mask in masks if mask is not None and np.any(mask)]
    if not masks and (pixels.dtype == np.uint8 or (kind == "i" and size > 1)):
        return pixels.astype(f">{kind}{size}")
    pixels = pixels.astype(">f8" if size > 4 else ">f4")
    for mask in masks:
        pixels[np.broadcast_to(np.asarray(mask, bool), pixels.shape)] = np.nan
    return pixels


def cards_of(holder: Any) -> list[str]:
    """Of two with one key, the library takes the last."""
    header = getattr(holder, "header", None) or getattr(holder, "meta", None) or {}
    if isinstance(header, fits.Header):
        with warnings.catch_warnings():  # Of cards that break the standard, as SDSS's do.
            warnings.simplefilter("ignore", AstropyUserWarning)
            cards = [card.image for card in header.cards]
    else:
        cards = [
            fits.Card(str(key), value).image
            for key, value in header.items()
            if re.fullmatch(r"[\w-]{1,8}", str(key), re.ASCII) and fits_in_a_card(value)
        ]
    wcs: Any = getattr(holder, "wcs", None)
    if getattr(wcs, "has_celestial", False):
        flat = wcs.celestial if wcs.naxis > np.ndim(holder.data) else wcs
        cards += [card.image for card in flat.to_header(relax=True).cards]
    if getattr(holder, "unit", None) is not None:
        cards.append(f"BUNIT   = '{str(holder.unit)[:68]}'".ljust(80))
    return [card for card in cards if not STRUCTURE.match(card)]


def fits_in_a_card(value: Any) -> bool:
    if isinstance(value, str):
        return value.isascii() and value.isprintable()
    return isinstance(value, numbers.Real) and bool(np.isfinite(float(value)))


def hdu_bytes(holder: Any, first: bool, more: Mapping[str, str]) -> bytes:
    """astropy's own writer would copy and verify each card, which takes longer than encoding."""
    if isinstance(holder, fits.BinTableHDU | fits.TableHDU) and holder.data.dtype.names:
        file = io.BytesIO()
        fits.HDUList([fits.PrimaryHDU(), holder.copy()]).writeto(file, output_verify="ignore")
        return file.getvalue()[0 if first else BLOCK :]
    pixels = pixels_of(holder)  # First, since reading an HDU's pixels rewrites its scaling.
    shape = pixels.shape if pixels.size else ()
    structure = {
        **({"SIMPLE": "T"} if first else {"XTENSION": "'IMAGE   '"}),
        "BITPIX": (-8 if pixels.dtype.kind == "f" else 8) * pixels.dtype.itemsize,
        "NAXIS": len(shape),
        **{f"NAXIS{axis + 1}": length for axis, length in enumerate(reversed(shape))},
        **({} if first else {"PCOUNT": 0, "GCOUNT": 1}),
    }
    cards = [
        f"{key:8}= {value:{'<' if key == 'XTENSION' else '>'}20}".ljust(80)
        for key, value in structure.items()
    ]
    # Integers are still to be scaled if their file was opened with do_not_scale_image_data.
    raw = pixels.dtype.kind != "f" and hasattr(holder, "verify")
    cards += [card for card in cards_of(holder) if raw or not card.startswith(SCALING)]
    cards += [fits.Card(key, value).image for key, value in more.items()]
    text = "".join([*cards, "END"]).encode("ascii", "replace")
    data: bytes = pixels.tobytes()
    return text + b" " * (-len(text) % BLOCK) + data + bytes(-len(data) % BLOCK)


def fits_bytes(image: Any, bands: Sequence[str]) -> bytes:
    """Of an open file, one image, or a list with an image for each of the `bands`."""
    holders = list(image) if isinstance(image, list | tuple) else [image]
    if not holders:
        raise Error("an HDUList is empty")
    more: list[dict[str, str]] = [{} for _ in holders]
    if len(bands) > 1 and not isinstance(image, fits.HDUList):
        if len(holders) == len(bands):
            more = [{"EXTNAME": band} for band in bands]
        elif np.shape(holders[0].data)[:-2] == (len(bands),) and not any(
            card.startswith(("BAND", "FILTERS")) for card in cards_of(holders[0])
        ):
            more[0] = {"BANDS": ",".join(bands)}
    return b"".join(hdu_bytes(x, place == 0, more[place]) for place, x in enumerate(holders))


def png_bytes(picture: Any) -> bytes:
    kept = picture.mode in ("1", "L", "LA", "P", "RGB", "RGBA") or picture.mode.startswith("I;16")
    file = io.BytesIO()
    (picture if kept else picture.convert("RGBA")).save(
        file, "png", compress_level=0, exif=picture.getexif()
    )
    return file.getvalue()


def file_bytes(image: Any, bands: Sequence[str]) -> bytes:
    return png_bytes(image) if is_picture(image) else fits_bytes(image, bands)
