"""Repeats the experiments of Cheng et al. 2021, and writes results.md with its pictures.

It always uses simulated galaxies. If FOLDER holds efigi/linear.h5 and efigi/labels.csv, it uses
those real ones too, and the trials and the race are then of them.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from paper_pictures import draw_classes, draw_montage, draw_race
from paper_race import race, race_table
from paper_readings import READINGS, SHIPPED, TINY, Reading
from paper_runs import CODEBOOKS, NORMALISATIONS, Runs
from paper_samples import make_samples, make_simulated
from paper_scores import Run, two_cluster_scores
from programs import BIN, markdown_table

MIXES = ("balanced", "natural")
# A title, the recipe, the score and its decimals, and the paper's figures for the two mixes.
MAIN_ROWS = (
    ("Galaxies", "paper", "galaxies", 0, ("", "")),
    ("Validation MSE, 1e-4", "paper", "mse", 1, ("about 5", "")),
    ("Silhouette", "paper", "silhouette", 2, ("0.321", "0.306")),
    ("Two clusters: accuracy", "paper", "accuracy", 2, ("0.75", "0.87")),
    ("With no early spirals", "paper", "no early spirals", 2, ("0.87", "")),
    ("Late share of the later", "paper", "late share", 2, ("0.96", "")),
    ("Early share of the other", "paper", "early share", 2, ("0.60", "")),
    ("Uneven classes", "paper", "classes", 0, ("27", "")),
    ("Of one or two galaxies", "paper", "tiny", 0, ("", "")),
    ("Dominated by bars", "paper", "strong bars", 0, ("some", "")),
    ("By E or eSp alone", "paper", "E or eSp alone", 0, ("0", "")),
    ("Their accuracy", "paper", "accuracy of classes", 2, ("", "")),
    ("**Default recipe:** two classes", "types", "accuracy", 2, ("", "")),
    ("With no early spirals", "types", "no early spirals", 2, ("", "")),
    ("Its classes", "types", "classes", 0, ("", "")),
    ("Their accuracy", "types", "accuracy of classes", 2, ("", "")),
)
# What the paper says of each, between its two clusters.
MEASUREMENTS = {
    "sersic_index": "clear",
    "gini": "clear",
    "m20": "clear",
    "asymmetry": "minor",
    "concentration": "little",
    "smoothness": "little",
    "half_light_radius": "little",
    "magnitude": "little",
}

Results = dict[tuple[str, str, str], list[Run]]  # By source, mix and recipe.


def spread(values: Sequence[float], decimals: int) -> str:
    mean, low, high = (f"{x:.{decimals}f}" for x in (np.mean(values), min(values), max(values)))
    return mean if low == high else f"{mean} ({low}-{high})"


def main_table(results: Results, sources: list[str]) -> str:
    header = ["", *(x for mix in MIXES for x in (f"{mix.title()}: the paper", *sources))]
    rows = []
    for title, recipe, score, decimals, papers in MAIN_ROWS:
        rows.append([title])
        for mix, figure in zip(MIXES, papers, strict=True):
            found = [[run.scores[score] for run in results[x, mix, recipe]] for x in sources]
            rows[-1] += [figure, *(spread(values, decimals) for values in found)]
    return markdown_table(header, rows)


def parting_table(results: Results, sources: list[str]) -> str:
    rows = [["The paper", *MEASUREMENTS.values()]]
    for source in sources:
        runs = results[source, "balanced", "paper"]
        rows.append(
            [source, *(f"{np.mean([x.parting(y) for x in runs]):.2f}" for y in MEASUREMENTS)]
        )
    return markdown_table(["AUC", *(f"`{x}`" for x in MEASUREMENTS)], rows)


def trial_table(title: str, trials: dict[Any, Run], *more: str) -> str:
    rows = []
    for name, run in trials.items():
        scores = two_cluster_scores(run.two)
        found = (run.summary["silhouette"], scores["accuracy"], scores["no early spirals"])
        rows.append([name, *(f"{x:.2f}" for x in found), *(f"{run.summary[x]:.2g}" for x in more)])
    return markdown_table([title, "Silhouette", "Accuracy", "No early spirals", *more], rows)


def readings_table(runs: list[Run], every_reading: Path) -> str:
    """Gives those that differ in one choice from the programs' own, and writes them all."""
    sizes: dict[Reading, list[list[int]]] = {reading: [] for reading in READINGS}
    for run in runs:
        tree = run.tree()
        for reading, found in sizes.items():
            found.append(tree.sizes(reading))
        if sorted(sizes[SHIPPED][-1]) != sorted(run.many[1]["size"]):
            raise SystemExit(f"{run.folder}: hcluster's classes are not those of {SHIPPED}")
    rows = {
        reading: [
            spread([len(x) for x in found], 0),
            spread([sum(size <= TINY for size in x) for x in found], 0),
        ]
        for reading, found in sizes.items()
    }
    titles = ["Classes", "Of one or two galaxies"]
    everything = [[*reading, *cells] for reading, cells in rows.items()]
    pd.DataFrame(everything, columns=[*Reading._fields, *titles]).to_csv(every_reading, index=False)
    near = [["Ours", *rows[SHIPPED]]]
    for reading, cells in rows.items():
        changes = [f"{x}: {y}" for x, y in reading._asdict().items() if y != getattr(SHIPPED, x)]
        near += [[*changes, *cells]] if len(changes) == 1 else []
    return markdown_table(["Reading", *titles], near)


