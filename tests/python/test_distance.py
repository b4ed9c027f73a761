"""Types of small and spoiled galaxies, moving galaxies away, and fractions."""

from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
import vqmorph
from astropy.cosmology import FlatLambdaCDM
from astropy.io import fits
from astropy.table import Table
from astropy.visualization import LogStretch, MinMaxInterval
from drawing import moffat, sersic

PSF = moffat(3)


def drawn(index, radius, count=12, signal=300):
    random = np.random.default_rng(0)
    shapes = zip(random.uniform(0.5, 0.9, count), random.uniform(0, 180, count), strict=True)
    clean = [sersic(1, radius, index, ratio, angle, PSF) for ratio, angle in shapes]
    return np.array([random.normal(signal * x / np.linalg.norm(x)) for x in clean])


def row_of(table, feature):
    return table[table["feature"] == feature][0]


@pytest.mark.parametrize("told", [{"psf": PSF}, {}])
def test_small_smooth_galaxies_are_typed_by_their_profiles(builtin, told):
    discs, spheroids = (builtin.encode(drawn(index, 4), **told) for index in (1, 4))
    assert np.median(discs["p_late"]) > 0.5 > max(spheroids["p_late"])
    assert max(discs["p_featured"]) < 0.5
    assert "elliptical" not in discs["type"]
    if told:
        assert not any(discs["flags"] & 32)
        assert np.mean(discs["type"] == "late type") > 0.7
        assert np.mean(spheroids["type"] == "early type") > 0.7
        assert np.median(10 ** discs["log_resolution"]) == pytest.approx(4 / 3, rel=0.3)


def test_stars_are_flagged_and_make_no_mergers_of_their_neighbours(builtin):
    star = np.pad(PSF, 20) / PSF.max()
    noise = np.random.default_rng(1).normal(size=(12, 81, 81))
    assert all(builtin.encode(60 * star + noise, psf=PSF)["flags"] & 32)
    galaxies = drawn(1, 6)
    codes = builtin.encode(galaxies + 30 * galaxies.max() * np.roll(star, 22, 1))
    assert "merger" not in codes["type"]


def test_galaxies_in_a_logarithmic_stretch_or_with_their_sky_clipped_are_flagged(builtin):
    galaxies = drawn(2, 5, signal=500)
    logarithm = LogStretch() + MinMaxInterval()
    pictures = np.array([np.round(255 * logarithm(image)).astype("u1") for image in galaxies])
    assert all(builtin.encode(pictures)["flags"] & 32)
    assert all(builtin.encode(np.where(galaxies > 4, galaxies, 0))["flags"] & 48 == 48)
    assert not any(builtin.encode(galaxies)["flags"] & 32)


def test_the_seeing_and_the_stretch_reach_the_network_by_every_road(builtin, command):
    galaxies = drawn(2, 4)
    with h5py.File("in.h5", "w") as file:
        file["images"] = galaxies
    fits.writeto("psf.fits", PSF)
    told = builtin.encode("in.h5", psf="psf.fits")
    command("vqtrain prepare in.h5 --psf psf.fits -o prepared.h5")
    for other in (
        builtin.encode("prepared.h5"),
        builtin.encode(galaxies, psf=PSF, no_measure=True),
    ):
        assert np.allclose(other["p_late"], told["p_late"], atol=1e-5)
    for other in ({}, {"psf": PSF, "stretched": True}):
        assert not np.allclose(
            builtin.encode(galaxies, **other)["p_late"], told["p_late"], atol=1e-3
        )


@pytest.mark.parametrize("coarser", [1, 1.5])
def test_a_moved_galaxy_has_the_size_flux_seeing_and_noise_of_its_new_distance(coarser):
    cosmos = FlatLambdaCDM(70, 0.3)
    shrink = coarser * float(
        cosmos.angular_diameter_distance(0.1) / cosmos.angular_diameter_distance(0.05)
    )
    dimming = float(cosmos.luminosity_distance(0.05) / cosmos.luminosity_distance(0.1)) ** 2
    near = np.random.default_rng(2).normal(
        100 + sersic(4e5, 10, 1.5, 0.7, 30, PSF, 161), 2, (4, 161, 161)
    )
    moved = vqmorph.redshift(
        near,
        from_=0.05,
        to=0.1,
        psf=PSF,
        pixel_scale=0.4,
        to_pixel_scale=0.4 * coarser,
        to_seeing=2.8,
    )
    found = vqmorph.measure(moved.images, moved.ids, psf=moved.psf)
    expected = {
        "sersic_radius": 10 / shrink,
        "sersic_flux": 4e5 * dimming,
        "sersic_index": 1.5,
        "seeing": 2.8,
    }
    for name, value in expected.items():
        assert np.median(found[name]) == pytest.approx(value, rel=0.04), name
    assert np.allclose(found["centre_x"], (moved.images.shape[1] - 1) / 2, atol=0.05)
    assert moved.images[:, :12].std() == pytest.approx(2, rel=0.08)


