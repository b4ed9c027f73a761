"""The short form of `bench/run paper`, and its scores. Usage: paper_test.py PROGRAMS"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

bench = Path(__file__).parents[2] / "bench"
os.environ["VQMORPH_BIN"] = sys.argv[1]
sys.path.insert(0, str(bench))

from paper_race import is_over  # noqa: E402
from paper_samples import magnitudes, redshift_at  # noqa: E402
from paper_scores import two_cluster_scores  # noqa: E402

assert (magnitudes(50) > 16).mean() == 0.74
assert 0.14 < redshift_at(17.77) < 0.15
assert is_over([(250, 9e-4), (500, 4e-4)])
assert not is_over([(250, 9e-4), (1250, 8e-4)])
assert is_over([(250, 9e-4), (1250, 8.9e-4)])
# Both clusters are mostly late, and the paper's count still calls one of them early.
galaxies = {"cluster": [1, 1, 1, 2, 2], "late": [0, 1, 1, 1, 1], "ttype": [-5, 2, 6, 6, 6]}
scores = two_cluster_scores(pd.DataFrame(galaxies))
assert (scores["accuracy"], scores["no early spirals"], scores["balanced"]) == (0.6, 0.75, 0.75)

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    subprocess.run([sys.executable, bench / "paper.py", "--short", "-o", folder], check=True)
    page = (folder / "results.md").read_text()
    assert "nan" not in page.split(), page
    assert all((folder / x).stat().st_size > 5000 for x in re.findall(r"\]\((\S+\.png)", page))
    assert page.count(".png") == 3
    assert (
        pd.read_csv(folder / "simulated-balanced.csv")["type"].value_counts().tolist() == [12] * 8
    )
    assert pd.read_csv(folder / "simulated-natural.csv")["late"].sum() == 74
