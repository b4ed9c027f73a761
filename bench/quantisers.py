"""Trains the paper's network with each quantiser on the same real galaxies, and compares them.

The labels score the codes and the classes. They reach no training.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
from astropy.table import Table
from class_scores import Labels
from programs import print_table, run, summary_of
from type_scores import by_neighbours, quality

EXAMPLES = Path(__file__).parents[1] / "examples/recipes"
SHORT = {"code_dim": 8}
AVERAGES = {"ema": True, "revive": True}
QUANTISERS: dict[str, Path | dict[str, object]] = {
    "nearest, as in the paper": {},
    "nearest, with moving averages and revival": {"training": AVERAGES},
    "the same, by cosine in 8 dimensions": {
        "network": {**SHORT, "quantiser": {"type": "nearest", "distance": "cosine"}},
        "training": AVERAGES,
    },
    "the same, with the rotation trick": EXAMPLES / "rotation_trick.yaml",
    "FSQ": EXAMPLES / "fsq.yaml",
    "residual, of two stages": EXAMPLES / "residual_vq.yaml",
}


def measure(recipe: Path, folder: Path, options: argparse.Namespace, seed: int) -> list[float]:
    found = summary_of(
        "vqtrain", folder, *options.input, "--recipe", recipe, "--steps", options.steps,
        "--seed", seed, "--device", options.device, "--no-measure",
    )  # fmt: skip
    classes = folder / "classes"
    run("hcluster", folder, "-o", classes, "--method", "ward", "--clusters", 16, "--no-report")
    codes = Table.read(folder / "codes.fits")
    labels = Labels(options.labels, [str(name) for name in codes["id"]])
    late = labels.column("late")
    truth = late[~np.isnan(late), None]
    guess = by_neighbours(np.array(codes["code"])[~np.isnan(late)], truth)
    clusters = np.array(Table.read(classes / "clusters.fits")["cluster"])
    return [
        *(found[key] for key in ("mse", "codes_used", "perplexity", "silhouette")),
        quality("late", truth, guess),
        labels.early_late(clusters)[0],
        found["ms_per_step"],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", nargs="+", help="galaxies, as for vqtrain")
    parser.add_argument("--labels", type=Path, required=True, help="CSV with id and late (0 or 1)")
    parser.add_argument("--recipe", type=Path, nargs="+", default=[], help="more to compare")
    parser.add_argument("--steps", type=int, default=6000)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()

    rows: list[list[object]] = []
    with tempfile.TemporaryDirectory() as folder:
        for name, given in (QUANTISERS | {path.stem: path for path in options.recipe}).items():
            recipe = given if isinstance(given, Path) else Path(folder, "recipe.yaml")
            if isinstance(given, dict):
                recipe.write_text(json.dumps({"base": "paper", **given}))
            runs = [Path(folder, f"{len(rows)}-{seed}") for seed in range(options.seeds)]
            found = [measure(recipe, place, options, seed) for seed, place in enumerate(runs)]
            formats = (".2e", ".3g", ".1f", ".2f", ".3f", ".3f", ".1f")
            rows.append([name, *map(format, np.mean(found, 0), formats)])
    header = ["quantiser", "validation MSE", "codes in use", "perplexity", "silhouette"]
    print_table(
        [*header, "AUC of late, by neighbours", "balanced accuracy of 16 classes", "ms a step"],
        rows,
    )


if __name__ == "__main__":
    main()
