"""Images in memory give what the same images give as files, and pictures are read as shown."""

from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import vqmorph
from astropy.io import fits
from astropy.nddata import CCDData, Cutout2D
from astropy.table import Table
from astropy.wcs import WCS
from PIL import Image, ImageOps


def on_sky(side=64, **cards):
    centre = (side + 1) / 2
    wcs = {"CTYPE1": "RA---TAN", "CTYPE2": "DEC--TAN", "CRVAL1": 150, "CRVAL2": 2}
    scale = {"CRPIX1": centre, "CRPIX2": centre, "CDELT1": -1e-4, "CDELT2": 1e-4}
    return fits.Header({**wcs, **scale, **cards})


def assert_same(found, expected, columns=("code", "flags", "half_light_radius", "position_angle")):
    for name in columns:
        np.testing.assert_array_equal(found[name], expected[name], name)


@pytest.fixture(scope="module")
def pictures(images):
    return np.clip(20 + 235 * np.sqrt(np.abs(images[:4] / images[:4].max())), 0, 255).astype("u1")


@pytest.mark.parametrize("scaled", [False, True])
def test_an_hdu_or_ccddata_keeps_its_cards(builtin, images, scaled):
    soften = float(images[0].std() / 20)
    hdu = fits.PrimaryHDU(
        2.5 / np.log(10) * np.arcsinh(images[0] / (2 * soften)), on_sky(BSOFTEN=soften, BUNIT="adu")
    )
    if scaled:
        hdu.scale("int16", bscale=1e-3, bzero=2)
    hdu.writeto("a.fits")
    expected = builtin.encode("a.fits")
    assert expected["half_light_radius"][0] == pytest.approx(
        builtin.encode(images[:1])["half_light_radius"][0], 0.01
    )
    with fits.open("a.fits") as plain, fits.open("a.fits", do_not_scale_image_data=True) as raw:
        ccd = CCDData.read("a.fits")
        by_dict = CCDData(ccd.data, wcs=ccd.wcs, unit="adu", meta={"bsoften": soften, "x": [1]})
        for given in (plain, plain[0], [plain[0]], raw, ccd, by_dict):
            found = builtin.encode(given)
            assert found["half_light_radius"][0] == pytest.approx(
                expected["half_light_radius"][0], 1e-4
            )
            assert (found["id"][0], found["ra"][0]) == (0, pytest.approx(150))


def test_an_open_file_is_one_galaxy_with_its_weights_or_a_stack_with_its_ids(builtin, images):
    weights = np.ones((64, 64), "f4")
    weights[28:31, 35:38] = 0
    planes = {"SCI": images[0], "VARIANCE": images[1], "WHT": weights}
    hdus = fits.HDUList([fits.PrimaryHDU(), *(fits.ImageHDU(x, name=n) for n, x in planes.items())])
    hdus.writeto("a.fits")
    assert_same(builtin.encode(hdus), builtin.encode("a.fits"))
    assert builtin.encode(hdus)["flags"][0] & 1
    assert_same(builtin.encode(hdus, hdu="VARIANCE"), builtin.encode("a.fits", hdu="VARIANCE"))

    names = fits.BinTableHDU(Table({"id": ["p", "q", "r"]}))
    stack = fits.HDUList([fits.PrimaryHDU(images[:3]), names])
    found = builtin.encode([images[3], stack, hdus])
    assert list(found["id"]) == ["0", "p", "q", "r", "4"]
    assert_same(found[1:4], builtin.encode(images[:3]))
    assert list(builtin.encode([stack, hdus], [5, 6, 7, 8])["id"]) == [5, 6, 7, 8]
    with pytest.raises(vqmorph.Error, match="bands or galaxies"):
        builtin.encode(stack[0])
    assert len(builtin.encode(stack[0], stack=True)) == 3


def test_a_galaxys_bands_may_be_a_list_or_a_cube(images):
    cube = np.stack([images[:20], images[20:40]], 1)
    model = vqmorph.train(cube, band="g,r", steps=2)
    expected = model.encode(cube[:2], band="g,r")
    for given in (
        [[CCDData(band, unit="adu") for band in galaxy] for galaxy in cube[:2]],
        [CCDData(galaxy, unit="adu") for galaxy in cube[:2]],
    ):
        assert_same(model.encode(given, band="g,r"), expected)
    masked = np.ma.array(cube[:2], mask=cube[:2] == cube[:2].max((2, 3), keepdims=True))
    assert_same(model.encode([list(galaxy) for galaxy in masked]), model.encode(masked))
    assert all(model.encode(masked)["flags"] & 1)


