"""Runs a page's examples in order, in an empty folder, or in FOLDER, where their files then stay.

Usage: examples_test.py PAGE PROGRAMS [FOLDER]

Blocks of "sh" and "python" are run, and those of "shell" and "py" are not.
A block of YAML whose first line is "# NAME.yaml" is saved under that name. A block of C++ whose
first line is "// PATH" must be part of that file, which the build compiles. Each line of a block of
text must be in what the block before it printed, if a word that holds a digit may be any word.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

page, programs, *kept = map(Path, sys.argv[1:])
root = page.parents[1]
os.environ["PATH"] = f"{programs}:{os.environ['PATH']}"
ran = set()


def blurred(text):
    return " ".join("#" if re.search(r"\d", word) else word for word in text.split())


with tempfile.TemporaryDirectory() as folder:
    os.chdir(kept[0] if kept else folder)
    Path("examples").symlink_to(root / "examples")
    printed = ""
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S):
        first, rest = block.split("\n", 1)
        if kind == "yaml":
            Path(first.removeprefix("# ")).write_text(block)
        elif kind == "cpp":
            assert rest in (root / first.removeprefix("// ")).read_text(), first
        elif kind == "text":
            for line in block.splitlines():
                assert blurred(line) in blurred(printed), f"{line}\nis not in\n{printed}"
        elif kind in ("sh", "python"):
            script = block.replace("bench/run lab", "kernel_lab --seconds 0.001")
            runner = {"sh": ["bash", "-e"], "python": [sys.executable]}[kind]
            done = subprocess.run(
                [*runner, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            )
            print(printed := done.stdout)
            done.check_returncode()
        ran.add(kind)
assert ran >= {"text", "sh"}, ran
