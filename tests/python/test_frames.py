"""From whole frames to tables."""

import numpy as np
import pytest
import vqmorph
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy.table import Table
from astropy.wcs import WCS
from drawing import header, moffat, offsets, sersic
from scipy.signal import fftconvolve

PSF = moffat(3)
STARS = [(60 + 160 * i, 40 + 45 * (i % 3)) for i in range(14)]
GALAXIES = [(300, 300), (1149, 350), (1600, 260), (2200, 400)]  # The second is on two tiles.
SPIRAL = (700, 330)


def add(frame, image, x, y):
    half = len(image) // 2
    frame[y - half : y + half + 1, x - half : x + half + 1] += image


def spiral(random):
    x, y = offsets(301, 1)
    radius, angle = np.hypot(x, y) + 0.5, np.arctan2(y, x)
    light = 60 * np.exp(-radius / 25) * (1 + 0.7 * np.cos(2 * angle - 5 * np.log(radius)))
    light += 300 * np.exp(-radius / 3)
    for place in random.uniform(25, 95, 40) * np.exp(1j * random.uniform(0, 7, 40)):
        light[150 + int(place.imag), 150 + int(place.real)] += random.uniform(100, 900)
    return fftconvolve(light, PSF, "same")


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(1)
    pixels = 100 + random.normal(size=(500, 2300))
    for x, y in STARS:
        add(pixels, random.uniform(3e3, 3e4) * PSF, x, y)
    for x, y in GALAXIES:
        add(pixels, sersic(2e4, 5, 3, 0.6, 20, PSF), x, y)
    add(pixels, spiral(random), *SPIRAL)
    return pixels.astype("f4")


def places(table):
    return sorted(zip(np.round(table["centre_x"]), np.round(table["centre_y"]), strict=True))


@pytest.mark.parametrize("on_sky", [True, False])
def test_each_source_is_one_row_and_is_fitted_behind_the_stars_psf(frame, on_sky):
    image = fits.PrimaryHDU(frame, header(1, BUNIT="nanomaggy")) if on_sky else frame
    table = vqmorph.measure([image], detect=True)
    assert places(table) == sorted([*STARS, *GALAXIES, SPIRAL])
    assert np.allclose(table["seeing"], 3, rtol=0.04)
    galaxies = table[abs(table["sersic_radius"] - 5) < 1]
    assert list(galaxies["sersic_index"]) == pytest.approx([3] * 4, rel=0.12)
    if on_sky:
        ra, dec = ([name[part] for name in table["id"]] for part in (slice(1, 11), slice(11, None)))
        named = SkyCoord(
            [f"{text[:2]}h{text[2:4]}m{text[4:]}s" for text in ra],
            [f"{text[:3]}d{text[3:5]}m{text[5:]}s" for text in dec],
        )
        assert named.separation(SkyCoord(table["ra"], table["dec"])).arcsec.max() < 0.02
    else:
        assert "image 0:0:1600:260" in table["id"]


def test_a_source_on_two_frames_is_one_row_with_the_same_id(frame, command):
    left, right = header(1), header(1, CRPIX1=1 - 720)  # The right one cuts the spiral.
    fits.writeto("whole.fits", frame, left)
    fits.writeto("left.fits", frame[:, :1300], left)
    fits.writeto("right.fits", frame[:, 720:], right)
    command("vqtrain encode builtin left.fits right.fits --detect -o parts.fits")
    parts, whole = Table.read("parts.fits", hdu=1), vqmorph.measure("whole.fits", detect=True)
    assert sorted(parts["ra"]) == pytest.approx(sorted(whole["ra"]), abs=0.1 / 3600)
    assert list(vqmorph.measure("whole.fits", detect=True)["id"]) == list(whole["id"])
    command("hcluster parts.fits -o classes --clusters 2")


def test_a_crowded_field_gives_its_stars():
    random = np.random.default_rng(2)
    points = np.zeros((600, 600))
    y, x = np.mgrid[20:580:14, 20:580:14].reshape(2, -1) + random.integers(-2, 3, (2, 1600))
    points[y, x] = random.uniform(1e3, 5e3, 1600)
    pixels = fftconvolve(points, PSF, "same") + random.normal(size=points.shape)
    table = vqmorph.measure([pixels], detect=True, box=48, quiet=True)
    assert len(set(places(table)) & set(zip(x, y, strict=True))) > 0.97 * 1600 >= 0.97 * len(table)


def test_a_frame_alone_is_told_of_both_ways_and_blank_sky_is_refused(frame):
    pixels = np.random.default_rng(0).normal(size=(800, 800))
    with pytest.raises(vqmorph.Error, match="found no source"):
        vqmorph.measure([pixels], detect=True)
    add(pixels, sersic(2e4, 5, 3, 0.6, 20, PSF), 400, 400)
    with pytest.warns(vqmorph.InputWarning, match="catalogue.*detect"):
        vqmorph.measure(fits.PrimaryHDU(pixels))


def test_kept_columns_stay_with_their_galaxies_and_keep_their_values(frame, command):
    fits.writeto("frame.fits", frame, header(1))
    sky = WCS(header(1)).pixel_to_world(*np.transpose([(-900, 0), *GALAXIES[::-1]]))
    kept = {
        "Z": [0.1, 0.2, np.nan, 0.4, 0.5],
        "spec": [2**62 + i for i in range(5)],
        "field": ["001", "002", "003", "004", "005"],
        "note": ["a", "b", "c", "d", "a note that is longer than any of our own words"],
        "type": ["E", "S0", "Sa", "Sb", "Sc"],
    }
    Table({"id": range(5), "ra": sky.ra.deg, "dec": sky.dec.deg, **kept}).write("list.csv")
    line = "vqtrain encode builtin frame.fits --catalogue list.csv -o codes.fits --keep"
    assert "has no column mass" in command(f"{line} mass", status=1).stderr
    command(f"{line} z,spec,field,note,type")
    command("hcluster codes.fits -o classes --clusters 2 --no-report")
    kept["catalogue_type"] = kept.pop("type")
    for path in "codes.fits", "classes/clusters.fits":
        table = Table.read(path, hdu=1, mask_invalid=False, character_as_bytes=False)
        assert list(table["id"]) == [1, 2, 3, 4]  # The first is on no frame.
        assert np.allclose(table["seeing"], 3, rtol=0.04)
        for name, cells in kept.items():
            np.testing.assert_array_equal(list(table[name]), cells[1:])
