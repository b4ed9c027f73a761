"""Times encoding and Ward's method, and search side by side with Faiss."""

import argparse
import gzip
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import TypeAlias

import faiss
import h5py
import numpy as np
from astropy.io import fits
from astropy.table import Table
from astropy.wcs import WCS
from drawn_codes import Codes, draw_codes, read_codes, write_codes
from programs import BIN, print_table, run, seconds_and_peak

sys.path.insert(0, str(BIN.parent / "python"))

import vqmorph

PARTS = ("encode", "share", "memory", "frames", "ward", "search")
Commands: TypeAlias = dict[str, tuple[Path, tuple[object, ...]]]
CPU = ("--device", "cpu")


def medians(rounds: int, commands: Commands) -> dict[str, float]:
    """Of each one's seconds. They take turns, so that a neighbour's load falls on all alike."""
    found = [
        [seconds_and_peak(program, *arguments)[0] for program, arguments in commands.values()]
        for _ in range(rounds)
    ]
    return dict(zip(commands, map(statistics.median, zip(*found, strict=True)), strict=True))


def one_hot(codes: Codes) -> Codes:
    """Sixteen bits for each position, of which one is set."""
    bits: Codes = (np.uint16(1) << codes.astype(np.uint16)).view(np.uint8)
    return bits


class Throughput:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.out = ("-o", folder / "codes.fits")

    def encode(self) -> None:
        given = ("encode", "builtin", self.options.stamps, *CPU, *self.out)
        found = medians(
            7,
            {
                " ".join(["builtin", *extra]): (BIN / "vqtrain", (*given, *extra))
                for extra in ((), ("--no-measure",), ("--rotated",))
            },
        )
        count = len(Table.read(self.out[1]))
        print_table(
            ["encode", "seconds", "galaxies a minute"],
            [[name, f"{s:.2f}", f"{60 * count / s:.2g}"] for name, s in found.items()],
        )

    def share(self) -> None:
        said = subprocess.check_output(
            [BIN / "encode_share", self.out[1], self.options.stamps], text=True
        )
        shares = {name: float(share) for name, share in map(str.split, said.splitlines())}
        shares["all three"] = sum(shares.values())
        print_table(list(shares), [[f"{share:.1%}" for share in shares.values()]])

    def memory(self) -> None:
        rows = []
        with h5py.File(self.options.stamps) as file:
            images = file["images"][:]
        for copies in (3, 30):
            many = self.folder / "many.h5"
            with h5py.File(many, "w") as file:
                stack = file.create_dataset(
                    "images", (copies * len(images), *images.shape[1:]), images.dtype
                )
                for first in range(0, len(stack), len(images)):
                    stack[first : first + len(images)] = images
            encoding = seconds_and_peak(BIN / "vqtrain", "encode", "builtin", many, *CPU, *self.out)
            training = seconds_and_peak(BIN / "vqtrain", many, *CPU, "-o", self.folder / "run")
            rows.append([copies * len(images), *(f"{x:.0f}" for x in (*encoding, *training))])
        print_table(["galaxies", "encode: s", "peak MiB", "train and encode: s", "peak MiB"], rows)

    def frames(self) -> None:
        """Twenty frames in gzip, with 150 galaxies on each."""
        random, folder = np.random.default_rng(0), self.folder / "frames"
        rows: list[tuple[float, float]] = []
        folder.mkdir()
        for number in range(20):
            wcs = WCS()
            wcs.wcs.ctype, wcs.wcs.crval, wcs.wcs.cdelt = (
                ["RA---TAN", "DEC--TAN"],
                [number, 0],
                [-1e-4, 1e-4],
            )
            pixels = random.normal(100, 3, (1500, 1500)).astype(np.float32)
            places = random.integers(130, 1370, (2, 150))
            pixels[places[1], places[0]] += 500
            with gzip.open(folder / f"{number}.fits.gz", "wb", 1) as file:
                fits.PrimaryHDU(pixels, wcs.to_header()).writeto(file)
            rows += zip(*wcs.pixel_to_world_values(*places), strict=True)
        table = Table(rows=rows, names=("ra", "dec"))
        table["id"] = np.arange(len(table))
        commands: Commands = {}
        for name, order in (("sorted", table["id"]), ("shuffled", random.permutation(len(table)))):
            table[order].write(catalogue := self.folder / f"{name}.csv")
            commands[name] = (
                BIN / "vqtrain",
                (
                    "prepare",
                    folder,
                    "--catalogue",
                    catalogue,
                    "--recipe",
                    "paper",
                    "-o",
                    self.folder / "cut.h5",
                ),
            )
        found = medians(3, commands)
        print_table([f"{name}: s" for name in found], [[f"{s:.2f}" for s in found.values()]])

    def ward(self) -> None:
        count, rows = self.options.galaxies, []
        default = self.options.default_codes
        if default is None:
            run("vqtrain", "simulate", "-n", count, "-o", mocks := self.folder / "mocks.h5")
            run(
                "vqtrain",
                "encode",
                "builtin",
                mocks,
                "--no-measure",
                "-o",
                default := self.folder / "mocks.fits",
            )
        sets = {
            "swapped": draw_codes(read_codes(self.options.codes), count, 0.5),
            "the default recipe's": read_codes(default)[:count],
        }
        for name, codes in sets.items():
            given = (
                write_codes(codes, self.folder / "ward.fits"),
                "--method",
                "ward",
                "--clusters",
                27,
                "--no-report",
                *CPU,
            )
            command = (BIN / "hcluster", (*given, "-o", self.folder / "ward"))
            rows.append([name, len(codes), f"{medians(3, {name: command})[name]:.1f}"])
        print_table(["codes", "galaxies", "seconds"], rows)

    def search(self) -> None:
        codes, rows = draw_codes(read_codes(self.options.codes), 10_000_000, 0.5), []

        ours, theirs = vqmorph.HammingIndex(codes), faiss.IndexBinaryFlat(1024)
        theirs.add(one_hot(codes))
        for count in (1, 100):
            queries, times = codes[:count], []
            for _ in range(5):
                start = time.perf_counter()
                mismatches = ours.search(queries, 100)[0]
                middle = time.perf_counter()
                bits = theirs.search(one_hot(queries), 100)[0]
                times.append((middle - start, time.perf_counter() - middle))
                time.sleep(0.3)  # Its threads spin for a while.
            mine, other = np.median(times, 0)
            rows.append(
                [
                    count,
                    f"{1e3 * mine:.3g}",
                    f"{1e3 * other:.4g}",
                    f"{other / mine:.1f}",
                    np.array_equal(2 * mismatches, bits),
                ]
            )
        print_table(
            ["queries", "ours ms", f"Faiss {faiss.__version__} ms", "times", "same distances"], rows
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stamps", type=Path, metavar="STAMPS.h5")
    parser.add_argument("codes", type=Path, help="real galaxies' codes, to draw more from")
    parser.add_argument("--galaxies", type=int, default=200_000, help="for Ward's method")
    parser.add_argument("--default-codes", type=Path, help="for it too; by default, of simulations")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        throughput = Throughput(options, Path(folder))
        for part in options.only:
            getattr(throughput, part)()


if __name__ == "__main__":
    main()
