"""Inputs for the benchmark of features, in each form that users have, made from simulations."""

from pathlib import Path

import h5py
import numpy as np
from astropy.io import fits
from astropy.table import Table
from astropy.wcs import WCS
from numpy.typing import NDArray
from PIL import Image
from programs import run

CUTOUT = 256
# Galaxies on a side of a frame, and the pixels between them.
GRID, SPACING = 30, 128


class Inputs:
    """`count` stamps with their labels, and a tenth as many cutouts of 256 pixels."""

    def __init__(self, folder: Path, count: int, seed: int) -> None:
        self.folder, self.count, self.cutouts = folder, count, max(count // 10, 10)
        self.random = np.random.default_rng(seed)
        self.stack, self.truth = folder / "stack.h5", folder / "stack.csv"
        run("vqtrain", "simulate", "-n", count, "--seed", seed, "-o", self.stack)
        with h5py.File(self.stack) as file:
            self.images: NDArray[np.float32] = file["images"][:]
        truth = Table.read(self.truth)
        self.ids = [str(name) for name in truth["id"]]
        self.labels = folder / "labels.csv"
        Table({"id": truth["id"], "label": np.where(truth["late"], "late", "early")})[:50].write(
            self.labels
        )
        for name in ("frames", "fpack", "fits", "jpeg"):
            (folder / name).mkdir()
        places = [
            place
            for first in range(0, self.cutouts, GRID**2)
            for place in self.write_frame(first, min(GRID**2, self.cutouts - first))
        ]
        self.catalogue = folder / "catalogue.csv"
        table = Table(rows=places, names=("id", "ra", "dec"))
        table[self.random.permutation(len(table))].write(self.catalogue)

    def write_frame(self, first: int, count: int) -> list[tuple[int, float, float]]:
        """The stamps at twice their size, on one sky. It also writes each one's cutout."""
        side = GRID * SPACING + CUTOUT
        frame = self.random.normal(0, 1, (side, side)).astype(np.float32)
        corners = [divmod(i, GRID) for i in range(count)]
        for (row, column), stamp in zip(corners, self.images[first:], strict=False):
            light = (stamp - np.median(stamp[0])) / np.std(np.diff(stamp[0])) / 2
            y, x = (CUTOUT - SPACING) // 2 + SPACING * np.array([row, column])
            frame[y : y + SPACING, x : x + SPACING] += np.kron(light, np.ones((2, 2)))
        wcs = WCS()
        wcs.wcs.ctype, wcs.wcs.cdelt = ["RA---TAN", "DEC--TAN"], [-1e-4, 1e-4]
        wcs.wcs.crval = [1 + first / GRID**2, 0]
        fits.PrimaryHDU(frame, wcs.to_header()).writeto(self.folder / f"frames/{first}.fits")
        fits.CompImageHDU(frame, wcs.to_header()).writeto(self.folder / f"fpack/{first}.fits.fz")
        places = []
        for number, (row, column) in enumerate(corners, first):
            y, x = SPACING * row, SPACING * column
            cutout = frame[y : y + CUTOUT, x : x + CUTOUT]
            fits.writeto(self.folder / f"fits/{number}.fits", cutout)
            grey = np.clip(20 + 45 * np.arcsinh(cutout / 8), 0, 255).astype(np.uint8)
            Image.fromarray(grey).convert("RGB").save(self.folder / f"jpeg/{number}.jpg")
            ra, dec = wcs.pixel_to_world_values(x + CUTOUT / 2, y + CUTOUT / 2)
            places.append((number, float(ra), float(dec)))
        return places
