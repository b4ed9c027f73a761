"""Searching, labelling, the map and the explorer."""

import copy
import json
import struct
from pathlib import Path
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pandas as pd
import pytest
import vqmorph
from astropy.table import Table


def test_similar_is_the_commands_and_draws_itself(codes, images, command):
    codes.write("codes.fits")
    a, b, c = codes["id"][:3]
    printed = Table.read(
        command(f"hcluster similar codes.fits {a} {b} --unlike {c}").stdout, format="ascii.csv"
    )
    for source in (codes, "codes.fits"):
        assert list(vqmorph.similar(source, [a, b], unlike=c)["id"]) == list(printed["id"])
    found = vqmorph.similar(codes, image=images[7], n=5)
    assert (found["id"][0], found["mismatches"][0]) == (codes["id"][7], 0)
    assert sum(len(axes.images) for axes in found.gallery().axes) == 5
    assert set(vqmorph.similar(codes[:5], a, search=codes[50:60])["id"]) == set(codes["id"][50:60])
    with pytest.raises(vqmorph.Error, match="has no galaxy"):
        vqmorph.similar(codes, "absent")


def test_rows_are_examples_and_copies_keep_their_pictures(codes):
    for rows, ids in ((codes[3], codes["id"][3]), (codes[3:5], list(codes["id"][3:5]))):
        found = vqmorph.similar(codes.copy(), rows, 4, unlike=None)
        assert list(found["id"]) == list(vqmorph.similar(codes, ids, 4)["id"])
    assert sum(len(axes.images) for axes in copy.deepcopy(found).gallery().axes) == 4


def test_the_index_finds_the_nearest(codes):
    matrix = np.array(codes["code"])
    distances = (matrix[:3, None] != matrix).sum(axis=2)
    mismatches, rows = vqmorph.HammingIndex(matrix).search(matrix[:3], 7)
    np.testing.assert_array_equal(rows, np.argsort(distances, kind="stable")[:, :7])
    np.testing.assert_array_equal(mismatches, np.sort(distances)[:, :7])


def test_label_takes_a_table_or_a_dict(codes, simulated):
    truth = simulated[1]
    found = vqmorph.label(codes, truth[:40], "late", suggest=6)
    assert np.mean(found.table["label"][40:] == truth["late"][40:]) > 0.8
    assert list(found.suggested["suggested"]) == [1, 2, 3, 4, 5, 6]
    assert len(found.suggested.gallery().axes) == 6
    words = vqmorph.label(codes, {row["id"]: ["early", "late"][row["late"]] for row in truth[:40]})
    np.testing.assert_array_equal(words.table["label"] == "late", found.table["label"])
    assert words.confusion.colnames == ["given", "as early", "as late"]


def test_labels_of_one_sample_are_applied_to_another(codes, simulated):
    truth = simulated[1]
    found = vqmorph.label(codes[:60], truth[:60], "late", apply=codes[50:])
    assert list(found.table["id"]) == list(codes["id"][50:])
    assert list(np.flatnonzero(found.table["given"])) == list(range(10))
    assert np.mean(found.table["label"][10:] == truth["late"][60:]) > 0.8
    assert found.sample.low < found.sample.accuracy <= found.sample.high


def test_labels_are_the_same_however_they_are_held(codes, simulated):
    plain = {row["id"]: ["early", "late"][row["late"]] for row in simulated[1][:40]}
    blanks = dict(zip(codes["id"][40:44], (None, np.nan, np.ma.masked, pd.NA), strict=True))
    expected = vqmorph.label(codes, plain).table
    counts = vqmorph.cluster(codes, 2, labels=plain).summary["purity_label"]
    for labels in (
        plain | blanks,
        {name: word.encode() for name, word in plain.items()},
        pd.Series(plain),
        pd.DataFrame({"id": list(plain), "label": list(plain.values())}).set_index("id"),
    ):
        found = vqmorph.label(codes, labels).table
        assert list(found["label"]) == list(expected["label"])
        assert list(found["probability"]) == list(expected["probability"])
        assert list(vqmorph.cluster(codes, 2, labels=labels).summary["purity_label"]) == list(
            counts
        )
    with pytest.raises(TypeError, match="`labels` must be a table"):
        vqmorph.label(codes, list(plain.values()))


def test_the_map_keeps_classes_together_and_the_strangest_come_first(codes):
    classes = vqmorph.cluster(codes, 2)
    places = classes.tsne()
    points = np.column_stack([places["tsne_x"], places["tsne_y"]])
    nearest = np.argsort(np.linalg.norm(points[:, None] - points, axis=2))[:, 1]
    assert np.mean(classes.table["cluster"][nearest] == classes.table["cluster"]) > 0.85
    assert len(classes.plot_map().axes[0].images) > 3
    trusted = classes.table[classes.table["flags"] & 32 == 0]
    assert classes.strangest(3)["anomaly"][0] == trusted["anomaly"].max()


def test_the_explorer_serves_classes_of_arrays_until_it_is_stopped(codes, images):
    vqmorph.cluster(codes, 3).save("out")
    assert "tsne_x" in Path("out/tables/map.csv").read_text()
    with vqmorph.explore("out", images=images, ids=codes["id"]) as explorer:

        def ask(question, **request):
            url = explorer.url.replace("/?", f"/api/{question}?")
            with build_opener(ProxyHandler({})).open(url, json.dumps(request).encode()) as answer:
                return answer.read()

        assert json.loads(ask("pictures", rows=[5]))["urls"][0].startswith("data:image/png")
        first = struct.unpack_from("f", ask("points", map="tsne").partition(b"\n")[2])[0]
        assert first == pytest.approx(Table.read("out/tables/map.csv")["tsne_x"][0], rel=1e-4)
        ask("label", rows=[0, 1], label="ring")
    assert list(Table.read("out/labels.csv")["id"]) == list(codes["id"][:2])
    with pytest.raises(URLError):
        ask("run")