def test_a_frame_in_memory_takes_a_catalogue_and_a_large_galaxy_gets_room(builtin, images):
    large = np.kron(images[2], np.ones((12, 12), "f4"))
    large += images[2, :5, :5].std() * np.random.default_rng(0).standard_normal(large.shape, "f4")
    frame = fits.PrimaryHDU(large, on_sky(768))
    catalogue = Table({"id": ["big"], "ra": [150.0], "dec": [2.0]})
    expected = builtin.encode([large])
    narrow = builtin.encode([large], box=256)
    assert narrow["half_light_radius"][0] < 0.9 * expected["half_light_radius"][0]
    for given in (frame, Cutout2D(large, (383.5, 383.5), 768, wcs=WCS(frame.header))):
        assert_same(builtin.encode(given, catalogue=catalogue), expected)


def test_pillows_images_are_read_as_their_files_are(builtin, pictures):
    colour = [Image.fromarray(np.dstack([x // 2, x, x // 3])) for x in pictures]
    for given in (colour, [picture.convert("P") for picture in colour]):
        for number, picture in enumerate(given):
            picture.save(f"{number}.png")
        assert_same(
            builtin.encode(given), builtin.encode(pd.Series([f"{n}.png" for n in range(4)]))
        )


@pytest.mark.parametrize("ending", ["jpg", "png"])
def test_every_exif_orientation_is_applied(builtin, pictures, ending):
    shown = []
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[274] = orientation
        Image.fromarray(pictures[0][2:-2]).save(f"{orientation}.{ending}", exif=exif)
        with Image.open(f"{orientation}.{ending}") as picture:
            shown.append(np.asarray(ImageOps.exif_transpose(picture)))
    found = builtin.encode(sorted(Path().glob(f"*.{ending}")))
    assert_same(found, builtin.encode(shown), ["image_crc"])
    assert len(set(found["image_crc"])) == 8


def test_negatives_margins_and_255ths_are_the_same_pictures(builtin, images, pictures):
    expected = builtin.encode(pictures)
    assert_same(builtin.encode(255 - pictures), expected)
    white = np.pad(pictures, ((0, 0), (20, 20), (20, 20)), constant_values=255)
    assert_same(builtin.encode(white), expected)
    assert all(builtin.encode(pictures / 255)["flags"] & 8)
    padded = [np.pad(image, 30, constant_values=np.median(image)) for image in images[:4]]
    assert_same(builtin.encode(padded), builtin.encode(images[:4]))


def test_doubles_beyond_any_float_in_hdf5(builtin, images):
    with h5py.File("a.h5", "w") as file:
        file["images"] = images[:4].astype("f8") * 2.0**140
    assert_same(builtin.encode("a.h5"), builtin.encode(images[:4]), ["code", "flags"])


def test_other_kinds_of_files_in_a_folder_are_mentioned(builtin, pictures):
    for name in ("a.png", "b.tif", "c.tif", "d.webp"):
        Image.fromarray(pictures[0]).save(name)
    Path("notes.txt").write_text("mine")
    with pytest.warns(vqmorph.InputWarning, match=r"left out: 2 \.tif, 1 \.webp$"):
        assert len(builtin.encode(".")) == 1


def test_an_ascii_tables_scaling_and_nulls_are_applied(builtin, images):
    fits.writeto("frame.fits", images[0], on_sky())
    table = fits.TableHDU.from_columns(
        [
            fits.Column("id", "I3", array=[7, 8]),
            fits.Column("ra", "F6.1", array=[100, 100]),
            fits.Column("dec", "I4", array=[200, 0]),
        ]
    )
    table.writeto("c.fits")
    cards = {"TZERO1": 1237648720693755000, "TZERO2": 50, "TSCAL3": 0.01, "TNULL3": "0"}
    text = "".join(str(fits.Card(*card)) for card in cards.items()) + "END".ljust(80)
    before, _, after = Path("c.fits").read_bytes().rpartition(b"END".ljust(len(text)))
    Path("c.fits").write_bytes(before + text.encode() + after)
    with pytest.warns(vqmorph.InputWarning, match="1237648720693755008.*dec"):
        found = builtin.encode("frame.fits", catalogue="c.fits")
    assert tuple(found["id", "ra", "dec"][0]) == (1237648720693755007, 150, 2)
