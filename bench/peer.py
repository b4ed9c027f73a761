"""Times our training step and encoding beside PyTorch's, in turns, and checks our arithmetic."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from programs import BIN, print_table
from torch_variants import RECIPES, Work, encoding, training_step, variants

ENCODED = 512
OURS = "vqmorph"


class Driver:
    """Our side, in a process that stays up. It sleeps while PyTorch is timed."""

    def __init__(self, process: subprocess.Popen[str], recipe: str) -> None:
        self.recipe = recipe
        self.process = process
        self.description = self.answer()

    def answer(self) -> str:
        assert self.process.stdout
        line: str = self.process.stdout.readline()
        if not line:
            sys.exit("peer_driver stopped")
        return line.strip()

    def ask(self, command: str) -> str:
        print(command, file=self.process.stdin, flush=True)
        return self.answer()

    def milliseconds(self, command: str) -> float:
        return float(self.ask(command))

    def stamps(self, scratch: Path) -> torch.Tensor:
        self.ask(f"dump {scratch}")
        floats = torch.frombuffer(bytearray(scratch.read_bytes()), dtype=torch.float32)
        return floats.view(-1, 1, 64, 64)


def milliseconds(work: Work, runs: int, device: torch.device) -> float:
    start = time.perf_counter()
    for _ in range(runs):
        work()
    if device.type == "cuda":
        torch.cuda.synchronize()
    return 1e3 * (time.perf_counter() - start) / runs


def wait_for_idle_threads() -> None:
    """OpenMP threads spin after their work, LLVM's for 200 ms, and would slow whoever is next."""
    for _ in range(40):
        used = time.process_time()
        time.sleep(0.05)
        if time.process_time() - used < 0.005:
            return
    sys.exit("PyTorch's threads never rest, which spoils the timings; unset OMP_WAIT_POLICY")


def race(title: str, timers: dict[str, Callable[[], float]], rounds: int) -> None:
    """Taking turns gives a neighbour's load the same chance at everyone. Round 0 warms up."""
    samples: dict[str, list[float]] = {name: [] for name in timers}
    for _ in range(rounds + 1):
        for name, timer in timers.items():
            wait_for_idle_threads()
            samples[name].append(timer())
    median = {name: statistics.median(found[1:]) for name, found in samples.items()}
    print_table(
        [title, "median ms", "least ms", "times ours"],
        [
            [name, f"{ms:.4g}", f"{min(samples[name]):.4g}", f"{ms / median[OURS]:.2f}"]
            for name, ms in sorted(median.items(), key=lambda item: item[1])
        ],
    )


def race_steps(ours: Driver, stamps: torch.Tensor, device: torch.device, rounds: int) -> None:
    runs = 100 if device.type == "cuda" else 5
    timers = {OURS: partial(ours.milliseconds, f"step {runs}")}
    for variant in variants(ours.recipe, device):
        step = training_step(variant, stamps, device)
        timers[f"PyTorch {variant.name(device)}"] = partial(milliseconds, step, runs, device)
    race(f"{ours.recipe}: training step", dict(timers), rounds)


def race_encoding(ours: Driver, stamps: torch.Tensor, device: torch.device, rounds: int) -> None:
    timers = {OURS: partial(ours.milliseconds, f"encode {ENCODED}")}
    for variant in variants(ours.recipe, device):
        for batch in () if variant.graph else (32, 128):
            work = encoding(variant, stamps[:ENCODED], device, batch)
            name = f"PyTorch {variant.name(device)}, batch {batch}"
            timers[name] = partial(milliseconds, work, 1, device)
    race(f"{ours.recipe}: encoding {ENCODED} stamps", dict(timers), rounds)


def compare(recipe: str, options: argparse.Namespace) -> None:
    device = torch.device(options.device)
    torch.backends.cudnn.benchmark = True
    libraries = os.environ.get("VQMORPH_LIBRARY_PATH")  # From a packed scripts/gpu-check.

    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [BIN / "peer_driver", device.type, recipe, *options.input],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, **({"LD_LIBRARY_PATH": libraries} if libraries else {})},
        ) as process,
    ):
        ours = Driver(process, recipe)
        stamps = ours.stamps(Path(folder, "stamps"))
        if len(stamps) < ENCODED:
            sys.exit(f"the input has {len(stamps)} galaxies, and this needs {ENCODED}")
        print(f"vqmorph: {ours.description}")
        print(f"PyTorch: {torch.__version__}, {torch.get_num_threads()} threads")
        if "parity" in options.only and recipe == "paper":
            import torch_parity

            trace = Path(folder, "trace.h5")
            ours.ask(f"trace {trace}")
            if not torch_parity.follows(trace):
                sys.exit(1)
        if "step" in options.only:
            race_steps(ours, stamps, device, options.rounds)
        if "encoding" in options.only:
            race_encoding(ours, stamps, device, options.rounds)


def main() -> None:
    parts = ("parity", "step", "encoding")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", nargs="+", help="galaxies, as for vqtrain")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    parser.add_argument("--recipe", choices=RECIPES, nargs="+", default=list(RECIPES))
    options = parser.parse_args()
    for recipe in options.recipe:
        compare(recipe, options)


if __name__ == "__main__":
    main()
