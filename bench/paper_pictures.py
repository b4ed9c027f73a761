"""The counterparts of the paper's Figures 8, 9 and 10, and the race."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
from matplotlib.figure import Figure
from nearby import NOISE
from paper_race import GOAL, MODELS
from paper_scores import Run

TYPES = ("E", "S0", "eSp", "lSp", "Irr", "bar")


def draw_montage(run: Run, path: Path) -> None:
    galaxies, classes = run.many
    with h5py.File(run.labels.with_suffix(".h5")) as file:
        images = dict(zip(file["id"].asstr(), file["images"][:], strict=True))
    rows = -(-len(classes) // 4)
    figure = Figure(figsize=(10, 0.66 * rows + 0.1))
    for place, own in enumerate(classes.sort_values("ttype").itertuples(), 1):
        members = [images[x] for x in galaxies["id"][galaxies["cluster"] == own.cluster][:5]]
        strip = np.hstack(
            [np.arcsinh(x / (4 * NOISE)) / np.arcsinh(x.max() / (4 * NOISE)) for x in members]
        )
        axes = figure.add_subplot(rows, 4, place, anchor="W")
        axes.imshow(strip, cmap="gray", vmin=0.05, vmax=1, origin="lower")
        axes.set_title(
            f"{own.cluster}: {own.size} galaxies, T-Type {own.ttype:.1f}", size=7, loc="left", pad=2
        )
        axes.set_axis_off()
    figure.subplots_adjust(0.005, 0, 0.995, 1 - 0.2 / rows, 0.03, 0.3)
    figure.savefig(path, dpi=100)


def draw_classes(run: Run, path: Path) -> None:
    classes = run.many[1].sort_values("ttype")
    figure = Figure(figsize=(10, 5.2), layout="constrained")
    axes: dict[Any, Any] = figure.subplot_mosaic(
        [["types"] * 2, ["gini", "sersic_index"]], height_ratios=[2, 3]
    )
    dominance = classes[[f"D_{x}" for x in TYPES]].to_numpy().T
    shown = axes["types"].imshow(dominance, cmap="RdBu_r", vmin=0, vmax=2, aspect="auto")
    axes["types"].set_yticks(range(len(TYPES)), TYPES)
    axes["types"].set_xticks(range(len(classes)), classes["cluster"], size=7)
    axes["types"].set_xlabel("Class, in order of mean T-Type")
    figure.colorbar(shown, label="Dominance", extend="max")
    for y, x, titles in (
        ("gini", "m20", ("M20", "Gini")),
        ("sersic_index", "asymmetry", ("Asymmetry", "Sérsic index")),
    ):
        points = axes[y].scatter(
            classes[x],
            classes[y],
            10 + 1500 * classes["fraction"],
            classes["ttype"],
            cmap="viridis_r",
        )
        axes[y].set(xlabel=f"Median {titles[0]}", ylabel=f"Median {titles[1]}")
    figure.colorbar(points, label="Mean T-Type")
    figure.savefig(path, dpi=100)


def draw_race(found: dict[str, Any], path: Path) -> None:
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    for recipe, (name, _) in MODELS.items():
        steps, errors = np.transpose(found[recipe]["curve"])
        axes.plot(steps * found[recipe]["ms_per_step"] / 1000, errors, ".-", label=name)
    axes.axhline(GOAL, color="grey", linestyle=":", label="The paper's error")
    axes.set(xlabel="Seconds of training", ylabel="Validation MSE", yscale="log", xlim=0)
    axes.legend()
    figure.savefig(path, dpi=100)
