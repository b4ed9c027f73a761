"""Scores the default recipe's types, codes and classes against people's labels.

FOLDER holds the sets that docs/benchmarks.md lists, each with a truth.csv beside it.
"""

import argparse
import itertools
import tempfile
import time
import warnings
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import far_types
import h5py
import numpy as np
from astropy.io import fits
from astropy.table import Table
from class_scores import Integers, Labels
from programs import print_table, run, summary_of
from sklearn.metrics import adjusted_rand_score
from spoiled import Images, impostors, noise_of, spoil
from type_scores import FEATURES, score_types

SETS = ("efigi/jpeg", "decals/jpeg", "gz2/stamps.h5")
OTHERS = ("gz2_more/stamps", "goods/stamps", "jwst/stamps", "sdss_spirals/stamps")
SHOWN = (
    *(f"p_{feature}" for feature in FEATURES),
    "knn_type", "classes_type", "knn_bar", "classes_bar", "knn_ttype", "bulge", "stars",
)  # fmt: skip
UNTRUSTED = 32
CUTOUT_SIDE = 140


def read(path: Path) -> Table:
    return Table.read(path, hdu=1, character_as_bytes=False, memmap=False)


def flagged(codes: Table) -> float:
    return float(np.mean(codes["flags"] & UNTRUSTED > 0))


def mean_of(values: Iterable[float]) -> str:
    found = list(values)
    return f"{np.mean(found):.3f}" if found else ""


