"""What the benchmark scripts share: running our programs, and printing tables."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

BIN = Path(__file__).resolve().parents[1] / "build" / "bin"


def run(program: str, *arguments: object) -> None:
    """Stops this script if the program fails, which has then said why."""
    command = [str(BIN / program), *map(str, arguments), "--quiet"]
    if status := subprocess.run(command, check=False).returncode:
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


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """As Markdown, for docs/benchmarks.md."""
    print()
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
