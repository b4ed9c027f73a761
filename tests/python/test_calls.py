import ast
import io
import os
import pickle
import signal
import sys
import threading
import time
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pytest
import vqmorph
from scipy.cluster.hierarchy import is_valid_linkage, linkage
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline


def test_the_encoder_survives_clone_and_pickle_and_serves_a_pipeline(simulated):
    images, truth = simulated
    encoder = vqmorph.Encoder(steps=5, seed=2)
    with pytest.raises(NotFittedError):
        encoder.transform(images)
    features = encoder.fit_transform(images)
    assert (features.shape, features.dtype) == ((120, len(encoder.get_feature_names_out())), "f4")
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(encoder)).transform(images), features)
    np.testing.assert_array_equal(clone(encoder).fit_transform(images), features)
    pipeline = make_pipeline(clone(encoder), LogisticRegression()).fit(
        images[:80], truth["late"][:80]
    )
    assert pipeline.score(images[80:], truth["late"][80:]) > 0.75


@pytest.mark.parametrize("method", ["ward", "average", "complete", "single"])
def test_linkage_is_scipys(method):
    # Each row differs from the last in more places, so that no distances tie.
    steps = np.cumsum([0, 1, 3, 7, 14, 29, 61, 125])
    matrix = np.where(np.arange(250) < steps[:, None], -70000, 3)
    expected = linkage(pdist(matrix, "hamming"), method)
    for given in (matrix, matrix < 0, matrix.astype(float), matrix.tolist()):
        found = vqmorph.linkage(given, method)
        assert is_valid_linkage(found)
        np.testing.assert_allclose(found[:, 2:], expected[:, 2:])
        np.testing.assert_array_equal(np.sort(found[:, :2]), expected[:, :2])


def test_measure_gives_encodings_measurements_with_units(images, codes):
    table = vqmorph.measure(images)
    for name in table.colnames[2:]:
        np.testing.assert_array_equal(table[name], codes[name])
    assert table["half_light_radius"].unit == "pixel"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x, c: vqmorph.linkage(np.zeros((1, 4), int)), "two or more rows"),
        (lambda x, c: vqmorph.linkage(np.zeros((0, 4), int)), "shape"),
        (lambda x, c: vqmorph.linkage(np.full((3, 4), 0.5)), "whole numbers"),
        (lambda x, c: vqmorph.linkage(np.zeros((3, 300), int)), "255"),
        (lambda x, c: vqmorph.linkage(c["code"], "median"), "ward, average"),
        (lambda x, c: vqmorph.train(x, steps=0), "steps"),
        (lambda x, c: vqmorph.train(x, stpes=5), "stpes"),
        (lambda x, c: vqmorph.train(x, recipe="mine"), "no `recipe` called mine"),
        (lambda x, c: vqmorph.train(x[:2]), "too few"),
        (lambda x, c: vqmorph.load("absent.h5"), "absent.h5"),
        (lambda x, c: vqmorph.cluster(c, 500), "too few"),
        (lambda x, c: vqmorph.cluster(c, 2.5), "whole number"),
        (lambda x, c: vqmorph.cluster(c[:0]), "shape"),
        (lambda x, c: vqmorph.cluster(c[[0, 1, 1]]), "twice"),
        (lambda x, c: vqmorph.cluster(c["id", "type"]), "no column `code`"),
        (lambda x, c: vqmorph.cluster(x), "shape"),
        (lambda x, c: vqmorph.cluster(c, clutsers=3), "clutsers"),
        (lambda x, c: vqmorph.cluster(c, 2).gallery(3), "from 1 to 2"),
        (lambda x, c: vqmorph.cluster(c["code"], 2).gallery(), "give `cluster` the `images`"),
        (
            lambda x, c: vqmorph.cluster(c).assign(vqmorph.train(x, steps=1).encode(x)),
            "another model",
        ),
    ],
)
def test_a_wrong_call_names_its_cause(images, codes, call, cause):
    with pytest.raises((vqmorph.Error, TypeError), match=cause):
        call(images, codes)


def test_nothing_is_replaced_unless_forced(builtin, codes):
    classes = vqmorph.cluster(codes, 2)
    for save in (
        lambda **x: builtin.save("model.h5", **x),
        lambda **x: classes.save("out", no_report=True, **x),
    ):
        save()
        with pytest.raises(vqmorph.Error, match="force"):
            save()
        save(force=True)


def test_classes_draw_themselves_and_ids_stay_text(builtin, images):
    ids = [f"<b>$\\oops{{{i}$" for i in range(40)]
    classes = vqmorph.cluster(builtin.encode(images[:40], ids)[5:], 3)
    assert list(classes.to_pandas()["id"]) == ids[5:]
    page = classes._repr_html_()
    assert "<b>" not in page
    assert page.count("<img") == sum(np.minimum(classes.summary["size"], 8))
    assert all(name in page for name in classes.summary["name"])
    gallery, tree = classes.gallery(2, n=40), classes.plot_tree()
    shown = {axes.texts[0].get_text() for axes in gallery.axes if axes.images}
    assert shown == set(classes.table["id"][classes.table["cluster"] == 2])
    assert len(tree.axes[0].images) == 3
    for figure in (gallery, tree):
        figure.savefig("figure.png")


def test_training_lets_other_threads_run_shows_progress_and_stops_on_ctrl_c(images, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    def interrupt_once_it_trains():
        while "training [" not in terminal.getvalue():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    threading.Thread(target=interrupt_once_it_trains, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        vqmorph.train(images, steps=100_000, output="run")
    assert terminal.getvalue().endswith(" \r")
    assert Path("run/checkpoint.h5").exists()


def test_the_stub_lists_what_the_extension_has_and_every_call_has_a_docstring():
    def public(thing):
        return {name for name in vars(thing) if not name.startswith("_")}

    stub = ast.parse(Path(vqmorph.__file__).with_name("_core.pyi").read_text())
    declared = {node.name: node for node in stub.body if hasattr(node, "name")}
    assert set(declared) == public(vqmorph._core)
    for name in ("Images", "Codes", "Model", "Classes"):
        assert {node.name for node in declared[name].body} == public(getattr(vqmorph._core, name))
    assert all(getattr(vqmorph, name).__doc__ for name in vqmorph.__all__)


def test_the_example_notebook_runs_to_its_figures():
    notebook = nbformat.read(Path(__file__).parents[2] / "examples" / "cutouts_to_figure.ipynb", 4)
    nbclient.NotebookClient(notebook, timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 3
    assert any(
        "Random members" in output.get("data", {}).get("text/html", "") for output in outputs
    )
