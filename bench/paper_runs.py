"""The trainings of the paper's experiments. Each has a folder, and is skipped if that is whole."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import h5py
import numpy as np
from nearby import SEEING, ZERO_POINT
from numpy.typing import NDArray
from programs import run

CODEBOOKS = (8, 16, 32, 64, 128, 256, 512)
SKY = 0.62  # SDSS's 21 magnitudes a square arcsecond, in nanomaggies a pixel.

Stamps: TypeAlias = NDArray[np.float32]
# Other things that "normalisation" could mean. Each takes clipped stamps with peaks of 1, and
# those peaks in flux.
NORMALISATIONS: dict[str, Callable[[Stamps, Stamps], Stamps]] = {
    "By the peak, less a half": lambda x, _: x - 0.5,
    "By the peak, with the sky left in": lambda x, peak: (x * peak + SKY * (x > 0)) / (peak + SKY),
    "By the total flux": lambda x, _: 100 * x / x.sum((1, 2), keepdims=True),
    "By the standard deviation": lambda x, _: 0.1 * x / x.std((1, 2), keepdims=True),
    "By one factor for all": lambda x, peak: x * peak / np.median(peak),
}


@dataclass
class Runs:
    folder: Path
    device: str
    seeds: int
    steps: int
    trial_steps: int

    def train(self, name: str, stamps: Path, *options: object) -> Path:
        if not (self.folder / name / "summary.json").exists():
            output = ["-o", self.folder / name, "--device", self.device, "--force"]
            run("vqtrain", stamps, *output, *options)
        return self.folder / name

    def main(self, sample: str, recipe: str) -> list[Path]:
        """A run for each seed. The default recipe keeps its own length, if that is shorter."""
        options = ["--recipe", recipe, "--seeing", SEEING, "--zero-point", ZERO_POINT]
        options += ["--steps", self.steps] if recipe == "paper" or self.steps < 400 else []
        stamps = self.folder / f"{sample}.h5"
        return [
            self.train(f"{sample}-{recipe}-{seed}", stamps, *options, "--seed", seed)
            for seed in range(self.seeds)
        ]

    def trial(self, name: str, stamps: Path, *options: object) -> Path:
        return self.train(name, stamps, *options, "--steps", self.trial_steps, "--no-measure")

    def with_codebook(self, sample: str, size: int) -> Path:
        stamps = self.folder / f"{sample}.h5"
        return self.trial(f"{sample}-codebook-{size}", stamps, "--recipe=paper", "--codebook", size)

    def normalised(self, sample: str, reading: str) -> Path:
        """Stamps that are marked as the contrast recipe's reach a network as they are."""
        images, stamps = self.folder / f"{sample}.h5", self.folder / "normalised.h5"
        run("vqtrain", "prepare", images, "-o", stamps, "--recipe=paper", "--force")
        with h5py.File(images) as file, h5py.File(stamps, "r+") as prepared:
            peaks = file["images"][:].max((1, 2), keepdims=True)
            prepared["images"][:] = NORMALISATIONS[reading](prepared["images"][:], peaks)
            prepared.attrs.clear()
            prepared.attrs["vqmorph_recipe"] = "contrast"
        recipe = self.folder / "normalised.yaml"
        recipe.write_text("base: paper\npreprocessing: {recipe: contrast}\n")
        name = f"{sample}-normalised-{list(NORMALISATIONS).index(reading)}"
        return self.trial(name, stamps, "--recipe", recipe)
