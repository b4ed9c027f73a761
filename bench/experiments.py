"""Repeats the paper's experiments on samples, early spirals and codebook size.

Labels choose the balanced sample, as in the paper, and score the clusters. They reach no training.
"""

import argparse
import csv
import random
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import h5py
from programs import print_table, run, summary_of

Row = dict[str, str]
Summary = dict[str, Any]

TYPES = ("E", "S0", "SB0", "eSp", "bar eSp", "lSp", "bar lSp", "Irr")
CODEBOOKS = (8, 16, 32, 64, 128, 256, 512)


def type_of(label: Row) -> str | None:
    """One of the paper's eight types. A disc whose bar is unknown has none."""
    ttype = round(float(label["ttype"] or 99))
    if -6 <= ttype <= -4:
        return "E"
    if ttype == 10:
        return "Irr"
    if not -3 <= ttype <= 9 or not label["bar"]:
        return None
    barred = float(label["bar"]) >= 0.5
    if ttype <= 0:
        return "SB0" if barred else "S0"
    return ("bar " if barred else "") + ("eSp" if ttype <= 4 else "lSp")


def balanced_ids(labels: list[Row], seed: int) -> set[str]:
    """As many of each type as the rarest has."""
    by_type = defaultdict(list)
    for label in labels:
        by_type[type_of(label)].append(label["id"])
    each = min(len(by_type[name]) for name in TYPES)
    chooser = random.Random(seed)
    return {galaxy for name in TYPES for galaxy in chooser.sample(by_type[name], each)}


class Experiments:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        with options.labels.open(newline="", encoding="utf-8-sig") as file:
            self.labels = list(csv.DictReader(file))
        self.everyone = folder / "everyone.h5"
        run("vqtrain", "prepare", options.stamps, "-o", self.everyone, "--recipe", "paper")

    def sample(self, name: str, wanted: set[str]) -> Path:
        path = self.folder / f"{name}.h5"
        with h5py.File(self.everyone) as source, h5py.File(path, "w") as target:
            ids = [x.decode() if isinstance(x, bytes) else str(x) for x in source["id"][:]]
            rows = [row for row, galaxy in enumerate(ids) if galaxy in wanted]
            target["images"] = source["images"][:][rows]
            target["id"] = [ids[row] for row in rows]
            target.attrs.update(source.attrs)
        return path

    def train(self, name: str, stamps: Path, codebook: int) -> Summary:
        options = self.options
        return summary_of(
            "vqtrain", self.folder / name, stamps, "--recipe", "paper", "--codebook", codebook,
            "--steps", options.steps, "--seed", options.seed, "--device", options.device,
        )  # fmt: skip

    def two_clusters(self, model: str, stamps: Path) -> str:
        """Encodes and clusters the given galaxies alone."""
        codes = self.folder / f"{model}-{stamps.stem}.fits"
        run("vqtrain", "encode", self.folder / model / "model.h5", stamps, "-o", codes)
        score = summary_of(
            "hcluster", codes.with_suffix(""), codes, "--method", "ward", "--clusters", 2,
            "--labels", self.options.labels,
        )["early_late"]  # fmt: skip
        found = score["in_sample"]
        return (
            f"{found['accuracy']:.2f} ({score['majority_baseline']:.2f}), {found['balanced']:.2f}"
        )

    def sample_column(self, model: str, trained: Summary, ids: set[str]) -> list[object]:
        stamps = self.sample(f"{model}-all", ids)
        early_spirals = {x["id"] for x in self.labels if 1 <= round(float(x["ttype"] or 99)) <= 4}
        uneven = summary_of(
            "hcluster", self.folder / f"{model}-uneven", self.folder / model / "codes.fits",
            "--method", "uneven",
        )  # fmt: skip
        return [
            uneven["galaxies"],
            f"{trained['mse']:.1e}",
            f"{trained['silhouette']:.2f}",
            self.two_clusters(model, stamps),
            self.two_clusters(model, self.sample(f"{model}-rest", ids - early_spirals)),
            uneven["clusters"],
        ]

    def report(self) -> None:
        chosen = balanced_ids(self.labels, self.options.seed)
        balanced = self.train("balanced", self.sample("chosen", chosen), 16)
        sweep = {size: self.train(f"natural{size}", self.everyone, size) for size in CODEBOOKS}
        print(f"{self.options.steps} steps; {balanced['hardware']}, {balanced['precision']}")
        columns: list[list[Any]] = [
            ["galaxies", "validation MSE", "silhouette", "two clusters",
             "two clusters, no early spirals", "uneven clusters"],
            self.sample_column("balanced", balanced, chosen),
            ["", "about 5e-04", 0.321, 0.75, 0.87, 27],
            self.sample_column("natural16", sweep[16], {x["id"] for x in self.labels}),
            ["", "", 0.306, "0.87 (0.77)", "", ""],
        ]  # fmt: skip
        print_table(
            ["", "balanced", "the paper's", "natural mix", "the paper's"],
            list(zip(*columns, strict=True)),
        )
        print("\nTwo clusters: early/late accuracy (majority baseline), balanced accuracy.")
        print_table(
            ["codebook", "codes in use", "silhouette", "validation MSE"],
            [
                [size, x["codes_used"], f"{x['silhouette']:.2f}", f"{x['mse']:.2e}"]
                for size, x in sweep.items()
            ],
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stamps", type=Path, help="galaxies, as for vqtrain")
    parser.add_argument("labels", type=Path, help="a CSV table with id, ttype and bar")
    parser.add_argument("--steps", type=int, default=6000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        Experiments(options, Path(folder)).report()


if __name__ == "__main__":
    main()
