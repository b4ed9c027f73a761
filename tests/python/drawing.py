"""Galaxies and stars whose truth is known."""

import numpy as np
from astropy.io import fits
from scipy.signal import fftconvolve
from scipy.special import gamma, gammaincinv


def offsets(side, parts):
    y, x = (np.mgrid[: side * parts, : side * parts] + 0.5) / parts - side / 2
    return x, y


def binned(fine, parts):
    return fine.reshape(len(fine) // parts, parts, -1, parts).mean((1, 3))


def moffat(fwhm, side=41):
    x, y = offsets(side, 5)
    light = binned((1 + 4 * (2 ** (1 / 3) - 1) * (x**2 + y**2) / fwhm**2) ** -3, 5)
    return light / light.sum()


def sersic(flux, radius, index, ratio, degrees, psf, side=81):
    """The PSF's image already holds a pixel's blur, so the finely drawn profile is only sampled."""
    parts, b = 7, gammaincinv(2 * index, 0.5)
    x, y = offsets(side, parts)
    turned = (x + 1j * y) * np.exp(-1j * np.radians(degrees))
    distance = np.hypot(turned.real, turned.imag / ratio).clip(0.3 / parts)
    whole = 2 * np.pi * index * ratio * radius**2 * gamma(2 * index) / b ** (2 * index)
    profile = flux / whole * np.exp(-b * (distance / radius) ** (1 / index))
    spectrum = np.pad(np.fft.fftshift(np.fft.fft2(psf)), (len(psf) * (parts - 1)) // 2)
    fine_psf = np.roll(np.fft.ifft2(np.fft.ifftshift(spectrum)).real, parts // 2, (0, 1))
    return fftconvolve(profile, fine_psf, "same")[parts // 2 :: parts, parts // 2 :: parts]


def header(centre, turn=0, **cards):
    """Of pixels of 0.4 arcseconds, with the same place on the sky at (centre, centre)."""
    cosine, sine = np.cos(np.radians(turn)) * 0.4 / 3600, np.sin(np.radians(turn)) * 0.4 / 3600
    made = fits.Header({"CTYPE1": "RA---TAN", "CTYPE2": "DEC--TAN", "CRVAL1": 150, "CRVAL2": -40})
    made.update(CRPIX1=centre, CRPIX2=centre, CD1_1=-cosine, CD1_2=sine, CD2_1=sine, CD2_2=cosine)
    made.update(cards)
    return made
