"""The fit, against galaxies that are drawn here by sampling and an FFT, which it does not use."""

import h5py
import numpy as np
import pytest
import vqmorph
from astropy.io import fits
from astropy.table import Table
from astropy.wcs import WCS
from drawing import header, moffat, sersic

PSF = moffat(3.5)


def noisy(clean, seed=0):
    return (clean + np.random.default_rng(seed).normal(size=clean.shape)).astype("f4")


@pytest.fixture(scope="module")
def galaxy():
    return noisy(sersic(2e4, 6, 3, 0.5, 30, PSF))


@pytest.mark.parametrize("index", [0.6, 1, 2.5, 4])
@pytest.mark.parametrize("lopsided", [False, True])
def test_a_profile_is_found_as_it_was_before_the_psf(index, lopsided):
    psf = 0.7 * PSF + 0.3 * np.roll(moffat(5), (1, 2), (0, 1)) if lopsided else PSF
    image = noisy(50 + sersic(1e5, 6, index, 0.4, 30, psf))
    row = vqmorph.measure([image], psf=1000 + 3e5 * psf)[0]  # On a pedestal, as SDSS's are.
    assert row["sersic_index"] == pytest.approx(index, rel=0.04)
    assert row["sersic_radius"] == pytest.approx(6, rel=0.03)
    assert row["sersic_flux"] == pytest.approx(1e5, rel=0.02)
    assert row["sersic_axis_ratio"] == pytest.approx(0.4, abs=0.01)
    assert row["sersic_position_angle"] == pytest.approx(30, abs=0.5)
    assert row["sky"] == pytest.approx(50, abs=0.2)
    assert row["flags"] == 0


def test_errors_are_the_scatter_of_noisy_copies():
    clean = sersic(2500, 5, 2, 0.6, 100, PSF)
    table = vqmorph.measure(np.array([noisy(clean, seed) for seed in range(300)]), psf=PSF)
    for name in "index", "radius", "axis_ratio", "flux":
        found, errors = table[f"sersic_{name}"], table[f"sersic_{name}_error"]
        assert np.std(found) == pytest.approx(np.median(errors), rel=0.2), name
    assert np.median(table["signal_to_noise"]) == pytest.approx(np.linalg.norm(clean), rel=0.05)


def test_with_no_psf_a_wrong_index_is_flagged_or_has_a_large_error():
    clean = sersic(1500, 3, 4, 0.6, 10, moffat(5))
    table = vqmorph.measure(np.array([noisy(clean, seed) for seed in range(60)]))
    sure = table[table["flags"] & 16 == 0]
    assert np.sum(abs(sure["sersic_index"] - 4) > 3 * sure["sersic_index_error"]) <= 3


def test_a_bulge_and_a_disc_share_the_light():
    images = [
        noisy(
            sersic(3e4 * share, 2, 4, 0.8, 0, PSF) + sersic(3e4 * (1 - share), 9, 1, 0.5, 60, PSF)
        )
        for share in (0.1, 0.4, 0.7)
    ]
    table = vqmorph.measure(images, psf=PSF, bulge_disc=True)
    assert list(table["bulge_fraction"]) == pytest.approx([0.1, 0.4, 0.7], abs=0.04)
    assert all(table["bulge_fraction_error"] < 0.05)
    assert "bulge_fraction" not in vqmorph.measure(images).colnames


def test_a_brighter_star_close_by_is_not_taken_for_the_galaxy():
    star = np.zeros((129, 129))
    star[44:85, 52:93] = 2e4 * moffat(2.5)
    row = vqmorph.measure([noisy(sersic(8e3, 2, 1, 0.8, 0, moffat(2.5), 129) + star)], seeing=2.5)[
        0
    ]
    assert (row["centre_x"], row["centre_y"]) == pytest.approx((64, 64), abs=0.2)
    assert row["sersic_flux"] == pytest.approx(8e3, rel=0.15)


@pytest.mark.parametrize("name", ["WHT", "VARIANCE", "ERR"])
def test_noisy_pixels_count_for_less(name):
    errors = np.ones((81, 81))
    errors[34:39] = 30
    clean = sersic(6e3, 5, 1.5, 0.6, 0, PSF)
    plane = fits.ImageHDU(errors ** {"WHT": -2, "VARIANCE": 2, "ERR": 1}[name], name=name)
    images = [fits.PrimaryHDU(clean + errors * noisy(0 * clean, seed)) for seed in range(20)]
    told, untold = (
        np.nanmedian(abs(vqmorph.measure(files, psf=PSF)["sersic_index"] - 1.5))
        for files in ([fits.HDUList([image, plane]) for image in images], images)
    )
    assert told < 0.1 and told < untold / 2


