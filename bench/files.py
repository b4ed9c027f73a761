"""Checks our readers and writers against astropy and h5py, and times folders of many files."""

import argparse
import json
import tempfile
import time
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from astropy import units
from astropy.io import fits
from astropy.nddata import Cutout2D
from astropy.table import Table
from astropy.wcs import WCS
from programs import print_table, run

TABLES = {
    "a.csv": "ascii.csv",
    "a.tsv": "ascii.tab",
    "a.ecsv": "ascii.ecsv",
    "a.fits": "fits",
    "basic.dat": "ascii.basic",
    "commented.dat": "ascii.commented_header",
    "fixed.dat": "ascii.fixed_width",
    "ruled.dat": "ascii.fixed_width_two_line",
}
TANGENT = {"CTYPE1": "RA---TAN", "CTYPE2": "DEC--TAN", "CRVAL1": 0.01, "CRVAL2": -40.0}
TURNED = {"CD1_1": -8e-5, "CD1_2": 6e-5, "CD2_1": 6e-5, "CD2_2": 8e-5, "CRPIX1": 500, "CRPIX2": 400}
SYSTEMS: dict[str, dict[str, Any]] = {
    "across RA 0": {},
    "round the pole": {"CRVAL2": 89.99},
    "SIP": {"CTYPE1": "RA---TAN-SIP", "CTYPE2": "DEC--TAN-SIP", "A_ORDER": 2, "B_ORDER": 2}
    | {"A_2_0": 3e-5, "B_1_1": -2e-5},
    "TPV": {"CTYPE1": "RA---TPV", "CTYPE2": "DEC--TPV", "PV1_1": 1, "PV2_1": 1, "PV1_4": 0.3},
}


def require(holds: object, what: str) -> None:
    if not holds:
        raise SystemExit(f"failed: {what}")


def prepared(folder: Path, *arguments: object) -> tuple[Any, list[str]]:
    run("vqtrain", "prepare", *arguments, "--recipe", "paper", "-o", folder / "ready.h5", "--force")
    with h5py.File(folder / "ready.h5") as file:
        return file["images"][:], list(file["id"].asstr()[:])


def check_cutouts(folder: Path) -> None:
    """Ours, by each kind of table, must be those of Cutout2D."""
    random = np.random.default_rng(0)
    pixels = random.normal(100, 5, (800, 1000)).astype(np.float32)
    ids = np.uint64(2**64 - 1) - np.arange(200, dtype=np.uint64)
    for name, cards in SYSTEMS.items():
        header = fits.Header(TANGENT | TURNED | cards)
        fits.writeto(folder / "frame.fits", pixels, header, overwrite=True)
        wcs = WCS(header)
        sky = wcs.pixel_to_world(*random.uniform(0, (999, 799), (len(ids), 2)).T)
        with h5py.File(folder / "astropy.h5", "w") as file:
            file["id"] = ids
            file["images"] = [
                Cutout2D(pixels, point, 64, wcs, mode="partial").data for point in sky
            ]
        expected, names = prepared(folder, folder / "astropy.h5")
        table = Table({"objID": ids, "RA": sky.ra.deg * units.deg, "Dec": sky.dec.deg * units.deg})
        for path, form in TABLES.items():
            table.write(folder / path, format=form, overwrite=True)
            options = ("--catalogue", folder / path, "--box", 64)
            found, found_names = prepared(folder, folder / "frame.fits", *options)
            require(found_names == names and np.array_equal(found, expected), f"{name}, {form}")
    print(f"{len(SYSTEMS)} systems x {len(TABLES)} tables x {len(ids)} cutouts equal astropy's")


def check_outputs(folder: Path) -> None:
    stamps, trained, out = folder / "sim.h5", folder / "run", folder / "out"
    run("vqtrain", "simulate", "-n", 64, "-o", stamps)
    (folder / "empty.fits").touch()
    run("vqtrain", stamps, folder / "empty.fits", "-o", trained, "--steps", 10)
    run("vqtrain", "prepare", stamps, "-o", folder / "ready.h5")
    for method in ("divisive", "ward", "uneven"):
        options = ("--method", method, "--labels", folder / "sim.csv")
        run("hcluster", trained / "codes.fits", *options, "-o", out / method)
    for name in ("more.fits", "more.csv"):
        run("hcluster", "assign", out / "ward", trained / "codes.fits", "-o", folder / name)
    read = [path for path in folder.rglob("*.*") if path.stat().st_size and read_whole(path)]
    # What a user does to take a subset must leave a file that we accept.
    Table.read(trained / "codes.fits")[::2].write(folder / "half.fits")
    run("hcluster", folder / "half.fits", "-o", folder / "half")
    print(f"astropy, h5py and json read all {len(read)} outputs")


def read_whole(path: Path) -> bool:
    if path.suffix == ".fits":
        with fits.open(path) as hdus:
            hdus.verify("exception")
            require(all(hdu.verify_checksum() == 1 for hdu in hdus), f"checksums of {path}")
            json.loads(hdus[1].header["OPTIONS"])
    if path.suffix in (".fits", ".csv"):
        require(len(Table.read(path)), f"rows in {path}")
    elif path.suffix == ".h5":
        with h5py.File(path) as file:
            require(file.attrs["creator"].startswith(b"vqmorph"), f"creator of {path}")
            names: list[str] = []
            file.visit(names.append)
            arrays = [file[name][()] for name in names if isinstance(file[name], h5py.Dataset)]
            require(arrays, f"datasets in {path}")
    elif path.suffix == ".json":
        require("model_checksum" in json.loads(path.read_text()), f"record in {path}")
    else:
        return False
    return True


def time_folders(folder: Path, sizes: list[int]) -> None:
    (folder / "many").mkdir()
    fits.writeto(folder / "one.fits", np.random.default_rng(0).normal(size=(32, 32)).astype("f4"))
    one, rows = (folder / "one.fits").read_bytes(), []
    for first, count in zip([0, *sizes], sizes, strict=False):
        for i in range(first, count):
            (folder / "many" / f"{i}.fits").write_bytes(one)
        options = ("--recipe", "paper", "-o", folder / "many.h5", "--force")
        start = time.perf_counter()
        run("vqtrain", "prepare", folder / "many", *options)
        seconds = time.perf_counter() - start
        rows.append([count, f"{seconds:.2f}", f"{1e6 * seconds / count:.0f}"])
    print_table(["files", "seconds", "microseconds a file"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[10_000, 30_000, 100_000])
    sizes = sorted(parser.parse_args().sizes)
    for part in (check_cutouts, check_outputs, lambda folder: time_folders(folder, sizes)):
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder))


if __name__ == "__main__":
    main()
