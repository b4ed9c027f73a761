"""Scores probabilities, codes and classes against the columns of a truth.csv."""

import csv
import zlib
from pathlib import Path

import numpy as np
from astropy.table import Table
from class_scores import FOLDS, Integers
from numpy.typing import NDArray
from scipy.stats import spearmanr
from sklearn.metrics import pairwise_distances, roc_auc_score

FEATURES = ("late", "featured", "edge_on", "bar", "ring", "merger", "disturbed")
NEIGHBOURS = 15


def quality(column: str, truth: NDArray[np.float64], guess: NDArray[np.float64]) -> float:
    """Accuracy for a type, which is one-hot; the rms error of a T-type; or else the AUC."""
    if column == "type":
        return float(np.mean(truth.argmax(1) == guess.argmax(1)))
    if column == "ttype":
        return float(np.sqrt(np.mean((truth - guess) ** 2)))
    return float(roc_auc_score(truth[:, 0], guess[:, 0]))


def by_neighbours(codes: Integers, truth: NDArray[np.float64]) -> NDArray[np.float64]:
    distances = pairwise_distances(codes, metric="hamming") + np.diag(np.full(len(codes), np.inf))
    nearest = distances.argsort(kind="stable")[:, :NEIGHBOURS]
    return np.asarray(truth[nearest].mean(1))


def by_class(classes: Integers, ids: list[str], truth: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mean of a galaxy's class in the other folds, with one average galaxy added to it."""
    folds = np.array([zlib.crc32(name.encode()) % FOLDS for name in ids])
    guess = np.empty_like(truth)
    for fold, cluster in set(zip(folds, classes, strict=True)):
        others = truth[(classes == cluster) & (folds != fold)]
        guess[(classes == cluster) & (folds == fold)] = np.vstack([others, truth.mean(0)]).mean(0)
    return guess


def score_types(codes: Table, classes: Integers, truth_file: Path) -> dict[str, float]:
    with truth_file.open(newline="", encoding="utf-8") as file:
        labelled = sorted(csv.DictReader(file), key=lambda row: row["id"])
    row_of = {str(name): row for row, name in enumerate(codes["id"])}
    scores: dict[str, float] = {}
    for column in (*FEATURES, "type", "ttype"):
        known = {row["id"]: row[column] for row in labelled if row.get(column)}
        if len(set(known.values())) < 2:
            continue
        rows, cells = [row_of[name] for name in known], np.array(list(known.values()))[:, None]
        truth = (cells == np.unique(cells) if column == "type" else cells).astype(float)
        guesses = {
            "knn": by_neighbours(np.array(codes["code"][rows]), truth),
            "classes": by_class(classes[rows], list(known), truth),
        }
        if column in FEATURES:
            guesses["p"] = np.array(codes[f"p_{column}"][rows])[:, None]
        scores |= {f"{how}_{column}": quality(column, truth, x) for how, x in guesses.items()}
    rows = [row_of[row["id"]] for row in labelled]
    bulges, stars = (
        np.array([row.get(name) or "nan" for row in labelled], float) for name in ("bulge", "star")
    )
    if np.isfinite(bulges).any():
        scores["bulge"] = spearmanr(bulges, codes["bulge"][rows], nan_policy="omit")[0]
    if (stars == 1).any():
        scores["stars"] = float(np.mean(codes["flags"][rows][stars == 1] & 32 > 0))
    return scores
