"""Pictures, labels, classes and models stay with the galaxies and runs that they belong to."""

import json
import pickle
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import h5py
import numpy as np
import pandas as pd
import pytest
import vqmorph
from astropy.io import fits
from astropy.table import Table, join, vstack


def shown(figure):
    return [axes.images[0].get_array().tolist() for axes in figure.axes if axes.images]


def write_stack(path, images):
    with h5py.File(path, "w") as file:
        file["images"], file["id"] = images, np.arange(len(images))


def ask(explorer, question, **request):
    url = explorer.url.replace("/?", f"/api/{question}?")
    with build_opener(ProxyHandler({})).open(url, json.dumps(request).encode()) as answer:
        return json.load(answer)


def test_after_a_join_each_galaxy_still_has_its_own_picture(builtin, images):
    ids = np.random.default_rng(0).permutation(40) + 100
    codes = builtin.encode(images[:40], ids)
    joined = join(codes, Table({"id": ids, "mass": np.ones(40)}))
    expected = shown(codes[np.argsort(ids)].gallery(8))
    assert len(expected) == 8
    assert shown(vqmorph.cluster(joined, images=images[:40]).table.gallery(8)) == expected
    assert shown(vqmorph.GalaxyTable(joined).gallery(8, images=images[::-1])) == expected
    with pytest.raises(vqmorph.Error, match="not those that were encoded"):
        vqmorph.cluster(joined, images=images[40:80], ids=ids).gallery()
    joined.remove_column("image_crc")
    with pytest.raises(vqmorph.Error, match="give `ids`"):
        vqmorph.cluster(joined, images=images[:40])
    assert shown(vqmorph.cluster(joined, images=images[:40], ids=ids).table.gallery(8)) == expected


def test_another_stack_with_the_same_ids_gets_no_picture_and_no_label(images, command):
    write_stack("a.h5", images[:40])
    write_stack("b.h5", images[40:80])
    command("vqtrain encode builtin a.h5 -o codes.fits")
    assert "not those that were" in command("hcluster codes.fits -o out --images b.h5").stderr
    assert not Path("out/montages").exists()
    with vqmorph.explore("out", images="b.h5") as explorer:
        assert ask(explorer, "pictures", rows=[0, 1])["urls"] == []
        ask(explorer, "label", rows=[0], label="disc")
    with Path("out/labels.csv").open("a") as file:
        file.write("1,typed\n")
    command("hcluster codes.fits -o out --force --no-report")
    command("hcluster label codes.fits --labels out/labels.csv -o t.csv")
    with Path("out/labels.csv").open("a") as file:
        file.write("2,typed later\n")

    command("vqtrain encode builtin b.h5 -o codes.fits --force")
    with pytest.raises(vqmorph.Error, match="not the codes"):
        vqmorph.explore("out")
    assert "3 labels were given" in command("hcluster codes.fits -o out --force").stderr
    refusal = command("hcluster label codes.fits --labels out/labels.csv -o u.csv", status=1)
    assert "other images" in refusal.stderr
    with pytest.warns(vqmorph.InputWarning, match="other images"):
        explorer = vqmorph.explore("out")
    with explorer:
        assert ask(explorer, "labels")["labels"] == []
        assert len(ask(explorer, "settle", which="foreign", take=True)["labels"]) == 3


def test_prepared_stamps_are_shown_by_their_originals(images, command):
    write_stack("a.h5", images[:30])
    command("vqtrain prepare a.h5 -o prepared.h5")
    command("vqtrain encode builtin prepared.h5 -o codes.fits")
    for more in ("", "--images a.h5"):
        assert "warning" not in command(f"hcluster codes.fits -o out --force {more}").stderr


def test_codes_that_lost_a_column_or_mix_models_are_refused(codes, images, command):
    for name in ("p_dust_lane", "flags"):
        with pytest.raises(vqmorph.Error, match=name):
            vqmorph.cluster(codes[[other for other in codes.colnames if other != name]])
    with pytest.warns(vqmorph.InputWarning, match="lacks p_late"):
        vqmorph.cluster(codes["id", "code"])
    narrow = Table(codes, copy=True)
    narrow["p_bar"], narrow["flags"] = narrow["p_bar"].astype("f4"), narrow["flags"].astype("i2")
    narrow.write("narrow.fits")
    assert "name" in vqmorph.cluster("narrow.fits").summary.colnames

    other = vqmorph.train(images, steps=2).encode(images[:20], [f"b{n}" for n in range(20)])
    mixed = vstack([codes, other], metadata_conflicts="silent")
    with pytest.raises(vqmorph.Error, match="different models"):
        vqmorph.cluster(mixed)
    mixed.write("mixed.fits")
    assert "different models" in command("hcluster mixed.fits -o out", status=1).stderr
    older = codes[:20][[name for name in codes.colnames if not name.endswith("_crc")]]
    vstack([older, codes[20:]]).write("joined.fits")
    assert len(vqmorph.cluster("joined.fits").table) == len(codes)