class Bench:
    def __init__(self, galaxies: Path, work: Path, seeds: int) -> None:
        self.galaxies, self.work, self.seeds = galaxies, work, range(seeds)
        self.random = np.random.default_rng(0)
        self.runs: dict[tuple[object, ...], Path] = {}
        self.seconds: dict[Path, float] = {}

    def new(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(dir=self.work)) / name

    def stack(self, images: Images, ids: Sequence[str] = ()) -> Path:
        path = self.new("images.h5")
        with h5py.File(path, "w") as file:
            file["images"] = images.astype("f4")
            file["id"] = list(ids) or np.arange(len(images))
        return path

    def train(self, source: str | Path, seed: int, *options: str) -> Path:
        """Gives the codes' file. A run is made once."""
        key = (source, seed, *options)
        if key not in self.runs:
            codes = self.runs[key] = self.new("codes.fits")
            start = time.perf_counter()
            run("vqtrain", self.galaxies / source, "-o", codes.parent, "--seed", seed, *options)
            self.seconds[codes] = time.perf_counter() - start
        return self.runs[key]

    def encode(self, model: str | Path, source: str | Path) -> Path:
        codes = self.new("codes.fits")
        run("vqtrain", "encode", model, self.galaxies / source, "-o", codes, "--no-measure")
        return codes

    def cluster(self, codes: Path, count: int = 0) -> Path:
        folder = self.new("classes")
        run("hcluster", codes, "-o", folder, "--no-report", *(("--clusters", count) * (count > 0)))
        return folder

    def classes(self, codes: Path, count: int = 0) -> Integers:
        return np.array(read(self.cluster(codes, count) / "clusters.fits")["cluster"], np.int64)

    def truth(self, name: str) -> Path:
        return (self.galaxies / name).parent / "truth.csv"

    def two_classes(self, name: str, codes: Path) -> float:
        found = read(self.cluster(codes, 2) / "clusters.fits")
        labels = Labels(self.truth(name), [str(x) for x in found["id"]])
        return labels.early_late(np.array(found["cluster"], np.int64))[0]

    def scores(self, name: str, codes: Path) -> dict[str, float]:
        return score_types(read(codes), self.classes(codes, 27), self.truth(name))

    def column(self, name: str, runs: Sequence[Path]) -> dict[str, str]:
        scores = [self.scores(name, codes) for codes in runs]
        two = [self.two_classes(name, x) for x in runs if "p_late" in scores[0]]
        return {
            "Two classes, by `p_late`": mean_of(two),
            **{f"`{key}`": mean_of(x[key] for x in scores if key in x) for key in SHOWN},
            "Flag 32": mean_of(flagged(read(codes)) for codes in runs),
        }

    def repeats(self, runs: Sequence[Path]) -> dict[str, str]:
        cells = {}
        for count in (2, 27):
            pairs = itertools.combinations([self.classes(codes, count) for codes in runs], 2)
            cells[f"ARI between seeds, {count} classes"] = mean_of(
                adjusted_rand_score(a, b) for a, b in pairs
            )
            summaries = (
                summary_of("hcluster", self.new("out"), codes, "--clusters", count, "--no-report")
                for codes in runs
            )
            cells[f"Kept when rotated, {count} classes"] = mean_of(
                x["kept_when_rotated"] for x in summaries
            )
        cells["Classes, if not given"] = ", ".join(str(self.classes(x).max()) for x in runs)
        cells["Seconds for a run"] = f"{np.mean([self.seconds[x] for x in runs]):.0f}"
        return cells

    def types(self) -> None:
        trained = []
        for name in SETS:
            runs = [self.train(name, seed) for seed in self.seeds]
            trained.append(self.column(name, runs) | self.repeats(runs))
        print_columns("Trained", SETS, trained)
        coloured = [self.train(SETS[0], seed, "--band", "red,green,blue") for seed in self.seeds]
        print_columns("With colour", SETS[:1], [self.column(SETS[0], coloured)])

    def builtin(self) -> None:
        names = SETS + OTHERS
        encoded = [self.encode("builtin", name) for name in names]
        columns = [self.column(name, [codes]) for name, codes in zip(names, encoded, strict=True)]
        print_columns("`builtin`", names, columns)
        columns = []
        for name, codes in zip(names[:4], encoded, strict=False):
            header, *lines = self.truth(name).read_text().splitlines(keepends=True)
            half = self.new("truth.csv")
            odd = (line for line in lines if zlib.crc32(line.split(",")[0].encode()) % 2)
            half.write_text("".join([header, *odd]))
            # A set's truth is looked for beside it.
            columns.append(self.column(str(half), [codes]))
        print_columns("`builtin`, on the odd halves", names[:4], columns)

    def distance(self) -> None:
        far_types.distance(self.galaxies)

    def drawn(self) -> None:
        far_types.drawn()

    def cutouts(self) -> Images:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            found = map(fits.getdata, sorted((self.galaxies / "sdss_fits/stamps").glob("*.fits")))
            side = CUTOUT_SIDE
            return np.array([x[:side, :side] for x in found if min(x.shape) >= side], float)

    def trust(self) -> None:
        """A trained model has the same probabilities and flags as `builtin`."""
        images = self.cutouts()
        clean = read(self.encode("builtin", self.stack(images)))
        rows = [[f"{len(images)} clean galaxies", f"{flagged(clean):.1%}", ""]]
        for name, copies in spoil(images, self.random):
            codes = read(self.encode("builtin", self.stack(copies)))
            crossed = (codes["p_late"] > 0.5) != (clean["p_late"] > 0.5)
            sure = (abs(codes["p_late"] - 0.5) > 0.4) & (codes["flags"] & UNTRUSTED == 0)
            rows.append([name, f"{flagged(codes):.1%}", f"{np.mean(crossed & sure):.1%}"])
        for name, fakes in impostors(200, CUTOUT_SIDE, self.random):
            rows.append(
                [name, f"{flagged(read(self.encode('builtin', self.stack(fakes)))):.1%}", ""]
            )
        print_table(["Images", "Flag 32", "Misled"], rows)

    def noise(self) -> None:
        shape = (300, CUTOUT_SIDE, CUTOUT_SIDE)
        sets = {"Pure noise": [self.random.standard_normal(shape)]}
        for times in (1, 3):
            sets[f"One galaxy, with {times} times its noise added"] = [
                image + times * noise_of(image[None]) * self.random.standard_normal(shape)
                for image in self.cutouts()[times::8]
            ]
        rows = []
        for name, stacks in sets.items():
            counts = [self.classes(self.encode("builtin", self.stack(x))).max() for x in stacks]
            rows.append([name, len(counts), counts.count(1), max(counts)])
        print_table(["300 images", "Trials", "Those with one class", "Most classes"], rows)


def print_columns(corner: str, titles: Sequence[str], columns: Sequence[dict[str, str]]) -> None:
    rows = [[key, *(column[key] for column in columns)] for key in columns[0]]
    print_table([corner, *titles], [row for row in rows if any(row[1:])])


def main() -> None:
    parts = ("builtin", "types", "distance", "drawn", "trust", "noise")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(options.folder, Path(work), options.seeds)
        for part in options.only:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
