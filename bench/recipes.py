"""Compares our recipes with the paper's and with PCA + k-means, and ablates the contrast recipe.

Each STAMPS.h5 holds `images` and `id`, and has a labels.csv beside it, which only scores.
"""

import argparse
import csv
import itertools
import json
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from astropy.io import fits
from class_scores import KINDS, Integers, Labels
from programs import print_table, run
from scipy import ndimage
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

COUNTS = (2, 27)
ROTATED = 1000
SUBSAMPLES = 3
INGREDIENTS = (
    "deblending", "stretch", "resizing", "rounding", "contrast", "warps", "companions", "tones",
    "noise", "pairs", "decoder", "fixed-projection", "averaging",
)  # fmt: skip
HEADER = (
    "Balanced", "Accuracy", "Kept when rotated", "ARI, subsample", "ARI, seeds",
    "Dominance: " + ", ".join(KINDS), "Seconds",
)  # fmt: skip


@dataclass
class Sorting:
    """One method's classes, at one number of them."""

    classes: Integers
    rotated: Integers
    subsamples: list[Integers]


@dataclass
class Trial:
    sortings: list[Sorting]  # One for each of COUNTS.
    seconds: float


class Galaxies:
    def __init__(self, stamps: Path, folder: Path) -> None:
        self.stamps, self.name = stamps, f"{stamps.parent.name}/{stamps.stem}"
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.rotated = self.folder / "rotated.h5"
        random = np.random.default_rng(0)
        with h5py.File(stamps) as source, h5py.File(self.rotated, "w") as target:
            ids = [x.decode() if isinstance(x, bytes) else str(x) for x in source["id"][:]]
            target["images"] = [
                ndimage.rotate(image, random.uniform(0, 360), reshape=False, order=1)
                for image in source["images"][:ROTATED]
            ]
        self.labels = Labels(stamps.parent / "labels.csv", ids)
        self.subsamples = [
            random.permutation(len(ids))[: len(ids) * 4 // 5] for _ in range(SUBSAMPLES)
        ]

    def train(self, seed: int, *options: object) -> tuple[Path, float]:
        model = Path(tempfile.mkdtemp(dir=self.folder))
        start = time.perf_counter()
        run("vqtrain", self.stamps, "-o", model, "--seed", seed, *options)
        seconds = time.perf_counter() - start
        run("vqtrain", "encode", model / "model.h5", self.rotated, "-o", model / "rotated.fits")
        table = fits.getdata(model / "codes.fits", 1)
        for i, rows in enumerate(self.subsamples):
            fits.BinTableHDU(table[rows]).writeto(model / f"part{i}.fits")
        return model, seconds

    def cluster(self, trained: tuple[Path, float], *options: object) -> Trial:
        model, seconds = trained
        sortings = []
        for count in COUNTS:
            how = (*options, "--clusters", count)
            parts = [hcluster(model / f"part{i}.fits", *how) for i in range(SUBSAMPLES)]
            classes = hcluster(model / "codes.fits", *how)
            table = model / "rotated.csv"
            run("hcluster", "assign", model / "out", model / "rotated.fits", "-o", table, "--force")
            sortings.append(Sorting(classes, read_classes(table), parts))
        return Trial(sortings, seconds)

    def pca(self, seed: int, recipe: str) -> Trial:
        def pixels(stamps: Path) -> np.ndarray:
            prepared = self.folder / "prepared.h5"
            run("vqtrain", "prepare", stamps, "-o", prepared, "--recipe", recipe, "--force")
            with h5py.File(prepared) as file:
                return np.reshape(file["images"], (len(file["images"]), -1))

        start = time.perf_counter()
        analysis = PCA(32, random_state=seed)
        points = analysis.fit_transform(pixels(self.stamps))
        seconds = time.perf_counter() - start
        rotated = analysis.transform(pixels(self.rotated))
        sortings = []
        for count in COUNTS:
            means = KMeans(count, n_init=5, random_state=seed)
            parts = [means.fit_predict(points[rows]) for rows in self.subsamples]
            sortings.append(Sorting(means.fit_predict(points), means.predict(rotated), parts))
        return Trial(sortings, seconds)

    def row(self, trials: Sequence[Trial]) -> list[str]:
        """Means over the trials. A pair is for 2 classes and for 27."""

        def pair(measure: Callable[[list[Sorting]], list[float]], digits: int = 2) -> str:
            found = [measure([t.sortings[i] for t in trials]) for i in range(len(COUNTS))]
            return " / ".join(f"{np.mean(x):.{digits}f}" for x in found) if found[0] else ""

        def dominance(kind: str) -> str:
            best = [self.labels.best_dominance(t.sortings[-1].classes, kind) for t in trials]
            return f"{np.mean(best):.1f}".replace("nan", "-")

        return [
            pair(lambda runs: [self.labels.early_late(s.classes)[0] for s in runs], 3),
            pair(lambda runs: [self.labels.early_late(s.classes)[1] for s in runs]),
            pair(lambda runs: [float(np.mean(s.rotated == s.classes[:ROTATED])) for s in runs]),
            pair(
                lambda runs: [
                    adjusted_rand_score(s.classes[rows], part)
                    for s in runs
                    for rows, part in zip(self.subsamples, s.subsamples, strict=True)
                ]
            ),
            pair(
                lambda runs: [
                    adjusted_rand_score(a.classes, b.classes)
                    for a, b in itertools.combinations(runs, 2)
                ]
            ),
            ", ".join(map(dominance, KINDS)),
            f"{np.mean([t.seconds for t in trials]):.0f}",
        ]


def read_column(table: Path, name: str) -> list[str]:
    with table.open(newline="", encoding="utf-8") as file:
        return [row[name] for row in csv.DictReader(file)]


def read_classes(table: Path) -> Integers:
    return np.array(read_column(table, "cluster"), np.int64)


def hcluster(codes: Path, *options: object) -> Integers:
    run("hcluster", codes, "-o", codes.parent / "out", "--force", "--no-report", *options)
    return read_classes(codes.parent / "out" / "clusters.csv")


def own_choice(models: Sequence[Path]) -> list[str]:
    """With no options: the classes, the smallest, and how often rotation keeps a galaxy in its."""
    counts, smallest, confidences, kept = [], [], [], []
    for model in models:
        classes = hcluster(model / "codes.fits")
        table = model / "rotated.csv"
        run("hcluster", "assign", model / "out", model / "rotated.fits", "-o", table, "--force")
        counts.append(classes.max())
        smallest.append(np.bincount(classes)[1:].min() / len(classes))
        confidences += read_column(model / "out" / "clusters.csv", "confidence")[:ROTATED]
        kept += list(read_classes(table) == classes[:ROTATED])
    band = np.digitize(np.array(confidences, float), (0.7, 0.95))
    return [
        ", ".join(map(str, counts)),
        f"{min(smallest):.1%}",
        *(
            f"{np.mean(np.array(kept)[band == b]):.0%} of {np.mean(band == b):.0%}"
            for b in range(3)
        ),
    ]


def ablate(sets: Sequence[Galaxies], ingredient: str, steps: int) -> list[str]:
    """Of each set: balanced accuracy, and in brackets how often hcluster's rotated copies agree."""
    cells = []
    how = ("--recipe", "contrast", *(("--without", ingredient) if ingredient else ()))
    for galaxies in sets:
        model = Path(tempfile.mkdtemp(dir=galaxies.folder))
        run("vqtrain", galaxies.stamps, "-o", model, "--steps", steps, *how)
        scores = [
            galaxies.labels.early_late(hcluster(model / "codes.fits", "--clusters", count))[0]
            for count in COUNTS
        ]
        kept = json.loads((model / "out" / "summary.json").read_text())["kept_when_rotated"]
        cells.append(f"{scores[0]:.3f} / {scores[1]:.3f} ({kept:.2f})")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stamps", type=Path, nargs="+", metavar="STAMPS.h5")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--recipe", choices=("types", "contrast"), default="types")
    parser.add_argument("--paper-steps", type=int, default=1500)
    parser.add_argument("--ablation-steps", type=int, default=400)
    parser.add_argument(
        "--only",
        choices=("default", "comparisons", "ablations"),
        help="the comparisons use the first set",
    )
    options = parser.parse_args()
    seeds = range(options.seeds)

    with tempfile.TemporaryDirectory() as folder:
        sets = [Galaxies(stamps, Path(folder)) for stamps in options.stamps]
        first = sets[0]
        if options.only in (None, "default"):
            rows, choices = [], []
            for galaxies in sets:
                runs = [galaxies.train(seed, "--recipe", options.recipe) for seed in seeds]
                rows.append([galaxies.name, *galaxies.row([galaxies.cluster(x) for x in runs])])
                choices.append([galaxies.name, *own_choice([model for model, _ in runs])])
                if galaxies is first:
                    ward = first.row([first.cluster(x, "--method", "ward") for x in runs])
            print_table([options.recipe, *HEADER], [*rows, [f"{first.name}, Ward", *ward]])
            bands = ("Confidence under 0.7", "0.7 to 0.95", "Over 0.95")
            print_table(["No --clusters", "Classes", "Smallest", *bands], choices)

        if options.only in (None, "comparisons"):
            paper = ("--recipe", "paper", "--steps", options.paper_steps)
            runs = [first.train(seed, *paper) for seed in seeds[:2]]
            rows = [
                [f"Paper, {how}", *first.row([first.cluster(x, "--method", how) for x in runs])]
                for how in ("ward", "divisive")
            ]
            for recipe in ("paper", "contrast"):
                trials = [first.pca(seed, recipe) for seed in seeds]
                rows.append([f"PCA + k-means, {recipe} stamps", *first.row(trials)])
            print_table([first.name, *HEADER], rows)

        if options.only in (None, "ablations"):
            rows = [
                [name, *ablate(sets, name, options.ablation_steps)] for name in ("", *INGREDIENTS)
            ]
            print_table(["Without", *(galaxies.name for galaxies in sets)], rows)


if __name__ == "__main__":
    main()