def test_each_galaxy_moves_from_its_own_redshift_and_one_that_cannot_is_named(command):
    Path("in").mkdir()
    for name in "abc":
        fits.writeto(f"in/{name}.fits", drawn(1, 7, 1, 3000)[0])
    Path("z.csv").write_text("id,z\na,0.03\nb,0.06\nc,0.2\n")
    done = command("vqtrain redshift in --catalogue z.csv --from z --to 0.06 --seeing 3 -o far.h5")
    assert "its redshift is 0.2" in done.stderr
    far = vqmorph.measure("far.h5")
    assert list(far["id"]) == ["a", "b"]
    assert list(far["sersic_radius"]) == pytest.approx([7 * 0.518, 7], rel=0.04)
    with pytest.warns(vqmorph.InputWarning, match="its redshift is 0.2"):
        same = vqmorph.redshift("in", from_="z", to=0.06, seeing=3, catalogue="z.csv")
    with h5py.File("far.h5") as file:
        assert np.array_equal(file["images"], same.images)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seeing": 0}, "PSF is unknown"),
        ({"stretched": True}, "only linear flux"),
        ({"to": 0.01}, "`from` is 0.05"),
        ({"to_seeing": 1}, "its own seeing"),
        ({"to_noise": 0.01}, "its own noise"),
        ({"to_pixel_scale": 1}, "give `pixel_scale`"),
    ],
)
def test_what_cannot_be_moved_is_refused(options, cause):
    given = {
        name: x for name, x in ({"from_": 0.05, "to": 0.1, "seeing": 3} | options).items() if x
    }
    with pytest.raises(vqmorph.Error, match=cause):
        vqmorph.redshift(drawn(1, 7, 2), **given)


def test_the_bar_fraction_holds_where_the_count_of_bars_falls(builtin):
    images, truth = vqmorph.simulate(1200, seed=8)
    far = vqmorph.redshift(images, from_=0.02, to=0.04, seeing=1.9)
    near, far = (
        vqmorph.fractions(builtin.encode(x, no_measure=True, **told))
        for x, told in ((images, {"seeing": 1.9}), (far.images, {"psf": far.psf}))
    )
    bars, near_bars = row_of(far, "bar"), row_of(near, "bar")
    assert bars["uncorrected"] < 0.6 * near_bars["uncorrected"]
    assert bars["fraction"] == pytest.approx(near_bars["fraction"], abs=0.08)
    assert bars["high"] - bars["low"] > near_bars["high"] - near_bars["low"]
    for table in (near, far):
        assert row_of(table, "late")["low"] < truth["late"].mean() < row_of(table, "late")["high"]


def test_fractions_are_the_same_from_files_and_tables_and_their_plot_keeps_text_as_text(
    codes, simulated, command
):
    name = "<b>&size"
    table = Table(
        {"id": simulated[1]["id"], name: simulated[1]["radius"], "bar": simulated[1]["bar"]}
    )
    table.write("mine.csv")
    codes.write("codes.fits")
    command(
        f"hcluster fractions codes.fits --by {name} --bins 7,9,11 --catalogue mine.csv "
        "--labels mine.csv -o f.fits"
    )
    joined = codes.copy()
    joined[name] = table[name]
    joined.meta.clear()
    ours, theirs = vqmorph.fractions(joined, name, [7, 9, 11], labels=table), Table.read("f.fits")
    assert len(ours) == 16
    for column in ("n", "fraction", "low", "high", "bin_median"):
        assert np.allclose(ours[column], theirs[column])
    assert name in [x.text for x in ElementTree.parse("f.svg").iter()]
    assert "already exists" in command("hcluster fractions codes.fits -o f.fits", 1).stderr
    by_own = vqmorph.fractions("codes.fits", "gini", 3, discs=True)
    assert len(by_own) == 18
    assert "late" not in by_own["feature"]


def test_fractions_refuse_what_they_cannot_use(codes):
    for options, cause in [
        ({"by": "mass"}, "no column 'mass'"),
        ({"bins": 3}, "need `by`"),
        ({"labels": Table({"id": codes["id"], "mass": codes["gini"]})}, "has no 1 or 0"),
        ({"labels": Table({"id": codes["id"], "ring": codes["stage"]})}, "ring must hold"),
    ]:
        with pytest.raises(vqmorph.Error, match=cause):
            vqmorph.fractions(codes, **options)
    with pytest.raises(vqmorph.Error, match="encode the galaxies with builtin"):
        vqmorph.fractions(Path(__file__).parents[1] / "released/types/codes.fits")
