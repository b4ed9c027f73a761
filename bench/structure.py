"""Compares our structural measurements with known truths, and with other programs'."""

import argparse
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import statmorph
from astropy.io import fits
from astropy.stats import sigma_clipped_stats
from drawn_galaxies import PSFS, clumpy_disc, image_of
from photutils.segmentation import SourceFinder
from programs import BIN, print_table
from scipy.ndimage import binary_dilation, gaussian_filter
from scipy.stats import spearmanr

sys.path.insert(0, str(BIN.parent / "python"))

import sersic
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
SDSS_SEEING = 3.3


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
        given["psf"] = image_of(PSFS["Moffat"](SDSS_SEEING), 25)
    else:
        given["mask"] = mask
    start = time.thread_time()
    found = statmorph.source_morphology(image - sky, own.astype(int), **given)[0]
    found.seconds = time.thread_time() - start
    return found


def against_statmorph(cutouts: Path) -> None:
    """Its answers turn on what its user calls a neighbour, so it is run three ways."""
    table = vqmorph.measure(cutouts, seeing=SDSS_SEEING)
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


def through_noise() -> None:
    """Each program's asymmetry and smoothness of noisy images, against its own with no noise."""
    random = np.random.default_rng(0)
    clean = [clumpy_disc(random) for _ in range(40)]
    found = {}
    for signal in (1e5, 400, 100):
        images = [signal * x / np.linalg.norm(x) + random.normal(size=x.shape) for x in clean]
        found["vqmorph", signal] = vqmorph.measure(images)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            others = [
                statmorph.source_morphology(
                    noisy, (x > 0.02 * x.max()).astype(int), weightmap=np.ones_like(x)
                )[0]
                for noisy, x in zip(images, clean, strict=True)
            ]
        found["statmorph", signal] = {
            name: np.array([getattr(m, name) for m in others])
            for name in ("asymmetry", "smoothness")
        }
    rows = []
    for name in ("asymmetry", "smoothness"):
        for program, peer in (("vqmorph", "statmorph"), ("statmorph", "vqmorph")):
            truth = np.asarray(found[program, 1e5][name])
            row = [name, program, f"{np.median(truth):.3f}"]
            row.append(f"{spearmanr(truth, found[peer, 1e5][name])[0]:.2f}")
            for signal in (400, 100):
                own = np.asarray(found[program, signal][name])
                row.append(f"{spearmanr(own, truth)[0]:.2f}, {np.median(own - truth):+.3f}")
            rows.append(row)
    noisy_ones = [f"S/N {signal}: correlation, bias" for signal in (400, 100)]
    print_table(["", "", "median with no noise", "with the other program", *noisy_ones], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cutouts", type=Path, help="a folder of FITS cutouts in linear flux")
    parser.add_argument("--fitted", type=Path, help="a folder with stamps/ and GALFIT's truth.csv")
    parser.add_argument("--frame", type=Path, help="a folder with an SDSS frame and its stars.csv")
    options = parser.parse_args()
    sersic.against_truth()
    if options.fitted:
        sersic.against_galfit(options.fitted)
    if options.frame:
        sersic.against_stars(options.frame)
    through_noise()
    if options.cutouts:
        against_statmorph(options.cutouts)
    sersic.race()


if __name__ == "__main__":
    main()
