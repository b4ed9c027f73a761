"""Measures of a sorting of galaxies into classes, written apart from hcluster's own."""

import csv
import zlib
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.int64]

FOLDS = 5
SMALLEST_CLASS = 20

# What a label's column must hold for a galaxy to be of a kind.
KINDS: dict[str, list[tuple[str, float, float]]] = {
    "bars": [("bar", 0.5, 1)],
    "edge-on": [("inclination", 1, 1), ("p_edgeon", 0.5, 1)],
    "irregular": [("ttype", 10, 10)],
}


class Labels:
    def __init__(self, path: Path, ids: list[str]) -> None:
        with path.open(newline="", encoding="utf-8-sig") as file:
            by_id = {row["id"]: row for row in csv.DictReader(file)}
        self.rows = [by_id.get(galaxy, {}) for galaxy in ids]
        self.folds = np.array([zlib.crc32(galaxy.encode()) % FOLDS for galaxy in ids])

    def column(self, name: str) -> NDArray[np.float64]:
        return np.array([float(row.get(name) or "nan") for row in self.rows])

    def early_late(self, classes: Integers) -> tuple[float, float]:
        """Balanced and plain accuracy, each fold's classes named by the other folds."""
        early, late = self.column("late") == 0, self.column("late") == 1
        by_dominance: NDArray[np.bool_] = np.zeros(len(classes), bool)
        by_majority = by_dominance.copy()
        for fold in range(FOLDS):
            held = self.folds == fold
            n_early, n_late = (
                np.bincount(classes[kind & ~held], minlength=classes.max() + 1)[classes[held]]
                for kind in (early, late)
            )
            by_dominance[held] = n_late * early.sum() >= n_early * late.sum()
            by_majority[held] = n_late >= n_early
        balanced = (by_dominance[late].mean() + 1 - by_dominance[early].mean()) / 2
        return float(balanced), float((by_majority == late)[early | late].mean())

    def best_dominance(self, classes: Integers, kind: str) -> float:
        """The most by which any class of some size is richer in a kind than the whole set."""
        member: NDArray[np.bool_] = np.zeros(len(classes), bool)
        for name, low, high in KINDS[kind]:
            member |= (self.column(name) >= low) & (self.column(name) <= high)
        large = np.flatnonzero(np.bincount(classes) >= SMALLEST_CLASS)
        if not member.any() or len(large) == 0:
            return float("nan")
        return float(max(member[classes == c].mean() for c in large) / member.mean())