def test_every_way_to_give_a_psf_gives_each_galaxy_its_own(galaxy):
    widths = [3.5, 2.5, 4.5]
    stars, images = np.array([moffat(width) for width in widths], "f4"), np.array([galaxy] * 3)
    fits.writeto("stack.fits", images)
    fits.writeto("cube.fits", stars)
    fits.HDUList([fits.PrimaryHDU(images), fits.ImageHDU(stars, name="PSF")]).writeto("both.fits")
    with h5py.File("both.h5", "w") as file, h5py.File("psfs.h5", "w") as other:
        file["pixels"], file["psf"], file["id"] = images, stars, [7, 8, 9]
        other["psf"], other["id"] = stars[::-1], [9, 8, 7]
    with h5py.File("bare.h5", "w") as file:
        file["images"], file["id"] = images, [7, 8, 9]
    hdus = [fits.PrimaryHDU()]
    for star in stars:
        hdus += [fits.ImageHDU(galaxy, name="SCI"), fits.ImageHDU(star, name="PSF")]
    angles = Table({"id": [9, 8, 7], "fwhm": np.array(widths[::-1]) / 5}, units={"fwhm": "arcsec"})
    for source, options in (
        (images, {"psf": stars}),
        (images, {"psf": list(stars)}),
        ("stack.fits", {"psf": "cube.fits", "stack": True}),
        ("both.fits", {"stack": True}),
        (fits.HDUList(hdus), {"stack": True}),
        ("both.h5", {}),
        ("bare.h5", {"psf": "psfs.h5"}),
        ("bare.h5", {"catalogue": angles, "seeing_column": "fwhm", "pixel_scale": 0.2}),
    ):
        table = vqmorph.measure(source, **options)
        assert list(table["seeing"]) == pytest.approx(widths, rel=0.03), options
        assert table["sersic_index"][0] == pytest.approx(3, rel=0.06)
    assert list(vqmorph.measure("both.h5", seeing=3)["seeing"]) == [3, 3, 3]
    fine = fits.PrimaryHDU(moffat(7, 81), fits.Header({"OVERSAMP": 2}))
    assert vqmorph.measure([galaxy], psf=fine)["seeing"][0] == pytest.approx(3.5, rel=0.03)


def test_a_psf_that_cannot_be_used_is_refused(galaxy):
    for options, reason in (
        ({"psf": np.zeros((9, 9))}, "no image of a star"),
        ({"psf": [PSF, PSF]}, "2 PSFs with no ids, and there are 3 galaxies"),
        ({"psf": PSF, "seeing": 3}, "give one"),
        ({"psf": np.ones((3000, 9))}, "over the limit"),
    ):
        with pytest.raises(vqmorph.Error, match=reason):
            vqmorph.measure([galaxy] * 3, **options)


@pytest.mark.parametrize(
    ("cards", "zero_point"),
    [
        ({"BUNIT": "nanomaggy"}, 22.5),
        ({"BUNIT": "nJy"}, 31.4),
        ({"BUNIT": "MJy/sr"}, -6.1 - 2.5 * np.log10(np.radians(0.4 / 3600) ** 2)),
        ({"FLUXMAG0": 6.309573e10}, 27),
        ({"MAGZERO": 30.0}, 30),
        ({"BUNIT": "ELECTRONS/S", "PHOTFLAM": 7.0e-20, "PHOTPLAM": 8045.0}, 25.952),
        ({"BUNIT": "ELECTRONS", "PHOTFLAM": 7.0e-20, "PHOTPLAM": 8045.0, "EXPTIME": 100}, 30.952),
        ({"MAGZP": 20.0}, np.nan),  # Vega's, in 2MASS and WISE.
    ],
)
def test_magnitudes_come_from_the_header(galaxy, cards, zero_point):
    hdu = fits.PrimaryHDU(galaxy, header(81, **cards))
    row = vqmorph.measure(hdu, psf=PSF)[0]
    found = row["magnitude"] + 2.5 * np.log10(row["sersic_flux"])
    assert np.ma.filled(found, np.nan) == pytest.approx(zero_point, abs=0.002, nan_ok=True)
    row = vqmorph.measure(hdu, psf=PSF, zero_point=25)[0]
    assert row["magnitude"] == pytest.approx(25 - 2.5 * np.log10(2e4), abs=0.04)


@pytest.mark.parametrize("box", [None, 70])
def test_the_centre_the_angle_and_the_size_are_placed_on_the_sky(galaxy, box):
    image = noisy(np.zeros((301, 400)))
    image[111:192, 161:242] = galaxy
    cards = header(300, turn=25, FWHM=(1.4, "[arcsec]"))
    row = vqmorph.measure(fits.PrimaryHDU(image, cards), box=box)[0]
    centre, along = WCS(cards).pixel_to_world([201, 201 + np.sqrt(3)], [151, 152])
    assert (row["centre_x"], row["centre_y"]) == pytest.approx((201, 151), abs=0.05)
    assert (row["centre_ra"], row["centre_dec"]) == pytest.approx(
        (centre.ra.deg, centre.dec.deg), abs=0.03 / 3600
    )
    assert row["sky_position_angle"] == pytest.approx(centre.position_angle(along).deg % 180, abs=1)
    assert (row["pixel_scale"], row["seeing"]) == pytest.approx((0.4, 3.5), rel=1e-4)
    assert row["sersic_radius_arcsec"] == pytest.approx(2.4, rel=0.05)


def test_a_model_leaves_only_noise(galaxy):
    image, model = vqmorph.fitted([galaxy, 2 * galaxy], "b", ["a", "b"], psf=PSF)["b"]
    assert np.array_equal(image, 2 * galaxy)
    assert np.std((image - model)[30:51, 30:51]) == pytest.approx(2, rel=0.1)
    assert len(vqmorph.draw_fits([galaxy] * 2, [0, 1], psf=PSF).axes) == 6
    with pytest.raises(vqmorph.Error, match="has the id 5"):
        vqmorph.fitted([galaxy], [5])
