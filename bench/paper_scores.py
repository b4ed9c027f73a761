"""Clusters a run's codes as the paper does, and scores them as it does."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from astropy.table import Table
from paper_readings import TINY, Tree
from programs import run
from sklearn.metrics import roc_auc_score


def two_cluster_scores(galaxies: pd.DataFrame) -> dict[str, float]:
    """The cluster with the larger share of late types is called late, and the other early."""
    shares = galaxies.groupby("cluster")["late"].mean()
    right = (galaxies["cluster"] == shares.idxmax()) == galaxies["late"]
    return {
        "accuracy": right.mean(),
        "no early spirals": right[~galaxies["ttype"].round().between(1, 4)].mean(),
        "balanced": right.groupby(galaxies["late"]).mean().mean(),
        "late share": shares.max(),
        "early share": 1 - shares.min(),
    }


class Run:
    def __init__(self, folder: Path, sample: str) -> None:
        self.folder, self.labels = folder, folder.parent / f"{sample}.csv"
        self.summary: dict[str, Any] = json.loads((folder / "summary.json").read_text())
        is_default = self.summary["settings"]["recipe"] == "types"
        self.methods = ("divisive", "divisive") if is_default else ("ward", "uneven")

    def cluster(self, name: str, *options: object) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Gives the galaxies, with their clusters, measurements and labels; and the classes."""
        output = ["-o", self.folder / name, "--labels", self.labels, "--no-report", "--force"]
        run("hcluster", self.folder, *output, *options)
        found = pd.read_csv(self.folder / name / "clusters.csv", dtype={"id": str})
        labels = pd.read_csv(self.labels, dtype={"id": str})
        galaxies = found.drop(columns="type", errors="ignore").merge(labels, on="id")
        return galaxies, pd.read_csv(self.folder / name / "classes.csv")

    @cached_property
    def two(self) -> pd.DataFrame:
        return self.cluster("two", "--clusters=2", "--method", self.methods[0])[0]

    @cached_property
    def many(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        return self.cluster("many", "--method", self.methods[1])

    def tree(self) -> Tree:
        self.cluster("two", "--method=ward")
        codes = Table.read(self.folder / "codes.fits", hdu=1)
        with h5py.File(self.folder / "two/tree.h5") as file:
            linkage = file["linkage"][:]
        return Tree(linkage, np.array(codes["code"]), np.array(codes["code_rotated"]))

    def parting(self, column: str) -> float:
        """The AUC of a measurement for the two clusters, whichever way round."""
        known = self.two.dropna(subset=column)
        return 0.5 + abs(float(roc_auc_score(known["cluster"], known[column])) - 0.5)

    @cached_property
    def scores(self) -> dict[str, float]:
        galaxies, classes = self.many
        majority = galaxies.groupby("cluster")["late"].transform("mean") > 0.5
        return two_cluster_scores(self.two) | {
            "galaxies": len(self.two),
            "mse": 1e4 * self.summary["mse"],
            "silhouette": self.summary["silhouette"],
            "classes": len(classes),
            "tiny": (classes["size"] <= TINY).sum(),
            "strong bars": (classes["bar"] == "strong").sum(),
            "E or eSp alone": classes["types"].isin(["E", "eSp"]).sum(),
            "accuracy of classes": (majority == galaxies["late"]).mean(),
        }