def test_what_a_command_warns_of_is_a_warning(codes):
    labels = {codes["id"][0]: "a", codes["id"][1]: "b"} | {f"x{n}": "a" for n in range(98)}
    for call in (vqmorph.label, lambda codes, labels: vqmorph.cluster(codes, labels=labels)):
        with pytest.warns(vqmorph.InputWarning, match="98 rows name no galaxy") as caught:
            call(codes, labels)
        assert caught[0].filename == __file__


def test_parquet_keeps_its_index_and_its_missing_cells(codes):
    kinds = pd.DataFrame({"id": codes["id"][:9].tolist(), "kind": ["a", "b", None] * 3})
    kinds.set_index("id").to_parquet("kinds.parquet")
    assert list(vqmorph.label(codes, "kinds.parquet").table["given"][:4]) == [1, 1, 0, 1]


def test_classes_and_models_survive_a_pickle(codes, images, simulated):
    classes = vqmorph.cluster(codes, 4, labels=simulated[1])
    again = pickle.loads(pickle.dumps(classes))
    assert list(again.summary["name"]) == list(classes.summary["name"])
    assert list(again.assign(codes)["cluster"]) == list(classes.assign(codes)["cluster"])
    assert shown(again.gallery(2)) == shown(classes.gallery(2))
    assert shown(again.table.gallery(2)) == shown(classes.table.gallery(2))
    again.save("out", no_report=True)
    assert json.loads(Path("out/summary.json").read_text())["labelled"] == len(codes)
    saved = pickle.loads(pickle.dumps(vqmorph.load_classes("out")))
    assert list(saved.table["cluster"]) == list(classes.table["cluster"])

    write_stack("a.h5", images[:40])
    model = vqmorph.train("a.h5", steps=3, output="run")
    from_files = vqmorph.cluster("run", 2)
    assert shown(pickle.loads(pickle.dumps(from_files)).gallery()) == shown(from_files.gallery())
    assert list(pickle.loads(pickle.dumps(model)).history["loss"]) == list(model.history["loss"])


def test_a_run_resumes_with_its_own_recipe_and_never_replaces_its_start(images, command):
    small = {"recipe": "paper", "steps": 4, "width": 16, "batch": 8, "seed": 5}
    with pytest.warns(vqmorph.InputWarning, match="collapsed"):
        first = vqmorph.train(images, output="run", no_measure=True, profile=True, **small)
    assert "gini" not in Table.read("run/codes.fits", hdu=1).colnames
    assert Path("run/profile.csv").exists()
    assert vqmorph.train(images, output="run", resume=True).checksum == first.checksum
    with pytest.raises(vqmorph.Error, match="steps 4, not 5"):
        vqmorph.train(images, output="run", resume=True, steps=5)

    made, truth = vqmorph.simulate(40, output="sim.h5", threads=1)
    with h5py.File("sim.h5") as file:
        np.testing.assert_array_equal(file["images"], made)
    assert list(Table.read("sim.csv")["type"]) == list(truth["type"])
    command("vqtrain sim.h5 -o t --steps 2")
    for start in ("t/model.h5", "t"):
        refusal = command(f"vqtrain sim.h5 -o t --force --start {start}", status=1)
        assert "is an input" in refusal.stderr


def test_the_transformer_keeps_a_row_for_a_file_that_it_cannot_use(images):
    paths = [f"{row}.fits" for row in range(3)]
    for path, image in zip(paths, [images[0], 0 * images[1], images[2]], strict=True):
        fits.writeto(path, image)
    encoder = vqmorph.Encoder(steps=2).fit(images[:30])
    with pytest.warns(vqmorph.InputWarning):
        rows = encoder.transform(paths)
    assert np.isnan(rows[1]).all()
    np.testing.assert_array_equal(rows[::2], encoder.transform(images[:3:2]))
