"""What the benchmark scripts share: running our programs, and printing tables."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

BIN = Path(os.environ.get("VQMORPH_BIN", Path(__file__).resolve().parents[1] / "build" / "bin"))
# A packed scripts/gpu-check has libraries that only our programs may load.
LIBRARIES = os.environ.get("VQMORPH_LIBRARY_PATH")
ENVIRONMENT = {**os.environ, "LD_LIBRARY_PATH": LIBRARIES} if LIBRARIES else None


def run(program: str, *arguments: object) -> None:
    """Stops this script if the program fails, which has then said why."""
    command = [str(BIN / program), *map(str, arguments), "--quiet"]
    if status := subprocess.run(command, check=False, env=ENVIRONMENT).returncode:
        sys.exit(status)


def seconds_and_peak(program: Path, *arguments: object) -> tuple[float, float]:
    """The whole process's seconds and peak MiB. A child of Python would inherit its peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        command = [program, *arguments, "--force", "--quiet"]
        start = time.perf_counter()
        subprocess.run(["time", "-f", "%M", "-o", report.name, *map(str, command)], check=True)
        return time.perf_counter() - start, int(report.read()) / 1024


def summary_of(program: str, folder: Path, *arguments: object) -> dict[str, Any]:
    """Runs the program with `folder` as its output, and reads the summary that it leaves."""
    run(program, *arguments, "-o", folder)
    summary: dict[str, Any] = json.loads((folder / "summary.json").read_text())
    return summary


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in lines)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print("\n" + markdown_table(header, rows), flush=True)