def write_page(runs: Runs, sources: list[str], race_steps: int) -> str:
    folder = runs.folder
    results: Results = {
        (source, mix, recipe): [
            Run(x, f"{source}-{mix}") for x in runs.main(f"{source}-{mix}", recipe)
        ]
        for source in sources
        for mix in MIXES
        for recipe in ("paper", "types")
    }
    sample = f"{sources[-1]}-balanced"
    codebooks = {size: Run(runs.with_codebook(sample, size), sample) for size in CODEBOOKS}
    normalised = {"By the peak": codebooks[16]}
    normalised |= {x: Run(runs.normalised(sample, x), sample) for x in NORMALISATIONS}
    if not (folder / "race.json").exists():
        found = race([folder / f"{sources[-1]}-natural.h5"], runs.device, race_steps)
        (folder / "race.json").write_text(json.dumps(found))
    raced = json.loads((folder / "race.json").read_text())
    shown = results["simulated", "balanced", "paper"][0]
    draw_montage(shown, folder / "paper_montage.png")
    draw_classes(shown, folder / "paper_classes.png")
    draw_race(raced, folder / "paper_race.png")
    balanced = [run for source in sources for run in results[source, "balanced", "paper"]]
    parts = [
        "# Cheng et al. 2021, repeated",
        f"Means of {runs.seeds} seeds of {runs.steps} steps, with their range. docs/paper.md "
        "explains each table.",
        main_table(results, sources),
        "## What parts the two clusters",
        parting_table(results, sources),
        "## The uneven classes of the simulated balanced sample",
        "![Members of each class](paper_montage.png)",
        "![Their dominance and structure](paper_classes.png)",
        f"## Trials of {runs.trial_steps} steps and one seed, on {sample}",
        trial_table("Codebook", codebooks, "codes_used", "mse"),
        trial_table("Normalisation", normalised),
        "## Readings of the uneven method",
        "These are over the balanced runs. readings.csv has every combination.",
        readings_table(balanced, folder / "readings.csv"),
        f"## The race, on {sources[-1]}-natural",
        race_table(raced),
        "![Error against time](paper_race.png)",
    ]
    return "\n\n".join(parts) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", metavar="FOLDER")
    parser.add_argument("-o", "--output", type=Path, default=BIN.parent / "paper")
    parser.add_argument("--resume", action="store_true", help="keep the output's finished runs")
    parser.add_argument("--short", action="store_true", help="a few steps, to test the command")
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    output, sources = options.output, ["simulated"]
    output.mkdir(parents=True, exist_ok=True)
    if any(output.iterdir()) and not options.resume:
        parser.error(f"{output} is not empty; give --resume, or another --output")
    most, lengths = (96, (1, 12, 3)) if options.short else (3000, (3, 6000, 1500))
    if options.folder:
        sources.append("efigi")
        real = [options.folder / "efigi" / name for name in ("linear.h5", "labels.csv")]
        if not all(path.exists() for path in real):
            parser.error(f"FOLDER must hold {real[0]} and {real[1]}")
        if not (output / "efigi-natural.h5").exists():
            make_samples(output, "efigi", real[0], real[1], most)
    if not (output / "simulated-natural.h5").exists():
        make_simulated(output, most)
    page = write_page(Runs(output, options.device, *lengths), sources, 3 if options.short else 6000)
    (output / "results.md").write_text(page)
    print(f"{page}\nThis is {output / 'results.md'}.")


if __name__ == "__main__":
    main()
