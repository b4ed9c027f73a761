"""Galaxies that GalSim draws, so that their truth owes nothing to our code."""

from collections.abc import Callable
from dataclasses import dataclass

import galsim
import numpy as np
from numpy.typing import NDArray

SIDE = 128
ROOMY = galsim.GSParams(maximum_fft_size=16384, folding_threshold=0.02)
PSFS: dict[str, Callable[[float], galsim.GSObject]] = {
    "Moffat": lambda fwhm: galsim.Moffat(3, fwhm=fwhm, gsparams=ROOMY),
    "Kolmogorov": lambda fwhm: galsim.Kolmogorov(fwhm=fwhm, gsparams=ROOMY).shear(e1=0.08),
}


@dataclass
class Truth:
    index: float  # NaN for a bulge and a disc.
    radius: float
    ratio: float
    signal: float
    bulge: float = np.nan


def image_of(
    light: galsim.GSObject, side: int, offset: tuple[float, ...] = (0, 0)
) -> NDArray[np.float64]:
    pixels: NDArray[np.float64] = light.drawImage(
        nx=side, ny=side, scale=1, offset=offset, dtype=float
    ).array
    return pixels


def profile(index: float, radius: float, ratio: float, flux: float = 1) -> galsim.GSObject:
    """The radius is along the major axis."""
    round_one = galsim.Sersic(index, half_light_radius=radius, flux=flux, gsparams=ROOMY)
    return round_one.transform(1, 0, 0, ratio).withFlux(flux)


def observed(
    truth: Truth, psf: galsim.GSObject, random: np.random.Generator
) -> NDArray[np.float64]:
    """With noise of 1 in a pixel."""
    if np.isnan(truth.bulge):
        light = profile(truth.index, truth.radius, truth.ratio)
    else:
        light = profile(4, truth.radius / 4, (1 + truth.ratio) / 2, truth.bulge)
        light += profile(1, truth.radius, truth.ratio, 1 - truth.bulge)
    turned = light.rotate(random.uniform(0, np.pi) * galsim.radians)
    clean = image_of(galsim.Convolve(turned, psf), SIDE, tuple(random.uniform(-0.5, 0.5, 2)))
    noisy: NDArray[np.float64] = random.normal(truth.signal * clean / np.linalg.norm(clean))
    return noisy


def clumpy_disc(random: np.random.Generator) -> NDArray[np.float64]:
    """With no noise. Up to a fifth of its light is in clumps."""
    radius, share = random.uniform(7, 11), random.uniform(0, 0.2)
    light = profile(1, radius, random.uniform(0.6, 1), 1 - share)
    for place in radius * random.uniform(0.5, 1.3, 10) * np.exp(2j * np.pi * random.random(10)):
        light += galsim.Gaussian(sigma=1, flux=share / 10).shift(place.real, place.imag)
    return image_of(galsim.Convolve(light, PSFS["Moffat"](3)), SIDE)
