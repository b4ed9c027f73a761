"""Galaxies that have been spoiled in known ways, and images that hold no galaxy."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Images: TypeAlias = NDArray[np.float64]


def noise_of(images: Images) -> Images:
    """Of each image, from the differences between neighbouring pixels."""
    return np.asarray(1.05 * np.median(np.abs(np.diff(images)), axis=(1, 2), keepdims=True))


def spoil(images: Images, random: np.random.Generator) -> Iterator[tuple[str, Images]]:
    count, side = images.shape[:2]
    middle = side // 2
    sky = np.median(images, axis=(1, 2), keepdims=True)
    core = slice(middle - 4, middle + 4)
    height = images[:, core, core].max(axis=(1, 2), keepdims=True) - sky
    fresh = noise_of(images) * random.standard_normal(images.shape)
    each, beside = np.arange(count), middle + random.choice([-7, -5, 5, 7], count)

    def marked(rows: int | slice, value: float | Images) -> Images:
        copy = images.copy()
        copy[each, rows, beside] = value
        return copy

    y, x = np.indices((side, side)) - middle
    trail = np.exp(-0.5 * ((y - 7 - x / 2) / 1.7) ** 2)
    star = (1 + ((x - 20) ** 2 + y**2) / 10) ** -3
    yield "Saturated at half the peak", np.minimum(images, sky + height / 2)
    yield "A column of zeros", marked(slice(None), 0)
    yield "A pixel of -9999", marked(middle, -9999)
    yield "A cosmic ray", marked(middle, (sky + 5 * height).ravel())
    yield "A satellite's trail", images + 5 * noise_of(images) * trail
    yield "A star of 30 times the peak, 20 pixels away", images + 30 * height * star
    yield "Clipped at three sigma", np.where(images > sky + 3 * noise_of(images), images - sky, 0)
    yield "Four times the noise", images + np.sqrt(15) * fresh
    for sigma in (2, 4):
        blurred = ndimage.gaussian_filter(images, sigma, axes=(1, 2))
        yield f"Blurred by a sigma of {sigma} pixels", blurred + fresh


def impostors(count: int, side: int, random: np.random.Generator) -> Iterator[tuple[str, Images]]:
    y, x = np.indices((side, side)) - (side - 1) / 2
    sky = random.normal(1000, 1, (count, side, side))
    angle, strength, width = random.uniform(size=(3, count, 1, 1))
    across = x * np.cos(np.pi * angle) + y * np.sin(np.pi * angle)
    yield "Blank sky", sky
    yield "A star", sky + 30 * 100**strength / (1 + (x**2 + y**2) / (6 + 6 * width)) ** 3
    yield "A trail", sky + (10 + 90 * strength) * np.exp(-0.5 * (across / 1.5) ** 2)
    yield "A gradient", sky + (0.1 + strength) * across
    # The simulator draws nothing like these two.
    yield "A square", sky + 50 * (np.maximum(abs(x), abs(y)) < 5 + 35 * width)
    yield "Clouds", sky + 500 * ndimage.gaussian_filter(sky - 1000, 6, axes=(1, 2))
