import subprocess
import sys

import matplotlib
import pytest
import vqmorph

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def simulated():
    return vqmorph.simulate(120, seed=3)


@pytest.fixture(scope="session")
def images(simulated):
    return simulated[0]


@pytest.fixture(scope="session")
def builtin():
    return vqmorph.load("builtin")


@pytest.fixture(scope="session")
def codes(builtin, simulated):
    return builtin.encode(simulated[0], simulated[1]["id"])


@pytest.fixture(scope="session")
def command():
    """Runs one of the package's commands, as its script does."""

    def run(line, status=0):
        name, *arguments = line.split()
        script = f"import sys, vqmorph._commands as c; sys.exit(c.{name}())"
        done = subprocess.run(
            [sys.executable, "-c", script, *arguments], capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return done

    return run
