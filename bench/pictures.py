"""Draws docs/pictures from simulated galaxies, by running the examples of the manual's pages.

Those of docs/paper.md come from `bench/run paper`.
"""

import argparse
import csv
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from programs import BIN
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

ROOT = Path(__file__).resolve().parents[1]
sys.path += [str(BIN.parent / "python"), str(ROOT / "tests/browser")]

import page  # type: ignore[import-not-found]  # noqa: E402
import vqmorph  # noqa: E402

PAGES = ("tutorial", "types", "measurements", "fractions", "recipes", "report", "exploring")


def draw_classes(folder: Path) -> None:
    classes = vqmorph.cluster(folder / "run", 8, quiet=True)
    figure = Figure(figsize=(10, 5), layout="constrained")
    for cluster, axes in enumerate(figure.subplots(4, 2).T.flat, 1):
        members = classes.gallery(cluster, n=5)
        axes.imshow(np.hstack([x.images[0].get_array() for x in members.axes]), cmap="gray")
        axes.set_title(classes.summary["name"][cluster - 1], loc="left", size=11)
        axes.set_axis_off()
    figure.savefig(folder / "classes.png")


def draw_stamps(folder: Path) -> None:
    figure = Figure(figsize=(8, 4), layout="constrained")
    names = ("images", "types", "contrast", "paper")
    for name, axes in zip(names, figure.subplots(len(names)), strict=True):
        with h5py.File(folder / f"{name}.h5") as file:
            stamps = file["images"][:]
        if name == "images":
            stamps = stamps - np.median(stamps, (1, 2), keepdims=True)
            stamps = np.arcsinh(50 * stamps / stamps.max((1, 2), keepdims=True)) / np.arcsinh(50)
        axes.imshow(np.hstack(stamps), cmap="gray", vmin=0, vmax=1, origin="lower")
        axes.set(xticks=[], yticks=[], ylabel=name)
    figure.savefig(folder / "stamps.png")


def shoot(browser: WebDriver, path: Path) -> None:
    time.sleep(2)  # For the pictures to arrive.
    browser.execute_script("document.getElementById('saved-in')?.replaceChildren()")
    browser.save_screenshot(str(path))


def shoot_report(folder: Path) -> None:
    with page.start() as browser:
        browser.get((folder / "classes/report.html").as_uri())
        shoot(browser, folder / "report.png")


def shoot_explorer(folder: Path) -> None:
    with (folder / "galaxies.csv").open() as file:
        truth = list(csv.DictReader(file))
    command = [BIN / "hcluster", "explore", "classes", "--columns", "galaxies.csv", "--quiet"]
    with (
        subprocess.Popen(
            list(map(str, command)), stdout=subprocess.PIPE, text=True, cwd=folder
        ) as server,
        page.start() as browser,
    ):
        try:
            browser.get(server.stdout.readline() if server.stdout else "")
            WebDriverWait(browser, 60).until(
                lambda _: browser.find_elements(By.CLASS_NAME, "ready")
            )
            Select(browser.find_element(By.ID, "column")).select_by_visible_text("p_late")
            shoot(browser, folder / "explorer.png")
            for name in ("early", "late"):
                browser.find_element(By.ID, "new-label").send_keys(name + Keys.ENTER)
            rows = browser.execute_script("return gallery.rows")
            shown = [x["bar"] == x["late"] == "1" and float(x["axis_ratio"]) > 0.8 for x in truth]
            barred = next(i for i, row in enumerate(rows) if i > 30 and shown[row])
            keys = "".join(str(1 + int(truth[row]["late"])) for row in rows[:barred])
            ActionChains(browser).send_keys("c" + keys).perform()
            shoot(browser, folder / "close_up.png")
        finally:
            server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PAGES, nargs="+", default=PAGES)
    drawings = {
        "tutorial": draw_classes,
        "recipes": draw_stamps,
        "report": shoot_report,
        "exploring": shoot_explorer,
    }
    manual = " ".join(x.read_text() for x in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    for name in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as folder:
            command = [ROOT / "tests/docs/examples_test.py", ROOT / f"docs/{name}.md", BIN, folder]
            environment = {**os.environ, "PYTHONPATH": str(BIN.parent / "python")}
            subprocess.run([sys.executable, *map(str, command)], check=True, env=environment)
            drawings.get(name, lambda _: None)(Path(folder))
            for wanted in re.findall(r"pictures/([\w.]+)\)", manual):
                made, target = Path(folder, wanted), ROOT / "docs/pictures" / wanted
                if made.exists() and made.suffix == ".png":
                    Image.open(made).convert("RGB").quantize().save(target, optimize=True)
                elif made.exists():
                    shutil.copy(made, target)


if __name__ == "__main__":
    main()
