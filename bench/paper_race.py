"""Races the VQ-VAE and the convolutional autoencoder to the paper's reconstruction error."""

import argparse
import contextlib
import csv
import math
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import h5py
from programs import BIN, ENVIRONMENT, markdown_table, summary_of

GOAL = 5e-4
MODELS = {"paper": ("VQ-VAE", 4.59e-4), "cae": ("Autoencoder", 1.46e-2)}  # ms/pixel/epoch
VALIDATION_MSE = 5  # Its column in a checkpoint's history.

Curve = list[tuple[int, float]]


def is_over(curve: Curve) -> bool:
    """At the goal, or if the last 1,000 steps have not improved on the best by 2%."""
    if not curve:
        return False
    best = min(error for _, error in curve)
    before = min((error for step, error in curve if step <= curve[-1][0] - 1000), default=math.inf)
    return best <= GOAL or best > 0.98 * before


def curve_in(folder: Path) -> Curve:
    if (folder / "history.csv").exists():
        with (folder / "history.csv").open() as file:
            errors = [float(row["validation_mse"] or "nan") for row in csv.DictReader(file)]
    elif (folder / "checkpoint.h5").exists():
        with h5py.File(folder / "checkpoint.h5", locking=False) as file:
            errors = file["weights/history"][:, VALIDATION_MSE].tolist()
    else:
        errors = []
    return [(step, error) for step, error in enumerate(errors, 1) if not math.isnan(error)]


def train_until_over(folder: Path, *arguments: object) -> Curve:
    command = [BIN / "vqtrain", *arguments, "-o", folder, "--checkpoint-every", 3, "--quiet"]
    with subprocess.Popen(list(map(str, command)), env=ENVIRONMENT) as training:
        while training.poll() is None and not is_over(curve_in(folder)):
            with contextlib.suppress(subprocess.TimeoutExpired):
                training.wait(3)
        if training.poll():
            raise SystemExit(training.returncode)
        training.kill()
    curve = curve_in(folder)
    return next((curve[:n] for n in range(len(curve)) if is_over(curve[:n])), curve)


def race(inputs: list[Any], device: str, steps: int = 6000, rounds: int = 3) -> dict[str, Any]:
    """The steps are timed apart and in turns, so that a busy moment cannot favour one model."""
    common = [*inputs, "--device", device, "--no-measure", "--force"]
    found: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as name:
        timed = min(steps, 500 if device == "cuda" else 40)
        brief = [Path(name), *common, "--steps", timed]
        runs = [
            {x: summary_of("vqtrain", *brief, "--recipe", x) for x in MODELS} for _ in range(rounds)
        ]
        for recipe in MODELS:
            found[recipe] = {
                key: statistics.median(run[recipe][key] for run in runs)
                for key in ("ms_per_step", "ms_per_pixel_per_epoch")
            }
            found[recipe]["hardware"] = runs[0][recipe]["hardware"]
            found[recipe]["curve"] = train_until_over(
                Path(name, recipe), *common, "--recipe", recipe, "--steps", steps
            )
    return found


def race_table(found: dict[str, Any]) -> str:
    columns, seconds = [], []
    for recipe, (_, papers) in MODELS.items():
        own = found[recipe]
        step, error = min(own["curve"], key=lambda point: point[1])
        seconds.append(step * own["ms_per_step"] / 1000 if error <= GOAL else math.nan)
        columns.append(
            [
                f"{own['ms_per_step']:.3g}",
                f"{own['ms_per_pixel_per_epoch']:.2e} ({papers:.2e})",
                f"{error:.1e} at step {step}",
                f"{seconds[-1]:.3g}" if error <= GOAL else "not reached",
            ]
        )
    ratio = found["cae"]["ms_per_step"] / found["paper"]["ms_per_step"]
    to_goal = seconds[1] / seconds[0]
    ratios = [
        f"{ratio:.1f}",
        f"{ratio:.1f} (30)",
        "",
        "" if math.isnan(to_goal) else f"{to_goal:.1f}",
    ]
    titles = [
        "ms a step",
        "ms/pixel/epoch (the paper's)",
        "Least validation MSE",
        "Seconds to 5e-4",
    ]
    header = [found["cae"]["hardware"], *(name for name, _ in MODELS.values()), "Ratio"]
    return markdown_table(header, list(zip(titles, *columns, ratios, strict=True)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", nargs="+", help="galaxies, as for vqtrain")
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    print(race_table(race(options.input, options.device, rounds=1)))
