"""Trains the VQ-VAE and the convolutional autoencoder on the same galaxies and split."""

import argparse
import tempfile
from pathlib import Path

from programs import print_table, summary_of

PAPER_SPEED = {"paper": 4.59e-4, "cae": 0.0146}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", nargs="+", help="galaxies, as for vqtrain")
    parser.add_argument("--steps", type=int, default=6000)
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()

    common = [*options.input, "--steps", options.steps, "--device", options.device]
    with tempfile.TemporaryDirectory() as folder:
        runs = {
            recipe: summary_of("vqtrain", Path(folder, recipe), *common, "--recipe", recipe)
            for recipe in PAPER_SPEED
        }
    print(f"{options.steps} steps; {runs['cae']['hardware']}, {runs['cae']['precision']}")
    print_table(
        ["model", "ms a step", "ms/pixel/epoch", "the paper's", "validation MSE", "the paper's"],
        [
            [
                model,
                f"{run['ms_per_step']:.3g}",
                f"{run['ms_per_pixel_per_epoch']:.2e}",
                f"{PAPER_SPEED[model]:.2e}",
                f"{run['mse']:.2e}",
                "about 5e-04",
            ]
            for model, run in runs.items()
        ],
    )
    ratio = runs["cae"]["ms_per_step"] / runs["paper"]["ms_per_step"]
    print(f"\nThe VQ-VAE is {ratio:.1f} times as fast; the paper finds 30.")


if __name__ == "__main__":
    main()
