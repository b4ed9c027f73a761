"""Types and fractions of real galaxies that are moved away, and types of galaxies GalSim draws."""

import itertools
import sys
import warnings
import zlib
from pathlib import Path

import numpy as np
from astropy.table import Table, hstack, join, vstack
from drawn_galaxies import PSFS, SIDE, Truth, image_of, observed
from nearby import EFIGI_SEEING, NEAREST, NOISE, SEEING, as_nearby
from programs import BIN, print_table

sys.path.insert(0, str(BIN.parent / "python"))

import vqmorph

REDSHIFTS = {1: NEAREST, 1.5: 0.0775, 2: 0.107, 3: 0.173}  # By the factor in distance.


def judged(moved: vqmorph.Redshifted, truth: Table) -> dict[str, str]:
    model = vqmorph.load("builtin")
    codes = model.encode(moved.images, moved.ids, psf=moved.psf, no_measure=True, quiet=True)
    truth = truth[np.isin(truth["id"], codes["id"])]
    both = join(codes["id", "p_late", "flags"], truth, keys="id")
    late = np.ma.filled(both["late"], -1)
    right = [np.mean((both["p_late"] > 0.5)[late == kind] == kind) for kind in {0, 1} & set(late)]
    cells = {
        "Balanced accuracy" if len(right) == 2 else "Called late": f"{np.mean(right):.3f}",
        "Flag 32": f"{np.mean(both['flags'] & 32 > 0):.1%}",
    }
    for feature in ("late", "bar", "ring"):
        if feature in truth.colnames and len(set(np.ma.compressed(truth[feature]))) == 2:
            known = truth[~np.ma.getmaskarray(truth[feature])]
            found = vqmorph.fractions(codes[np.isin(codes["id"], known["id"])])
            row = found[found["feature"] == feature][0]
            name = f"`{feature}`, of which people find {np.mean(known[feature]):.2f}"
            cells[name] = f"{row['fraction']:.2f} ({row['low']:.2f}-{row['high']:.2f})"
            cells[f"`{feature}`, uncorrected"] = f"{row['uncorrected']:.2f}"
    return cells


def distance(folder: Path) -> None:
    stamps, ids = as_nearby(folder / "efigi/linear.h5")
    odd = [i for i, name in enumerate(ids) if zlib.crc32(name.encode()) % 2]
    images, ids = stamps[odd], [ids[i] for i in odd]
    # Some are noisier than SDSS's sky at that magnitude. They are left out at every distance.
    warnings.simplefilter("ignore", vqmorph.InputWarning)
    truth, efigi, spirals = Table.read(folder / "efigi/truth.csv"), [], []
    for z in REDSHIFTS.values():
        moved = vqmorph.redshift(
            images,
            ids,
            from_=NEAREST,
            to=z,
            seeing=EFIGI_SEEING,
            to_seeing=SEEING,
            to_noise=NOISE,
            quiet=True,
        )
        truth = truth[np.isin(truth["id"], moved.ids)]
        efigi.append({"Galaxies": f"{len(truth)} of {len(ids)}"} | judged(moved, truth))
        moved = vqmorph.redshift(folder / "sdss_spirals/stamps", from_=NEAREST, to=z, quiet=True)
        spirals.append(judged(moved, Table.read(folder / "sdss_spirals/truth.csv")))
    for title, columns in (("EFIGI, times as far", efigi), ("Spirals", spirals)):
        rows = [[key, *(column[key] for column in columns)] for key in columns[0]]
        print_table([title, *map(str, REDSHIFTS)], rows)


def drawn() -> None:
    random, model, rows = np.random.default_rng(7), vqmorph.load("builtin"), []
    for shape, psf_of in PSFS.items():
        parts: dict[str, list[Table]] = {"its image": [], "nothing": []}
        for fwhm in (3, 4.5):
            psf = psf_of(fwhm)
            grid = list(itertools.product((1, 2, 3), (100, 500), range(6)))
            truths = [
                Truth(index, size * fwhm, random.uniform(0.4, 0.9), signal)
                for index, (size, signal, _) in itertools.product((1, 4), grid)
            ]
            truths += [
                Truth(np.nan, 2.5 * fwhm, random.uniform(0.3, 0.9), 500, share)
                for share in random.uniform(0.1, 0.7, 30)
            ]
            star = image_of(psf, SIDE)
            stars = [random.normal(x * star / np.linalg.norm(star)) for x in np.geomspace(100, 1e3)]
            images = np.array([observed(truth, psf, random) for truth in truths] + stars)
            known = Table(
                rows=[(x.index, x.bulge) for x in truths] + [(0, np.nan)] * len(stars),
                names=("index", "share"),
            )
            for tables, told in zip(parts.values(), (image_of(psf, 41), None), strict=True):
                codes = model.encode(images, psf=told, no_measure=True)
                columns = Table(codes["type", "p_late", "p_artefact", "bulge", "flags"], meta={})
                tables.append(hstack([known, columns]))
        for name, tables in parts.items():
            found = vstack(tables, metadata_conflicts="silent")
            discs, spheroids, points = (found[found["index"] == index] for index in (1, 4, 0))
            shares = [
                np.mean(discs["type"] == "elliptical"),
                np.mean(discs["p_late"] < 0.5),
                np.mean(spheroids["p_late"] > 0.5),
                np.mean(points["flags"] & 32 == 0),
                np.mean(found[found["index"] != 0]["p_artefact"] > 0.5),
                np.sqrt(np.nanmean((found["bulge"] ** 2 - found["share"]) ** 2)),
            ]
            rows.append([shape, name, *(f"{share:.2f}" for share in shares)])
    wrongs = ["Discs called elliptical", "Discs called early", "Spheroids called late"]
    wrongs += ["Stars with no flag 32", "Galaxies called stars", "Error of `bulge` squared"]
    print_table(["PSF", "Told", *wrongs], rows)
