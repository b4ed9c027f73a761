"""Times our training step and encoding beside PyTorch's, in turns, and checks our arithmetic."""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from programs import BIN, ENVIRONMENT, print_table
from torch_variants import Variant, Work, encoding, training_step, variants

EXAMPLES = sorted(map(str, (Path(__file__).parents[1] / "examples/recipes").glob("*.yaml")))

ENCODED = 512
OURS = "vqmorph"


class Driver:
    """Our side, in a process that stays up. It sleeps while PyTorch is timed."""

    def __init__(self, process: subprocess.Popen[str], recipe: str) -> None:
        self.recipe = Path(recipe).stem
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

    def stamps(self, scratch: Path, side: int) -> torch.Tensor:
        self.ask(f"dump {scratch}")
        return floats_in(scratch).view(-1, 1, side, side)

    def model(self, scratch: Path) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
        """The keys of the recipe, and the first weights."""
        said = json.loads(self.ask(f"recipe {scratch}"))
        shapes = said["shapes"]
        arrays = floats_in(scratch).split([math.prod(shape) for shape in shapes.values()])
        return said["recipe"], {x: y.view(shapes[x]) for x, y in zip(shapes, arrays, strict=True)}


def floats_in(path: Path) -> torch.Tensor:
    return torch.frombuffer(bytearray(path.read_bytes()), dtype=torch.float32)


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


def race_steps(
    ours: Driver, peers: list[Variant], stamps: torch.Tensor, device: torch.device, rounds: int
) -> None:
    runs = 100 if device.type == "cuda" else 5
    timers = {OURS: partial(ours.milliseconds, f"step {runs}")}
    for variant in peers:
        step = training_step(variant, stamps, device)
        timers[f"PyTorch {variant.name(device)}"] = partial(milliseconds, step, runs, device)
    race(f"{ours.recipe}: training step", dict(timers), rounds)


def race_encoding(
    ours: Driver, peers: list[Variant], stamps: torch.Tensor, device: torch.device, rounds: int
) -> None:
    timers = {OURS: partial(ours.milliseconds, f"encode {ENCODED}")}
    for variant in peers:
        for batch in () if variant.graph else (32, 128):
            work = encoding(variant, stamps[:ENCODED], device, batch)
            name = f"PyTorch {variant.name(device)}, batch {batch}"
            timers[name] = partial(milliseconds, work, 1, device)
    race(f"{ours.recipe}: encoding {ENCODED} stamps", dict(timers), rounds)


def check(ours: Driver, recipe: dict[str, object], trace: Path) -> bool:
    # The races need no more than PyTorch.
    import library_parity
    import torch_parity

    ours.ask(f"trace {trace}")
    return torch_parity.follows(recipe, trace) & library_parity.matches(recipe, trace)


def compare(recipe: str, options: argparse.Namespace) -> bool:
    torch.compiler.reset()
    device = torch.device(options.device)
    torch.backends.cudnn.benchmark = True

    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [BIN / "peer_driver", device.type, recipe, *options.input],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=ENVIRONMENT,
        ) as process,
    ):
        ours = Driver(process, recipe)
        keys, weights = ours.model(Path(folder, "weights"))
        peers = variants(keys, weights, device)
        peers = [x for x in peers if ("narrow" if x.narrow else "fp32") in options.precision]
        stamps = ours.stamps(Path(folder, "stamps"), keys["network"]["stamp"]["side"])
        if len(stamps) < ENCODED:
            sys.exit(f"the input has {len(stamps)} galaxies, and this needs {ENCODED}")
        print(f"\nvqmorph, {ours.recipe}: {ours.description}")
        print(f"PyTorch: {torch.__version__}, {torch.get_num_threads()} threads")
        good = "parity" not in options.only or check(ours, keys, Path(folder, "trace.h5"))
        if "step" in options.only:
            race_steps(ours, peers, stamps, device, options.rounds)
        if "encoding" in options.only and "quantiser" in keys["network"]:
            race_encoding(ours, peers, stamps, device, options.rounds)
        return good


def main() -> None:
    parts = ("parity", "step", "encoding")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", nargs="+", help="galaxies, as for vqtrain")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    recipes, precisions = ["types", "paper", "contrast", *EXAMPLES], ("fp32", "narrow")
    parser.add_argument("--recipe", nargs="+", default=recipes, help="names, or YAML files")
    parser.add_argument("--precision", choices=precisions, nargs="+", default=precisions)
    options = parser.parse_args()
    verdicts = [compare(recipe, options) for recipe in options.recipe]
    sys.exit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()
