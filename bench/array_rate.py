"""Times the Python package's encoding of an array against the command's of the same stamps."""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import h5py
from programs import BIN, print_table, run

sys.path.insert(0, str(BIN.parent / "python"))

import vqmorph


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stamps", type=Path, metavar="STAMPS.h5")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with h5py.File(options.stamps) as file:
        images = file["images"][:]
    with tempfile.TemporaryDirectory() as folder:
        command = ("encode", "builtin", options.stamps, "-o", Path(folder, "codes.fits"), "--force")
        ways: dict[str, Callable[[], object]] = {
            "The command": lambda: run("vqtrain", *command),
            "Python": lambda: vqmorph.load().encode(images, quiet=True),
        }
        rounds = [[seconds(way) for way in ways.values()] for _ in range(options.rounds)]
    rates = (60 * len(images) / statistics.median(times) for times in zip(*rounds, strict=True))
    print_table(list(ways), [[f"{rate:.0f} a minute" for rate in rates]])


if __name__ == "__main__":
    main()
