"""Times every feature through the commands and through Python, on a small and a large input."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from feature_inputs import Inputs
from programs import BIN, print_table

sys.path.insert(0, str(BIN.parent / "python"))

import vqmorph

PARTS = ("features", "loop", "sharing")
Work = Callable[[], object]


def seconds(work: Work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def start(program: str, *arguments: object) -> subprocess.Popen[str]:
    line = [str(BIN / program), *map(str, arguments), "--quiet"]
    return subprocess.Popen(line, stdout=subprocess.PIPE, text=True)


def finish(*processes: subprocess.Popen[str]) -> None:
    for process in processes:
        process.communicate()
        if process.returncode:
            sys.exit(process.returncode)


def command(program: str, *arguments: object) -> Work:
    return lambda: finish(start(program, *arguments))


def first_points(url: str) -> None:
    with urllib.request.urlopen(url.strip().replace("/?", "/api/points?"), b"{}") as answer:
        answer.read()


@dataclass
class Feature:
    name: str
    command: Work | None
    python: Work | None


def encoding(given: Inputs) -> Iterator[Feature]:
    """Later features use the run that the first leaves."""
    folder, stack, images = given.folder, given.stack, given.images
    model = vqmorph.load()

    def vqtrain(*arguments: object, to: str) -> Work:
        return command("vqtrain", *arguments, "-o", folder / to, "--force")

    yield Feature(
        "Train and encode",
        vqtrain(stack, to="run"),
        lambda: vqmorph.train(images, output=folder / "trained", force=True),
    )
    for recipe in ("paper", "contrast"):
        yield Feature(
            f"The same, 100 steps of `{recipe}`",
            vqtrain(stack, "--recipe", recipe, "--steps", 100, to=recipe),
            partial(
                vqmorph.train,
                images,
                recipe=recipe,
                steps=100,
                output=folder / "trained",
                force=True,
            ),
        )
    yield Feature(
        "Simulate",
        vqtrain("simulate", "-n", given.count, to="more.h5"),
        lambda: vqmorph.simulate(given.count),
    )
    yield Feature("Prepare", vqtrain("prepare", stack, to="prepared.h5"), None)
    yield Feature("Measure", None, lambda: vqmorph.measure(images))
    yield Feature("Embed", None, lambda: model.embed(images))
    builtin = ("encode", "builtin")
    yield Feature("Encode", vqtrain(*builtin, stack, to="x.fits"), lambda: model.encode(images))
    yield Feature(
        "Encode, with rotated copies",
        vqtrain(*builtin, stack, "--rotated", to="x.fits"),
        lambda: model.encode(images, rotated=True),
    )
    for name, title in (
        ("fits", "FITS cutouts"),
        ("jpeg", "JPEG cutouts"),
        ("frames", "cutouts from frames"),
        ("fpack", "cutouts from fpack frames"),
    ):
        catalogue = given.catalogue if "frames" in title else None
        more = ("--catalogue", catalogue) if catalogue else ()
        yield Feature(
            f"Encode {title}",
            vqtrain(*builtin, folder / name, *more, to="x.fits"),
            partial(model.encode, folder / name, catalogue=catalogue),
        )


def clustering(given: Inputs) -> Iterator[Feature]:
    folder, run, out = given.folder, given.folder / "run", given.folder / "classes"

    def hcluster(*arguments: object, to: str) -> Work:
        return command("hcluster", *arguments, "-o", folder / to, "--force")

    def save_bare(method: str) -> None:
        vqmorph.cluster(run, method=method).save(folder / "bare", no_report=True, force=True)

    for method in ("divisive", "ward", "average", "uneven"):
        yield Feature(
            f"Cluster, {method}",
            hcluster(run, "--method", method, "--no-report", to="bare"),
            partial(save_bare, method),
        )
    yield Feature(
        "Cluster, with labels and a report",
        hcluster(run, "--labels", given.truth, to="classes"),
        lambda: vqmorph.cluster(run, labels=given.truth).save(out, force=True),
    )
    yield Feature(
        "Assign",
        hcluster("assign", out, run, to="assigned.fits"),
        lambda: vqmorph.load_classes(out).assign(run),
    )
    yield Feature(
        "Search by three examples",
        command("hcluster", "similar", run, *given.ids[:3]),
        lambda: vqmorph.similar(run, given.ids[:3]),
    )
    yield Feature(
        "Spread 50 labels",
        hcluster("label", run, "--labels", given.labels, "--column", "label", to="spread.fits"),
        lambda: vqmorph.label(run, given.labels, "label"),
    )

    def explore_by_command() -> None:
        with start("hcluster", "explore", out) as process:
            assert process.stdout
            first_points(process.stdout.readline())
            process.kill()

    def explore_in_python() -> None:
        with vqmorph.explore(out) as explorer:
            first_points(explorer.url)

    yield Feature("Start the explorer, and stop it", explore_by_command, explore_in_python)
    classes = vqmorph.cluster(run)
    yield Feature("Show the classes in a notebook", None, classes._repr_html_)


def features(inputs: list[Inputs], rounds: int) -> None:
    """The command and Python take turns."""
    rows: dict[str, list[str]] = {}
    for given in inputs:
        for part in (encoding, clustering):
            for feature in part(given):
                ways = (feature.command, feature.python)
                found = [[seconds(way) if way else 0 for way in ways] for _ in range(rounds)]
                medians = map(statistics.median, zip(*found, strict=True))
                rows.setdefault(feature.name, []).extend(f"{s:.2g}" if s else "" for s in medians)
    header = [f"{given.count:,}: {way}" for given in inputs for way in ("command", "Python")]
    print_table(["Seconds", *header], [[name, *cells] for name, cells in rows.items()])


def loop(given: Inputs) -> None:
    model, rows = vqmorph.load(), []
    large = [image.repeat(4, 0).repeat(4, 1) for image in given.images[:500]]
    for images in (list(given.images[:2000]), large):
        batch = min(seconds(partial(model.encode, images)) for _ in range(3)) / len(images)
        one = statistics.median(seconds(partial(model.encode, [x])) for x in images[:200])
        rows.append(
            [len(images[0]), f"{1e3 * one:.2g}", f"{1e3 * batch:.2g}", f"{one / batch:.1f}"]
        )
    print_table(["Side", "One galaxy, ms", "Each of a batch, ms", "Ratio"], rows)


def sharing(given: Inputs, rounds: int) -> None:
    def begin(name: str) -> subprocess.Popen[str]:
        return start("vqtrain", given.stack, "-o", given.folder / name, "--force")

    def in_turn() -> None:
        finish(begin("first"))
        finish(begin("second"))

    found = [
        (seconds(in_turn), seconds(lambda: finish(begin("first"), begin("second"))))
        for _ in range(rounds)
    ]
    apart, together = map(statistics.median, zip(*found, strict=True))
    print_table(
        ["Two runs in turn, s", "At once, s", "Ratio"],
        [[f"{apart:.1f}", f"{together:.1f}", f"{together / apart:.2f}"]],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--galaxies", type=int, nargs="+", default=[200, 10_000])
    parser.add_argument("--seed", type=int, default=2027, help="of the simulations")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    options = parser.parse_args()
    warnings.simplefilter("ignore", vqmorph.InputWarning)
    with tempfile.TemporaryDirectory() as scratch:

        def inputs_of(count: int) -> Inputs:
            return Inputs(Path(tempfile.mkdtemp(dir=scratch)), count, options.seed)

        if "features" in options.only:
            features([inputs_of(count) for count in options.galaxies], options.rounds)
        middling = inputs_of(2000)
        if "loop" in options.only:
            loop(middling)
        if "sharing" in options.only:
            sharing(middling, options.rounds)


if __name__ == "__main__":
    main()
