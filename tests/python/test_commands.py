"""Python and the commands agree, open each other's files, and read any table."""

from pathlib import Path

import h5py
import numpy as np
import pytest
import vqmorph
from astropy.io import fits
from astropy.table import Table
from astropy.wcs import WCS

SEXTRACTOR = """#   1 ID   Number
#   2 ALPHA_J2000   RA  [deg]
#   3 DELTA_J2000   Dec  [deg]
#   4 LATE  Type
"""


def read(path):
    return Table.read(path, hdu=1, character_as_bytes=False, mask_invalid=False)


def assert_same(found, expected):
    assert found.colnames == expected.colnames
    for name in expected.colnames:
        np.testing.assert_array_equal(found[name], expected[name], name)
        assert (found[name].unit, found[name].description) == (
            expected[name].unit,
            expected[name].description,
        )


def test_the_same_codes_and_classes_and_each_opens_the_others_files(simulated, command):
    images, truth = simulated
    with h5py.File("stack.h5", "w") as file:
        file["images"], file["id"] = images, [str(x) for x in truth["id"]]
    command("vqtrain stack.h5 -o run --steps 20 --seed 4 --threads 1")
    command("hcluster run -o classes --clusters 5 --no-report")
    model = vqmorph.train(images, truth["id"], steps=20, seed=4, threads=1)
    codes = model.encode(images, truth["id"], rotated=True)
    classes = vqmorph.cluster(codes, clusters=5)
    assert model.checksum == vqmorph.load("run").checksum
    assert_same(codes, read("run/codes.fits"))
    assert_same(model.encode("stack.h5", rotated=True), codes)
    assert_same(classes.table, read("classes/clusters.fits"))
    assert list(classes.summary["name"]) == list(Table.read("classes/classes.csv")["name"])
    for theirs in ("run", Table.read("run/codes.fits")):
        assert_same(vqmorph.cluster(theirs, 5).table, classes.table)

    model.save("mine.h5")
    codes.write("mine.fits")
    classes.save("mine")
    assert "Random members" in vqmorph.cluster("run", 3)._repr_html_()
    assert Path("mine/tables/reconstructions.csv").exists()
    command("vqtrain encode mine.h5 stack.h5 -o again.fits --rotated")
    assert_same(read("again.fits"), codes)
    command("hcluster assign mine mine.fits -o assigned.fits")
    assert_same(vqmorph.load_classes("classes").assign(codes), read("assigned.fits"))
    np.testing.assert_array_equal(read("assigned.fits")["cluster"], classes.table["cluster"])


def test_a_command_has_the_programs_statuses(command):
    assert command("vqtrain --version").stdout.split() == ["vqmorph", vqmorph.__version__]
    assert "--steps" in command("vqtrain x -o y --steps 0", 2).stderr
    assert "absent" in command("hcluster absent -o y", 1).stderr


@pytest.fixture
def catalogue(images):
    wcs = WCS(naxis=2)
    wcs.wcs.ctype, wcs.wcs.crval, wcs.wcs.cdelt = ["RA---TAN", "DEC--TAN"], [150, 2], [-1e-4, 1e-4]
    fits.writeto("frame.fits", np.hstack(images[:4]), wcs.to_header())
    places = wcs.pixel_to_world(31.5 + 64 * np.arange(4), np.full(4, 31.5))
    ids = 1237648720693755918 + np.arange(4)
    return Table(
        {"id": ids, "ra": places.ra.deg, "dec": places.dec.deg, "late": [0, 1, 1, 1]},
        units={"ra": "deg", "dec": "deg"},
    )


@pytest.mark.parametrize(
    "form",
    ["votable", "parquet", "ascii.ipac", "ascii.mrt", "ascii.latex", "hdf5", "sextractor", None],
)
def test_any_table_is_a_catalogue_or_labels(builtin, codes, catalogue, command, form):
    table = "table.dat"
    if form is None:
        table = catalogue.to_pandas()
    elif form == "sextractor":
        Path(table).write_text(
            SEXTRACTOR + "".join(" ".join(map(str, row)) + "\n" for row in catalogue)
        )
    else:
        if form in ("ascii.latex", "hdf5"):  # astropy does not read their units back.
            catalogue["ra"].unit = catalogue["dec"].unit = None
        catalogue.write(table, format=form, **({"path": "galaxies"} if form == "hdf5" else {}))
    found = builtin.encode("frame.fits", catalogue=table, box=64)
    assert list(found["id"]) == list(catalogue["id"])
    np.testing.assert_array_equal(found["code"], codes["code"][:4])
    assert vqmorph.cluster(found, 1, labels=table).summary["late"][0] == 0.75
    if form == "votable":
        command("vqtrain encode builtin frame.fits --catalogue table.dat --box 64 -o codes.fits")
        command("hcluster codes.fits -o out --labels table.dat")
        assert Path("out/overview.png").exists()


def test_a_table_in_memory_gives_the_same_ids_every_time(builtin, catalogue):
    indexed = catalogue.to_pandas(index=False).set_index("id")
    found = builtin.encode("frame.fits", catalogue=indexed, box=64)
    assert list(found["id"]) == list(catalogue["id"])
    found = builtin.encode("frame.fits", catalogue=indexed.reset_index(drop=True), box=64)
    assert list(found["id"]) == [f"catalogue:{row}" for row in range(4)]


def test_a_broken_table_and_rounded_ids_are_refused(builtin, catalogue):
    Path("bad.vot").write_text("<VOTABLE><RESOURCE>")
    with pytest.raises(vqmorph.Error, match=r"bad\.vot: astropy cannot read it"):
        builtin.encode("frame.fits", catalogue="bad.vot")
    for dtype in ("f4", "f8"):
        catalogue["id"] = catalogue["id"].astype(dtype)
        with pytest.raises(vqmorph.Error, match="lost digits"):
            builtin.encode("frame.fits", catalogue=catalogue)
