"""Every form of image gives what the plain array does, or a clear error."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import vqmorph
from astropy.io import fits
from astropy.nddata import CCDData, Cutout2D
from astropy.wcs import WCS


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: x.astype("f8"),
        lambda x: x.astype(">f4"),
        lambda x: x.astype("f8") * 2.0**140,
        np.asfortranarray,
        lambda x: x[:, None],
        list,
        lambda x: (image for image in x),
        lambda x: x.tolist(),
        np.ma.masked_invalid,
        lambda x: [CCDData(image, unit="adu") for image in x],
        lambda x: [fits.PrimaryHDU(image) for image in x],
        lambda x: [Cutout2D(np.pad(image, 9), (40.5, 40.5), 64) for image in x],
    ],
)
def test_other_types_give_the_same_codes(builtin, images, codes, convert):
    np.testing.assert_array_equal(builtin.encode(convert(images[:6]))["code"], codes["code"][:6])


def test_masked_pixels_are_missing_and_the_input_is_unchanged(builtin, images):
    mask = np.zeros((4, 64, 64), bool)
    mask[:, 28:31, 35:38] = True
    spoiled = np.where(mask, 1e6, images[:4]).astype("f4")
    expected = builtin.encode(np.where(mask, np.nan, images[:4]))
    assert all(expected["flags"] & 1)
    for given in (
        np.ma.array(spoiled, mask=mask),
        [CCDData(image, mask=bad, unit="adu") for image, bad in zip(spoiled, mask, strict=True)],
        [Cutout2D(image, (31.5, 31.5), 64) for image in np.ma.array(spoiled, mask=mask)],
    ):
        found = builtin.encode(given)
        np.testing.assert_array_equal(found["code", "flags"], expected["code", "flags"])
    assert spoiled[0, 29, 36] == 1e6


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_floats_and_their_masks_are_not_copied(builtin, images, dtype):
    large = np.pad(images[:40], ((0, 0), (96, 96), (96, 96)), "edge").astype(dtype)
    masked = np.ma.array(large, mask=large > np.percentile(large, 99.999))
    tracemalloc.start()
    builtin.embed(masked)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < masked.mask.nbytes / 4


def test_a_list_may_mix_sizes_and_a_wcs_gives_positions(builtin, images):
    wcs = WCS(naxis=2)
    wcs.wcs.ctype, wcs.wcs.crval, wcs.wcs.crpix = ["RA---TAN", "DEC--TAN"], [150, 2], [32.5, 32.5]
    wcs.wcs.cdelt = [-1e-4, 1e-4]
    found = builtin.encode([Cutout2D(images[0], (31.5, 31.5), 48, wcs=wcs), images[1]])
    assert found["ra"].quantity[0].to_value("deg") == pytest.approx(150)
    assert np.isnan(found["dec"][1])


def test_an_arrays_bands_are_in_the_order_of_their_names(images):
    cube = images[:20, None] * np.array([0.5, 1, 1.7], "f4")[:, None, None]
    cube[:, 0] = images[20:40]
    model = vqmorph.train(cube, band="g,r,z", steps=2)
    np.testing.assert_array_equal(
        model.encode(cube)["p_late"], vqmorph.load().encode(images[:20])["p_late"]
    )


def test_ids_keep_every_digit_and_letter(builtin, images):
    for ids in ([2**63 - 1, 1237648720693755918], ["007", "é<b>"], np.array([b"a", b"b"])):
        assert list(builtin.encode(images[:2], ids)["id"]) == [
            x.decode() if isinstance(x, bytes) else x for x in ids
        ]


def test_a_galaxy_that_cannot_be_used_is_named_and_keeps_its_row_of_features(builtin, images):
    some = images[:3].copy()
    some[1] = np.nan
    with pytest.warns(vqmorph.InputWarning, match="skipping.*b") as caught:
        found = builtin.encode(some, ["a", "b", "c"])
    assert caught[0].filename == __file__
    assert (list(found["id"]), list(found.skipped["id"])) == (["a", "c"], ["b"])
    with pytest.warns(vqmorph.InputWarning):
        features = builtin.embed(some)
    assert np.isnan(features[1]).all()
    np.testing.assert_array_equal(features[::2], builtin.embed(images[:3:2]))


@pytest.mark.parametrize(
    ("given", "options", "kind", "cause"),
    [
        (np.ones((0, 64, 64)), {}, ValueError, "empty"),
        ([], {}, ValueError, "empty"),
        (np.ones((3, 0, 64)), {}, ValueError, "empty"),
        (np.ones((3, 64, 0)), {}, ValueError, "empty"),
        (np.ones((64, 64)), {}, ValueError, r"give \[image\]"),
        (np.ones((2, 64, 64, 3)), {}, ValueError, "moveaxis"),
        (np.ones((2, 3, 64, 64)), {}, ValueError, "bands"),
        ([np.ones((64, 64)), np.ones((2, 64, 64))], {}, ValueError, "bands"),
        (np.ones((2, 5, 5)), {}, ValueError, "under the least"),
        (np.ones((2, 64, 64)), {}, ValueError, "blank"),
        (np.ones((2, 64, 64), complex), {}, TypeError, "complex"),
        (None, {}, TypeError, "NoneType"),
        ({"a": 1}, {}, TypeError, "dict"),
        (Path("absent.fits"), {}, ValueError, "absent.fits"),
        (np.ones((2, 64, 64)), {"ids": [1]}, ValueError, "1 ids for 2"),
        (np.ones((2, 64, 64)), {"ids": [1, 1]}, ValueError, "twice"),
        ([np.ones((64, 64))] * 2, {"ids": [1, 1]}, ValueError, "twice"),
        (np.ones((2, 64, 64)), {"ids": np.array([1.0, 2.0])}, TypeError, "integers or text"),
        (np.ones((2, 64, 64)), {"band": "g,r"}, ValueError, "names 2"),
        (np.ones((2, 64, 64)), {"bxo": 3}, TypeError, "bxo"),
        (np.ones((2, 64, 64)), {"hdu": 1}, TypeError, "for files"),
        (np.ones((2, 64, 64)), {"threads": -1}, vqmorph.InvalidOption, "threads"),
        (np.ones((2, 64, 64)), {"device": "gpu"}, vqmorph.InvalidOption, "device"),
    ],
)
def test_bad_input_names_its_cause(builtin, given, options, kind, cause):
    with pytest.raises(kind, match=cause):
        builtin.encode(given, **options)
