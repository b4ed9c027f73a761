"""Scores `label`, `similar` and `anomaly` against people's types, and times a million galaxies.

The scores are means over random draws, and come from the commands with their default options.
"""

import argparse
import csv
import io
import json
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from astropy.io import fits
from astropy.table import Table
from numpy.typing import NDArray
from programs import BIN, print_table, run
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from sklearn.metrics import roc_auc_score

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "browser"))
import page  # type: ignore[import-not-found]

Array: TypeAlias = NDArray[Any]
PARTS = ("labels", "suggestions", "estimate", "search", "anomaly", "million")
BANDS = (0, 0.5, 0.7, 0.9, 1.01)


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.images = options.galaxies / "jpeg"
        run("vqtrain", self.images, "-o", folder / "run")
        with (options.galaxies / "truth.csv").open() as file:
            truth = {row["id"]: row["type"] for row in csv.DictReader(file)}
        everyone = Table.read(folder / "run" / "codes.fits", hdu=1, character_as_bytes=False)
        self.table = everyone[np.isin(everyone["id"], list(truth))]
        self.ids = np.array(self.table["id"])
        self.types = np.array([truth[name] for name in self.ids])
        self.codes = self.save(self.table, "labelled.fits")
        self.random = np.random.default_rng(0)

    def save(self, table: Table, name: str) -> Path:
        fits.table_to_hdu(table).writeto(self.folder / name, overwrite=True)
        return self.folder / name

    def write_labels(self, ids: Array, types: Array) -> Path:
        Table({"id": ids, "type": types}).write(self.folder / "mine.csv", overwrite=True)
        return self.folder / "mine.csv"

    def spread(self, rows: Array, codes: Path | None = None) -> tuple[Table, dict[str, Any]]:
        labels, output = (
            self.write_labels(self.ids[rows], self.types[rows]),
            self.folder / "spread.csv",
        )
        run("hcluster", "label", codes or self.codes, "--labels", labels, "-o", output, "--force")
        return Table.read(output), json.loads(Path(f"{output}.json").read_text())

    def labels(self) -> None:
        rows = []
        for count in ("one of each type", 30, 100, 300):
            right, claimed, promised = [], [], []
            for _ in range(self.options.draws):
                order = self.random.permutation(len(self.ids))
                firsts = np.unique(self.types[order], return_index=True)[1]
                found, record = self.spread(
                    order[:count] if isinstance(count, int) else order[firsts]
                )
                others = np.array(found["given"]) == 0
                right.append((found["label"] == self.types)[others])
                claimed.append(found["probability"][others])
                promised.append(record["accuracy"])
            hits, chances = np.concatenate(right), np.concatenate(claimed)
            bands = [(chances >= low) & (chances < high) for low, high in pairwise(BANDS)]
            rows.append(
                [
                    count,
                    f"{hits.mean():.3f}",
                    f"{np.mean(promised):.3f}",
                    f"{chances.mean():.3f}",
                    *(f"{chances[x].mean():.2f}, {hits[x].mean():.2f}" for x in bands),
                ]
            )
        print_table(
            [
                "labels",
                "accuracy",
                "cross-validated",
                "mean probability",
                *(f"claimed and right, from {x}" for x in BANDS[:-1]),
            ],
            rows,
        )

    def suggestions(self) -> None:
        """Both ways label from one pool, and are scored on galaxies that neither could choose."""
        scores: dict[str, list[list[float]]] = {"suggested": [], "random": []}
        for _ in range(self.options.draws):
            pool, test = np.split(self.random.permutation(len(self.ids)), [7 * len(self.ids) // 10])
            pooled = self.save(self.table[pool], "pool.fits")
            for way, curves in scores.items():
                chosen, curve = pool[:20], []
                while len(chosen) < 100:
                    if way == "random":
                        chosen = pool[: len(chosen) + 20]
                    else:
                        asked = np.isin(self.ids, self.spread(chosen, pooled)[1]["suggested"])
                        chosen = np.append(chosen, np.flatnonzero(asked))
                    curve.append(
                        float(np.mean((self.spread(chosen)[0]["label"] == self.types)[test]))
                    )
                curves.append(curve)
        gains = np.subtract(*scores.values())
        errors = gains.std(axis=0, ddof=1) / np.sqrt(len(gains))
        print_table(
            ["after 20 at random", "40 labels", "60", "80", "100"],
            [
                [way, *(f"{x:.3f}" for x in np.mean(curves, axis=0))]
                for way, curves in scores.items()
            ]
            + [
                [
                    "gain",
                    *(
                        f"{x:.3f} ± {error:.3f}"
                        for x, error in zip(gains.mean(axis=0), errors, strict=True)
                    ),
                ]
            ],
        )

    def estimate(self) -> None:
        """Of the accuracy, after 300 suggested labels. That needs a larger sample."""
        if not (stamps := self.options.larger):
            return
        run("vqtrain", "encode", "builtin", stamps, "-o", self.folder / "larger.fits")
        with stamps.with_name("truth.csv").open() as file:
            truth = {row["id"]: row["type"] for row in csv.DictReader(file) if row["type"]}
        table = Table.read(self.folder / "larger.fits", hdu=1, character_as_bytes=False)
        table = table[np.isin(table["id"].astype(str), list(truth))]
        types, rows = np.array([truth[str(x)] for x in table["id"]]), []
        for draw in range(self.options.draws):
            # The ids decide which galaxies are drawn at random.
            table["id"] = ids = np.array([f"{draw}-{row}" for row in range(len(table))])
            codes, chosen = (
                self.save(table, "renamed.fits"),
                self.random.choice(len(ids), 20, False),
            )
            while True:
                output = ["-o", self.folder / "spread.csv", "--force", "--suggest", 40]
                labels = self.write_labels(ids[chosen], types[chosen])
                run("hcluster", "label", codes, "--labels", labels, *output)
                record = json.loads((self.folder / "spread.csv.json").read_text())
                if len(chosen) >= 300:
                    break
                chosen = np.append(chosen, np.flatnonzero(np.isin(ids, record["suggested"])))
            hits = np.delete(
                Table.read(self.folder / "spread.csv")["label"] == types, chosen
            ).mean()
            _, accuracy, low, high = record["sample"].values()
            rows.append([hits, record["accuracy"], accuracy, high - low, low <= hits <= high])
        print_table(
            ["the rest", "all labels, held out", "those drawn", "interval's width", "it holds"],
            [[f"{x:.3f}" for x in np.mean(rows, axis=0)]],
        )

    def found(self, *arguments: str) -> Array:
        printed = subprocess.check_output(
            [BIN / "hcluster", "similar", self.codes, *arguments, "--quiet"], text=True
        )
        place = {name: row for row, name in enumerate(self.ids)}
        return np.array([place[row["id"]] for row in csv.DictReader(io.StringIO(printed))])

    def search(self) -> None:
        rows = []
        for wanted in ("merging", "barred spiral"):
            precisions = []
            for _ in range(3 * self.options.draws):
                examples = self.random.choice(self.ids[self.types == wanted], 3, replace=False)
                first = self.found(*examples, "-n", "40")
                wrong = first[self.types[first] != wanted][:3]
                again = (
                    self.found(*examples, "-n", "20", "--unlike", *self.ids[wrong])
                    if len(wrong)
                    else first
                )
                searches = (
                    self.found(examples[0], "-n", "20"),
                    self.found(examples[0], "-n", "20", "--by", "shape"),
                    first,
                    first[~np.isin(first, wrong)],
                    again,
                )
                precisions.append([np.mean(self.types[found[:20]] == wanted) for found in searches])
            rows.append([wanted, *(f"{x:.2f}" for x in np.mean(precisions, axis=0))])
        print_table(
            [
                "precision in the first 20",
                "one example",
                "one, by shape",
                "three",
                "three, less 3 wrong ones",
                "three, and those as unlike",
            ],
            rows,
        )

    def anomaly(self) -> None:
        means = []
        for name in ("merging", "disturbed", "edge-on"):
            odd = np.char.startswith(self.types, name)
            scores = []
            for _ in range(self.options.draws):
                kept: Array = np.append(
                    self.random.choice(np.flatnonzero(odd), 6, replace=False), np.flatnonzero(~odd)
                )
                out = self.folder / "thinned"
                run(
                    "hcluster",
                    self.save(self.table[kept], "thinned.fits"),
                    "-o",
                    out,
                    "--force",
                    "--no-report",
                )
                scores.append(
                    roc_auc_score(odd[kept], Table.read(out / "clusters.fits")["anomaly"])
                )
            means.append(np.mean(scores))
        print_table(
            ["mergers", "disturbed", "edge-on", "mean AUC"],
            [[f"{x:.3f}" for x in (*means, np.mean(means))]],
        )

    def million(self) -> None:
        """The real galaxies come first, with pictures. The rest are copies with changed codes."""
        count, known = self.options.size, len(self.ids)
        table = self.table[np.arange(count) % known]
        table["id"] = [*self.ids, *(f"copy{row}" for row in range(known, count))]
        swapped = self.random.random(table["code"].shape, np.float32) < 0.1
        table["code"][swapped] = self.random.integers(16, size=swapped.sum())
        codes, out = self.save(table, "many.fits"), self.folder / "many"
        labels = self.write_labels(self.ids[:100], self.types[:100])
        rows = [
            self.timed("classes", codes, "-o", out, "--no-report"),
            self.timed("assign", "assign", out, codes, "-o", self.folder / "assigned.fits"),
            self.timed("label", "label", codes, "--labels", labels, "-o", self.folder / "all.fits"),
            self.timed("similar, one example", "similar", codes, self.ids[0]),
            self.timed("similar, three", "similar", codes, *self.ids[:3]),
        ]
        (out / "labels.csv").write_text(labels.read_text().replace("type", "label", 1))
        print_table([f"{count} galaxies", "seconds", "peak MiB"], rows + self.explore(out))

    def timed(self, name: str, *arguments: object) -> list[str]:
        report = self.folder / "time.txt"
        command = ["time", "-f", "%e %M", "-o", report, BIN / "hcluster", *arguments, "--quiet"]
        subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
        seconds, memory = map(float, report.read_text().split())
        return [name, f"{seconds:.1f}", f"{memory / 1024:.0f}"]

    def explore(self, out: Path) -> list[list[str]]:
        command = list(
            map(str, [BIN / "hcluster", "explore", out, "--images", self.images, "--quiet"])
        )
        with page.start() as browser:
            start = time.perf_counter()
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
                try:
                    browser.get(server.stdout.readline() if server.stdout else "")
                    WebDriverWait(browser, 120, 0.05).until(
                        lambda _: browser.find_elements(By.CSS_SELECTOR, ".ready")
                    )
                    seconds = {"the page is usable": time.perf_counter() - start}
                    for name, question, request in (
                        ("its strangest", "strangest", {}),
                        ("its search", "similar", {"rows": [0, 1, 2], "unlike": [3]}),
                        ("its close-up", "close_up", {"rows": [7]}),
                        ("a column", "column", {"source": "codes", "name": "type"}),
                        ("its ranking by a label", "learn", {"rank": self.types[0]}),
                        ("its saving of a label", "label", {"rows": [200], "label": self.types[0]}),
                    ):
                        seconds[name] = browser.execute_async_script(
                            "const [question, body, done] = arguments, start = performance.now();"
                            "request(question, body).then((answer) => answer.blob())"
                            ".then(() => done((performance.now() - start) / 1000))",
                            question,
                            request,
                        )
                    seconds["its colouring and filtering"] = browser.execute_script(
                        "const start = performance.now();"
                        "columns.get(CLASSES).without.add('1'); paint();"
                        "return (performance.now() - start) / 1000"
                    )
                    peak = (
                        Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0]
                    )
                finally:
                    server.kill()
        return [[name, f"{x:.2g}", f"{int(peak) / 1024:.0f}"] for name, x in seconds.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("galaxies", type=Path, help="a folder with jpeg/ and truth.csv")
    parser.add_argument("--larger", type=Path, help="thousands of stamps, beside their truth.csv")
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, Path(folder))
        for part in options.only:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
