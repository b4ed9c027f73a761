"""Times hcluster beside SciPy and at scale, and measures assign as its input grows.

The codes are drawn from real ones, with a share of each row's positions taken from other rows.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import fastcluster
import h5py
import numpy as np
from astropy.io import fits
from astropy.table import Table
from drawn_codes import Codes, draw_codes, read_codes, write_codes
from numpy.typing import NDArray
from programs import BIN, print_table, run, seconds_and_peak
from scipy.spatial.distance import pdist

PARTS = ("peer", "scale", "assign", "report")


class Survey:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.real = read_codes(options.codes)

    def draw(self, count: int) -> tuple[Codes, Path]:
        codes = draw_codes(self.real, count, self.options.swap)
        return codes, write_codes(codes, self.folder / f"{count}.fits")

    def measure(self, program: str, *arguments: object, output: str) -> tuple[float, float]:
        return seconds_and_peak(BIN / program, *arguments, "-o", self.folder / output)

    def tree(self, codes: Path, method: str = "ward") -> tuple[float, float]:
        device = self.options.device
        options = ("--method", method, "--clusters", 27, "--device", device)
        return self.measure("hcluster", codes, *options, output="tree")

    def peer(self) -> None:
        codes, path = self.draw(20_000)
        ours = statistics.median(self.tree(path)[0] for _ in range(5))
        # SciPy has a loop for each of several types, and they differ in speed.
        seconds = {}
        for kind in (np.uint8, np.float32, np.float64):
            start = time.perf_counter()
            pdist(codes[:2000].astype(kind), "hamming")
            seconds[kind] = time.perf_counter() - start
        fastest = codes.astype(min(seconds, key=lambda kind: seconds[kind]))
        start = time.perf_counter()
        distances = pdist(fastest, "hamming")
        middle = time.perf_counter()
        fastcluster.linkage(distances, "ward", preserve_input=False)
        end = time.perf_counter()
        print_table(
            ["galaxies", "hcluster s", "pdist s", "fastcluster s", "times ours"],
            [
                [
                    len(codes),
                    *(f"{x:.3g}" for x in (ours, middle - start, end - middle)),
                    f"{(end - start) / ours:.0f}",
                ]
            ],
        )

    def scale(self) -> None:
        rows = []
        for n in self.options.sizes:
            codes = self.draw(n)[1]
            for method in self.options.methods:
                seconds, memory = self.tree(codes, method)
                rows.append([n, method, f"{seconds:.3g}", f"{memory:.0f}"])
        print_table(["galaxies", "method", "seconds", "peak MiB"], rows)

    def assign(self) -> None:
        self.tree(self.draw(20_000)[1], "divisive")
        found = {
            n: self.measure(
                "hcluster", "assign", self.folder / "tree", self.draw(n)[1], output="a.fits"
            )
            for n in (100_000, 1_000_000, 10_000_000)
        }
        print_table(
            ["assigned", "galaxies a minute", "peak MiB"],
            [[n, f"{60 * n / seconds:.3g}", f"{peak:.0f}"] for n, (seconds, peak) in found.items()],
        )

    def report(self) -> None:
        """With all that a report can have: images, a model, measurements and labels."""
        few, trained, count = self.folder / "few.h5", self.folder / "few", self.options.sizes[-1]
        run("vqtrain", "simulate", "-n", 2000, "-o", few)
        run("vqtrain", few, "-o", trained, "--steps", 200)
        rows: NDArray[np.int64] = np.arange(count) % 2000
        with h5py.File(self.folder / "many.h5", "w") as file, h5py.File(few) as source:
            file["id"] = np.arange(count)
            stamps = source["images"][:].clip(0, 65535).astype(np.uint16)
            images = file.create_dataset("images", (count, 64, 64), np.uint16)
            for first in range(0, count, 2000):
                images[first : first + 2000] = stamps[: count - first]
        codes, labels = (
            Table.read(trained / "codes.fits")[rows],
            Table.read(few.with_suffix(".csv")),
        )
        labels = labels[rows]
        codes["id"] = labels["id"] = np.arange(count)
        random = np.random.default_rng(0)
        swapped = random.random(codes["code"].shape) < self.options.swap
        codes["code"][swapped] = random.integers(16, size=swapped.sum())
        fits.table_to_hdu(codes).writeto(trained / "many.fits")
        labels.write(self.folder / "labels.csv")
        given = ("--labels", self.folder / "labels.csv", "--images", self.folder / "many.h5")
        results = []
        for clusters in (27, 1000):
            command = ("hcluster", trained / "many.fits", "--clusters", clusters)
            bare = self.measure(*command, "--no-report", output="out")
            full = self.measure(*command, *given, output="out")
            size = (self.folder / "out" / "report.html").stat().st_size / 1e6
            results.append([count, clusters, *(f"{x:.1f}" for x in (bare[0], full[0], size))])
        print_table(["galaxies", "classes", "s, classes alone", "s, with report", "MB"], results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("codes", type=Path, help="real galaxies' codes, as for hcluster")
    parser.add_argument("--swap", type=float, default=0.1, help="that share")
    parser.add_argument("--sizes", type=int, nargs="+", default=(10_000, 100_000, 1_000_000))
    parser.add_argument("--methods", nargs="+", default=("divisive", "ward"))
    parser.add_argument("--device", default="auto")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        survey = Survey(options, Path(folder))
        for part in options.only:
            getattr(survey, part)()


if __name__ == "__main__":
    main()
