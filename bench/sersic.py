"""The Sersic fit against known truths, GALFIT, SDSS's stars, and other fitters' speed."""

import contextlib
import io
import itertools
import time
import warnings
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import jax
import numpy as np
import pysersic
import statmorph
import vqmorph
from astropy.coordinates import SkyCoord
from astropy.table import Table, hstack, vstack
from drawn_galaxies import PSFS, Truth, image_of, observed
from numpy.typing import NDArray
from programs import print_table

INDICES = (1, 2.5, 4)


def truths(fwhm: float, random: np.random.Generator) -> list[Truth]:
    grid = itertools.product(INDICES, (0.5, 1, 2), (30, 100, 500), range(10))
    singles = [Truth(n, size * fwhm, random.uniform(0.25, 0.9), sn) for n, size, sn, _ in grid]
    shares = random.uniform(0.1, 0.7, 20)
    return singles + [Truth(np.nan, 2.5 * fwhm, random.uniform(0.3, 0.9), 500, b) for b in shares]


def scores(table: Table) -> list[str]:
    single = table[np.isfinite(table["index"])]
    bright = single[single["signal"] >= 100]
    large, small = (bright[(bright["radius"] >= bright["fwhm"]) == kind] for kind in (True, False))
    sure = single["flags"] & 16 == 0
    miss = abs(single["sersic_index"] - single["index"])

    def worst(rows: Table, misses: NDArray[np.float64]) -> float:
        return float(max(abs(np.median(misses[rows["index"] == n])) for n in INDICES))

    wrong = (miss > 0.3 * single["index"]) & (miss > 3 * single["sersic_index_error"])
    found = [
        worst(large, large["sersic_index"] / large["index"] - 1),
        worst(large, large["sersic_radius"] / large["radius"] - 1),
        worst(small, small["sersic_radius"] / small["radius"] - 1),
        worst(large, large["sersic_axis_ratio"] - large["ratio"]),
        np.sqrt(np.nanmean((table["bulge_fraction"] - table["bulge"]) ** 2)),
        np.mean(large["flags"] & 16 > 0),
        np.mean((miss <= single["sersic_index_error"])[sure]),
        np.mean(sure & wrong),
    ]
    return [f"{score:.3f}" for score in found]


def against_truth() -> None:
    random, rows = np.random.default_rng(5), []
    for shape, psf_of in PSFS.items():
        parts: dict[str, list[Table]] = {"its image": [], "the seeing": [], "nothing": []}
        for fwhm in (3, 4.5):
            drawn = truths(fwhm, random)
            images = np.array([observed(truth, psf_of(fwhm), random) for truth in drawn])
            known = Table([{**asdict(truth), "fwhm": fwhm} for truth in drawn])
            star = image_of(psf_of(fwhm), 41)
            ways: list[dict[str, Any]] = [{"psf": star}, {"seeing": fwhm}, {}]
            for tables, way in zip(parts.values(), ways, strict=True):
                found = vqmorph.measure(
                    images, None, bulge_disc=True, threads=None, quiet=True, **way
                )
                tables.append(hstack([known, found]))
        rows += [[shape, told, *scores(vstack(tables))] for told, tables in parts.items()]
    errors = ["index", "radius", "small radius", "axis ratio", "bulge fraction"]
    print_table(["PSF", "told", *errors, "flagged", "covered", "misled"], rows)


def against_galfit(folder: Path) -> None:
    theirs = Table.read(folder / "truth.csv")
    ours = vqmorph.measure(folder / "stamps")
    names = ("sersic_index", "sersic_radius", "sersic_axis_ratio")
    gaps = {name: abs(ours[name] / theirs[name] - 1) for name in names}
    rows = [[name, f"{np.median(gap):.3f}", f"{gap.max():.3f}"] for name, gap in gaps.items()]
    print_table(["against GALFIT", "median gap", "largest"], rows)


def against_stars(folder: Path) -> None:
    stars = Table.read(folder / "stars.csv")
    stars = stars[stars["nanomaggies"] > 10]
    start = time.perf_counter()
    ours = vqmorph.measure(next(folder.glob("*.fits*")), detect=True)
    seconds = time.perf_counter() - start
    rows, apart, _ = SkyCoord(stars["ra"], stars["dec"], unit="deg").match_to_catalog_sky(
        SkyCoord(ours["ra"], ours["dec"], unit="deg")
    )
    found = apart.arcsec < 1
    gaps = (ours["magnitude"][rows] - 22.5 + 2.5 * np.log10(stars["nanomaggies"]))[found]
    print_table(
        ["stars with r < 20", "found", "median gap in magnitude", "sources", "seconds"],
        [[len(stars), found.sum(), f"{np.median(gaps):+.3f}", len(ours), f"{seconds:.1f}"]],
    )


def by_statmorph(image: NDArray[np.float64], psf: NDArray[np.float64]) -> tuple[float, float]:
    """The index, and the seconds of the fit alone, which is made a second time."""
    segment = (np.hypot(*(np.indices(image.shape) - len(image) / 2)) < 30).astype(int)
    found = statmorph.source_morphology(image, segment, weightmap=np.ones_like(image), psf=psf)[0]
    del found._sersic_model
    start = time.process_time()
    index = found._sersic_model.n.value
    return float(index), time.process_time() - start


def by_pysersic(image: NDArray[np.float64], psf: NDArray[np.float64]) -> tuple[float, float]:
    prior = pysersic.priors.autoprior(image=image, profile_type="sersic", sky_type="flat")
    fitter = pysersic.FitSingle(data=image, rms=np.ones_like(image), psf=psf, prior=prior)
    start = time.process_time()
    index = fitter.find_MAP(rkey=jax.random.PRNGKey(0))["n"]
    return float(index), time.process_time() - start


def race() -> None:
    """Our time is of all the measurements, and the others' of their fit alone."""
    random, psf = np.random.default_rng(6), PSFS["Moffat"](3.5)
    drawn = [Truth(n, random.uniform(4, 9), random.uniform(0.3, 0.9), 300) for n in INDICES * 10]
    images, star = np.array([observed(truth, psf, random) for truth in drawn]), image_of(psf, 41)
    start = time.process_time()
    ours = vqmorph.measure(np.tile(images, (20, 1, 1)), psf=star, threads=1, quiet=True)
    mine = (time.process_time() - start) / len(ours)

    def row_of(name: str, indices: list[float], seconds: float) -> list[object]:
        misses = [abs(n / truth.index - 1) for n, truth in zip(indices, drawn, strict=False)]
        return [
            name,
            len(misses),
            f"{np.median(misses):.3f}",
            f"{1e3 * seconds:.3g}",
            f"{seconds / mine:.0f}",
        ]

    rows = [row_of("vqmorph", list(ours["sersic_index"][:count]), mine) for count in (30, 3)]
    peers: dict[str, tuple[Callable[..., tuple[float, float]], int]] = {
        "statmorph": (by_statmorph, 30),
        "pysersic": (by_pysersic, 3),
    }
    for name, (fit, count) in peers.items():
        with warnings.catch_warnings(), contextlib.redirect_stderr(io.StringIO()):
            warnings.simplefilter("ignore")
            indices, seconds = zip(*(fit(image, star) for image in images[:count]), strict=True)
        rows.append(row_of(name, list(indices), float(np.median(seconds))))
    print_table(["fitter", "galaxies", "median miss in index", "CPU ms each", "times ours"], rows)
