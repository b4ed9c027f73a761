"""Compares our structural measurements with statmorph's on FITS cutouts, and with known indices."""

import argparse
import sys
import tempfile
import time
import warnings
from pathlib import Path

import h5py
import numpy as np
import statmorph
from astropy.convolution import Gaussian2DKernel
from astropy.io import fits
from astropy.modeling.models import Sersic2D
from astropy.stats import sigma_clipped_stats
from astropy.table import Table
from numpy.typing import NDArray
from photutils.segmentation import SourceFinder
from programs import BIN, print_table, run
from scipy.ndimage import binary_dilation, gaussian_filter
from scipy.stats import spearmanr

sys.path.insert(0, str(BIN.parent / "python"))

import vqmorph

THEIRS = {
    "gini": "gini",
    "m20": "m20",
    "concentration": "concentration",
    "half_light_radius": "rhalf_ellip",
    "petrosian_radius": "rpetro_ellip",
    "asymmetry": "asymmetry",
    "smoothness": "smoothness",
    "axis_ratio": "elongation_asymmetry",
    "sersic_index": "sersic_n",
}
SEEING = 2.5
SDSS_SEEING = 3.3


def ours(folder: Path, images: Path, *options: object) -> Table:
    run("vqtrain", images, "-o", folder / "run", "--steps", 1, "--force", *options)
    return Table.read(folder / "run" / "codes.fits", mask_invalid=False)


def theirs(path: Path, contrast: float, alike: bool = False) -> statmorph.SourceMorphology:
    """With the sky measured between the sources, and the other sources masked.

    With `alike` they are chosen and filled as ours are, and it is told of SDSS's usual seeing.
    """
    image = fits.getdata(path).astype(float)
    finder = SourceFinder(10, contrast=contrast, progress_bar=False)
    labels = np.zeros(image.shape, int)
    for _ in range(2):
        _, sky, noise = sigma_clipped_stats(image, mask=binary_dilation(labels > 0, iterations=5))
        smooth = gaussian_filter(image - sky, 1)
        labels = finder(smooth, 1.5 * noise).data
    y, x = np.nonzero(labels)
    nearest = np.argmin(np.hypot(y - image.shape[0] / 2, x - image.shape[1] / 2))
    own = labels == labels[y[nearest], x[nearest]]
    peak = np.array(np.unravel_index(np.argmax(smooth * own), image.shape))
    for label in [*range(1, labels.max() + 1)] * (2 if alike else 0):
        border = binary_dilation(own) & (labels == label)
        if border.any() and smooth[labels == label].max() < 2.5 * smooth[border].max() + noise:
            own |= labels == label
    mask = binary_dilation((labels > 0) & ~own, iterations=2) & ~own
    given = {"weightmap": np.full_like(image, noise)}
    if alike:
        opposite = np.roll(image[::-1, ::-1], tuple(2 * peak + 1 - image.shape), (0, 1))
        image = np.where(mask & (gaussian_filter(opposite - sky, 1) < smooth), opposite, image)
        given["psf"] = Gaussian2DKernel(SDSS_SEEING / 2.355).array
    else:
        given["mask"] = mask
    start = time.thread_time()
    found = statmorph.source_morphology(image - sky, own.astype(int), **given)[0]
    found.seconds = time.thread_time() - start
    return found


def against_statmorph(folder: Path, cutouts: Path) -> None:
    """Its answers turn on what its user calls a neighbour, so it is run three ways."""
    table = ours(folder, cutouts)
    paths = [next(cutouts.glob(f"{name}.*")) for name in table["id"]]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        ways = ((0.001, True), (0.05, False), (1, False))
        alike, apart, whole = runs = [[theirs(path, *way) for path in paths] for way in ways]
    clear = np.array([a.gini == b.gini for a, b in zip(apart, whole, strict=True)])
    rows = []
    for name, attribute in THEIRS.items():
        power = -1 if name == "axis_ratio" else 1
        a, b, c = (np.array([getattr(m, attribute) for m in found]) ** power for found in runs)
        mine = np.asarray(table[name])
        pairs = ((mine, a), (mine, b), (mine, c), (mine[clear], b[clear]), (b, c))
        ranks = [f"{spearmanr(*pair, nan_policy='omit')[0]:.2f}" for pair in pairs]
        rows.append([name, *ranks, f"{np.median(mine):.3g}, {np.median(a):.3g}"])
    names = ["alike", "deblended", "not deblended", f"{clear.sum()} with no blend"]
    print_table([f"{len(table)} galaxies", *names, "with itself", "medians: ours, alike"], rows)
    angles = np.degrees([m.orientation_asymmetry for m in alike])
    gaps = abs((table["position_angle"] - angles + 90) % 180 - 90)
    print(f"\nposition angles differ by {np.nanmedian(gaps):.1f} degrees in the median")
    start = time.process_time()
    for _ in range(5):
        vqmorph.measure(cutouts, threads=1, quiet=True)
    mine = (time.process_time() - start) / 5 / len(table)
    others = [np.mean([m.seconds for m in found]) for found in runs]
    print_table(
        ["ms a galaxy: ours", *names[:3]],
        [[f"{1e3 * mine:.2f}", *(f"{1e3 * s:.0f} ({s / mine:.0f} times)" for s in others)]],
    )


def draw(index: float, random: np.random.Generator) -> NDArray[np.int64]:
    """By astropy, seven times oversampled, with a half-light radius of 4 to 9 pixels."""
    y, x = (np.mgrid[: 96 * 7, : 96 * 7] - 3) / 7
    shape = [random.uniform(*ends) for ends in ((4, 9), (47, 48), (47, 48), (0, 0.6), (0, np.pi))]
    light = Sersic2D(1, shape[0], index, *shape[1:])(x, y)
    light = gaussian_filter(light, 7 * SEEING / 2.355).reshape(96, 7, 96, 7).sum((1, 3))
    counts: NDArray[np.int64] = random.poisson(120 + 2e5 * light / light.sum())
    return counts


def against_truth(folder: Path) -> None:
    random = np.random.default_rng(0)
    indices: NDArray[np.float64] = np.repeat([0.5, 1, 2, 4, 6], 40)
    with h5py.File(folder / "sersic.h5", "w") as file:
        file["images"] = [draw(index, random) for index in indices]
    rows = []
    for options in ((), ("--seeing", SEEING)):
        found = ours(folder, folder / "sersic.h5", *options)["sersic_index"]
        cells = [np.percentile(found[indices == n], [50, 16, 84]) for n in np.unique(indices)]
        ranges = [f"{mid:.2f} ({low:.2f} to {high:.2f})" for mid, low, high in cells]
        rows.append([" ".join(map(str, options)) or "default", *ranges])
    print_table(["true index", *map(str, np.unique(indices))], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cutouts", type=Path, help="a folder of FITS cutouts in linear flux")
    cutouts = parser.parse_args().cutouts
    with tempfile.TemporaryDirectory() as folder:
        against_statmorph(Path(folder), cutouts)
        against_truth(Path(folder))


if __name__ == "__main__":
    main()
