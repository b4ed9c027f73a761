"""The package among other threads and processes, and in a loop."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import vqmorph
from vqmorph import _tsne

START = """
import multiprocessing, os, sys, threading, time
import vqmorph
images = vqmorph.simulate(64)[0]
model = vqmorph.load()
"""


def run(script):
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done


def test_forked_workers_encode_train_and_cluster_after_the_parent_has():
    script = """
def work(seed):
    codes = model.encode(images, threads=3)
    vqmorph.train(images, steps=2, seed=seed, threads=3)
    return codes["code"].tobytes(), len(vqmorph.cluster(codes, 2, threads=3))

expected = work(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(work, range(2)) == [expected] * 2
assert work(1) == expected
"""
    run(START + script)


@pytest.mark.parametrize(
    "call",
    [
        "model.encode(images)",
        "vqmorph.train(images, steps=100_000)",
        "vqmorph.cluster(codes, method='ward')",
        "vqmorph.HammingIndex(codes['code']).search(codes['code'], 5)",
    ],
)
def test_the_interpreter_exits_in_silence_while_a_daemon_thread_works(call):
    script = f"""
codes = model.encode(images)
def work():
    while True:
        {call}
for _ in range(2):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.4)
print("ended")
"""
    done = run(START + script)
    assert (done.stdout, done.stderr) == ("ended\n", "")


def test_a_handler_at_exit_can_still_encode():
    late = "import atexit; atexit.register(lambda: print(len(model.encode(images))))"
    assert run(late + START).stdout == "64\n"


def test_threads_share_a_model_and_one_galaxy_gets_the_row_that_it_has_among_many(
    builtin, images, codes
):
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(lambda image: builtin.encode([image]), images[:12]))
    for name in set(codes.colnames) - {"id"}:
        np.testing.assert_array_equal([one[name][0] for one in alone], codes[name][:12], name)


def test_a_table_is_as_astropy_would_make_it(codes):
    table = codes[:5].copy()
    assert codes["flux"].info.parent_table is codes
    assert codes["half_light_radius"].unit == "pixel"
    table.rename_column("gini", "g")
    table.add_index("id")
    assert table.loc[codes["id"][3]]["g"] == codes["gini"][3]


def test_the_map_is_made_once(codes, monkeypatch):
    calls = []

    def lay_out(descriptors):
        calls.append(len(descriptors))
        return np.ascontiguousarray(descriptors[:, :2])

    monkeypatch.setattr(_tsne, "lay_out", lay_out)
    classes = vqmorph.cluster(codes, 2)
    classes.save("out")
    classes.tsne()["tsne_x"][:] = 0
    classes.plot_map(pictures=False)
    assert np.any(classes.tsne()["tsne_x"])
    assert len(calls) == 1
