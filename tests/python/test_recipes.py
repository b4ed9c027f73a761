import pickle
from pathlib import Path

import numpy as np
import pytest
import vqmorph

SMALL = {"steps": 4, "batch": 8, "width": 16}


def test_a_dict_a_file_and_a_name_make_the_same_model(images, command):
    Path("mine.yaml").write_text(command("vqtrain recipe paper").stdout)
    named = vqmorph.train(images, recipe="paper", **SMALL)
    for recipe in (vqmorph.recipe("paper"), Path("mine.yaml"), named.settings):
        model = vqmorph.train(images, recipe=recipe, **SMALL)
        assert np.array_equal(model.embed(images), named.embed(images))


def test_a_changed_dict_trains_and_is_stored(images):
    recipe = vqmorph.recipe("paper")
    recipe["network"]["encoder"]["layers"][-1]["channels"] = np.int64(3)
    recipe["network"]["quantiser"] = {"type": "fsq", "levels": np.array([8, 8, 5])}
    del recipe["network"]["code_dim"]
    model = pickle.loads(pickle.dumps(vqmorph.train(images, recipe=recipe, **SMALL)))
    assert model.latents == 8 * 8 * 3
    assert model.encode(images)["code"].dtype == np.uint16  # There are 320 codes.
    assert "squared_error_loss" in model.history.colnames


def test_a_wrong_dict_names_its_layer(images):
    recipe = vqmorph.recipe("paper")
    recipe["network"]["decoder"]["layers"][-1]["stride"] = 1
    with pytest.raises(vqmorph.InvalidOption, match=r"layer decoder\.up3: its output is 32x32x1"):
        vqmorph.train(images, recipe=recipe)
    with pytest.raises(TypeError, match="only dicts"):
        vqmorph.train(images, recipe={"base": object()})


def test_a_kernel_from_the_lab_encodes(builtin, images):
    theirs = builtin.encode(images, kernel="direct", device="cpu")["p_late"]
    assert np.allclose(theirs, builtin.encode(images)["p_late"], atol=1e-3)
    with pytest.raises(vqmorph.InvalidOption, match="no `kernel` called"):
        builtin.encode(images, kernel="absent")
