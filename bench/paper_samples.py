"""The paper's two samples, made of simulated or of real galaxies.

Labels choose who is in a sample, as in the paper. A galaxy's magnitude is drawn without regard to
them. Every number here was fixed before any score was seen; do not tune them.
"""

import subprocess
import tempfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from nearby import EFIGI_SEEING, MAGNITUDE, NEAREST, NOISE, SEEING, as_nearby
from numpy.typing import NDArray
from programs import BIN, run
from scipy import integrate, optimize

TYPES = ("E", "S0", "SB0", "eSp", "bar eSp", "lSp", "bar lSp", "Irr")
EARLY_SHARE = 0.227  # Of the natural mix.
BRIGHTEST, FAINTEST = 14, 17.77  # SDSS's main galaxy sample, in r.
SHARE_FAINTER_THAN_16 = 0.74
SIMULATED_SEEING = 1.9


def eight_types(labels: pd.DataFrame) -> pd.Series:
    """A disc whose bar is unknown has none."""
    ttype = labels["ttype"].round()
    kinds = pd.cut(ttype, [-7, -4, 0, 4, 9, 10], labels=["E", "S0", "eSp", "lSp", "Irr"])
    names = kinds.astype(object)
    discs = names.isin(["S0", "eSp", "lSp"])
    barred = names.map({"S0": "SB0", "eSp": "bar eSp", "lSp": "bar lSp"})
    names = names.mask(discs & (labels["bar"] >= 0.5), barred)
    return names.mask(discs & labels["bar"].isna())


def balanced(labels: pd.DataFrame, most: int) -> pd.DataFrame:
    each = min(most // len(TYPES), labels["type"].value_counts().reindex(TYPES).min())
    return labels.groupby("type").sample(each, random_state=0).sample(frac=1, random_state=0)


def natural(labels: pd.DataFrame, most: int) -> pd.DataFrame:
    shares = {0: EARLY_SHARE, 1: 1 - EARLY_SHARE}
    groups = {late: labels[labels["late"] == late] for late in shares}
    count = min(most, *(len(groups[late]) / share for late, share in shares.items()))
    parts = [groups[x].sample(int(count * share), random_state=0) for x, share in shares.items()]
    return pd.concat(parts).sample(frac=1, random_state=0)


def magnitudes(shells: int) -> NDArray[np.float64]:
    """Quantiles of counts that rise as a power of the flux, at the slope that the paper implies."""

    def share_brighter(r: float, slope: float) -> float:
        return float(np.expm1(slope * (r - BRIGHTEST)) / np.expm1(slope * (FAINTEST - BRIGHTEST)))

    slope = optimize.brentq(lambda x: 1 - share_brighter(16, x) - SHARE_FAINTER_THAN_16, 0.01, 3)
    shares = (np.arange(shells) + 0.5) / shells
    found = BRIGHTEST + np.log1p(shares * np.expm1(slope * (FAINTEST - BRIGHTEST))) / slope
    return np.asarray(np.maximum(found, MAGNITUDE))


def redshift_at(magnitude: float) -> float:
    def modulus(z: float) -> float:
        comoving = integrate.quad(lambda x: (0.3 * (1 + x) ** 3 + 0.7) ** -0.5, 0, z)[0]
        return float(5 * np.log10((1 + z) * comoving))

    wanted = modulus(NEAREST) + magnitude - MAGNITUDE
    return max(NEAREST, float(optimize.brentq(lambda z: modulus(z) - wanted, 0.01, 0.2)))


def write_stamps(path: Path, images: dict[str, NDArray[np.float32]]) -> None:
    with h5py.File(path, "w") as file:
        file["images"], file["id"] = np.array(list(images.values())), list(images)


def moved(
    images: dict[str, NDArray[np.float32]], seeing: float, z: float, seed: int
) -> dict[str, NDArray[np.float32]]:
    """A galaxy whose own noise is above SDSS's gets a noisier sky, so that no type is lost."""
    done: dict[str, NDArray[np.float32]] = {}
    with tempfile.TemporaryDirectory() as folder:
        near, far = Path(folder, "near.h5"), Path(folder, "far.h5")
        for noise in NOISE * 1.5 ** np.arange(8):
            if not (left := {name: image for name, image in images.items() if name not in done}):
                break
            write_stamps(near, left)
            command = [BIN / "vqtrain", "redshift", near, "-o", far, "--from", NEAREST, "--to", z]
            command += ["--seeing", seeing, "--to-seeing", SEEING, "--to-noise", noise]
            command += ["--seed", seed, "--force", "--quiet"]
            # It fails if every galaxy is too noisy.
            result = subprocess.run(list(map(str, command)), check=False, capture_output=True)
            if result.returncode == 0:
                with h5py.File(far) as file:
                    done |= zip(file["id"].asstr(), file["images"][:], strict=True)
    if len(done) < len(images):
        raise SystemExit(f"some galaxies could not be moved: {result.stderr.decode()}")
    return done


def make_samples(folder: Path, source: str, stamps: Path, labels_file: Path, most: int) -> None:
    """Writes SOURCE-balanced and SOURCE-natural, each as a .h5 of images and a .csv of labels."""
    images, ids = as_nearby(stamps)
    nearby = dict(zip(ids, images, strict=True))
    labels = pd.read_csv(labels_file, dtype={"id": str})[["id", "late", "ttype", "bar"]]
    labels["type"] = eight_types(labels)
    seeing = SIMULATED_SEEING if source == "simulated" else EFIGI_SEEING
    for choose in (balanced, natural):
        chosen = choose(labels, most)
        shells = magnitudes(min(50, len(chosen) // 8))
        chosen["r"] = np.resize(shells, len(chosen))
        far: dict[str, NDArray[np.float32]] = {}
        for seed, (r, shell) in enumerate(chosen.groupby("r")):
            far |= moved({x: nearby[x] for x in shell["id"]}, seeing, redshift_at(r), seed)
        name = f"{source}-{choose.__name__}"
        chosen.to_csv(folder / f"{name}.csv", index=False)
        write_stamps(folder / f"{name}.h5", {x: far[x] for x in chosen["id"]})


def make_simulated(folder: Path, most: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        stamps = Path(scratch, "galaxies.h5")
        # The rarest of the eight types is one galaxy in 24.
        run("vqtrain", "simulate", "-n", max(4 * most, 600), "-o", stamps)
        make_samples(folder, "simulated", stamps, stamps.with_suffix(".csv"), most)
