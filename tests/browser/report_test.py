"""The report, in a real browser. Usage: report_test.py FOLDER_OF_THE_PROGRAMS"""

import csv
import math
import os
import random
import shutil
import struct
import subprocess
import sys
import tempfile
import unittest
import xml.dom.minidom
from pathlib import Path

SKIPPED = 77
try:
    import page
    from selenium.webdriver.common.by import By
    from selenium.webdriver.support.wait import WebDriverWait
except ImportError:
    page = None

MARKUP = [
    "</script><script>window.hacked=1</script>",
    '<img src="x" onerror="window.hacked=1">',
    "<!--<script>",
    "=1+1 & é'\"",
    "18446744073709551615",
    "__proto__",
]
COLUMN = "</script><b id=hacked>'a.b[0]'"


def run(command):
    subprocess.run(f"{command} --quiet", shell=True, check=True)


def write_frame(ids):
    """A row of blobs, 48 pixels apart and of one arcsecond each, with a catalogue of them."""
    noise = random.Random(1)
    width = 48 * len(ids)
    cards = {"SIMPLE": "T", "BITPIX": -32, "NAXIS": 2, "NAXIS1": width, "NAXIS2": 48}
    cards |= {"CRPIX1": 24.5, "CRPIX2": 24.5, "CDELT1": "2.777777778E-4", "CDELT2": "2.8E-4"}
    header = "".join(f"{key:8}= {value:>20}".ljust(80) for key, value in cards.items())
    header += "CTYPE1  = 'RA---TAN'".ljust(80) + "CTYPE2  = 'DEC--TAN'".ljust(80) + "END"
    pixels = [
        noise.gauss(0, 1)
        + 200 * math.exp(-math.hypot(x % 48 - 24, (y - 24) * (1 + x // 48 / 3)) / 4)
        for y in range(48)
        for x in range(width)
    ]
    data = struct.pack(f">{len(pixels)}f", *pixels)
    Path("frame.fits").write_bytes(header.ljust(2880).encode() + data + bytes(-len(data) % 2880))
    with Path("frame.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [[name, 48 * i / 3600, 0, i] for i, name in enumerate(ids)]
        csv.writer(file).writerows([["id", "ra", "dec", COLUMN], *rows])


class InABrowser(unittest.TestCase):
    """Works in a folder of its own, with simulated galaxies and a browser that saves there."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        os.chdir(folder.name)
        Path("saved").mkdir()
        cls.browser = page.start(Path("saved").resolve())
        cls.addClassCleanup(cls.browser.quit)
        run("vqtrain simulate -n 300 -o sim.h5")


class Report(InABrowser):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run("vqtrain sim.h5 -o run --steps 30 --batch 32 --width 16")
        text = Path("sim.csv").read_text()
        for old, new in ("arms", "abs_mag"), ("seeing", "g-r"), ("bulge_to_total", "log_mass"):
            text = text.replace(old, new, 1)
        Path("labels.csv").write_text(text)
        run("hcluster run/codes.fits -o full --clusters 12 --labels labels.csv --compare run")

    def open(self, folder):
        """Checks the page, and gives its text."""
        self.assertEqual(page.faults_of(self.browser, Path(folder, "report.html")), [])
        return self.browser.find_element(By.TAG_NAME, "body").get_attribute("innerText")

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.browser.execute_script(script, selector)

    def test_every_part_is_drawn_and_has_its_table_on_disk(self):
        self.open("full")
        titles = self.texts(".role-title-text")
        for title in (
            "The tree of classes",
            "Gini and M20",
            "Concentration and asymmetry",
            "Sérsic index by class",
            "Dominance of types and bars",
            "T-Types in each class",
            "Colour and magnitude",
            "Mass and size",
            "The map by class",
            "Stability under subsampling",
            "Rotated copies that keep their class",
            "Position angle in each class",
            "Reconstruction error",
            "Use of the codebook",
            "Reconstructions",
        ):
            self.assertIn(title, titles)
        self.assertEqual(len(self.texts("#tree image")), 12)
        with Path("full/tables/members.csv").open() as file:
            self.assertEqual(
                self.texts(".card .galaxy:has(img)"), [r["id"] for r in csv.DictReader(file)]
            )
        self.assertIn("Redistributions in binary form", self.texts("footer")[0])
        links = self.texts(".save a")
        self.assertEqual(len(self.texts(".save a:first-of-type")), len(titles))
        self.assertEqual([link for link in links if not Path("full", link).exists()], [])

    def test_types_and_classes_are_named_and_have_errors(self):
        text = self.open("full")
        with Path("full/classes.csv").open() as file:
            names = [f"Class {row['cluster']}, {row['name']}" for row in csv.DictReader(file)]
        self.assertEqual(self.texts(".card h3"), names)
        self.assertRegex(text, r"barred spiral\s+\d+\s+[\d.]+% ± [\d.]+%")
        self.assertRegex(text, r"ARI, all classes\s+300\s+1\s+1\s")

    def test_it_opens_with_pictures_and_no_table_has_an_empty_column(self):
        self.open("full")
        first = self.browser.find_element(By.CSS_SELECTOR, "img, table, dl")
        self.assertEqual(first.tag_name, "img")
        self.assertEqual(len(self.texts("#found a:has(img):has(b)")), 12)
        self.assertEqual(len(self.texts("#strangest .galaxies:first-of-type img")), 24)
        self.assertGreater(len(self.texts("#map image")), 30)
        self.assertIn("The classes against companions", self.texts("h3"))
        empty = self.browser.execute_script("""
            return [...document.querySelectorAll('th')].filter((th) => [...th.closest('table')
                .tBodies[0].rows].every((row) =>
                    row.cells[th.cellIndex].textContent === '\\u2013'))""")
        self.assertEqual(empty, [])

    def test_every_chart_saves_as_svg_and_png(self):
        self.open("full")
        saved = self.browser.execute_async_script("""
            const [done, links] = [arguments[0], []];
            const click = HTMLAnchorElement.prototype.click;
            HTMLAnchorElement.prototype.click = function() { links.push(this.download); };
            const buttons = [...document.querySelectorAll('button')];
            Promise.all(buttons.map((button) => button.onclick()))
                .then(() => { HTMLAnchorElement.prototype.click = click; done(links); });""")
        self.assertEqual(len(set(saved)), 2 * len(self.texts("figure")))
        for number, name in enumerate(("the_tree_of_classes.svg", "the_tree_of_classes.png")):
            self.browser.find_elements(By.CSS_SELECTOR, "#tree button")[number].click()
            WebDriverWait(self.browser, 60).until(lambda _, name=name: Path("saved", name).exists())
        drawing = xml.dom.minidom.parse("saved/the_tree_of_classes.svg")
        self.assertEqual(len(drawing.getElementsByTagName("image")), 12)
        self.assertEqual(Path("saved/the_tree_of_classes.png").read_bytes()[1:4], b"PNG")
        self.assertEqual(self.browser.get_log("browser"), [])

    def test_ids_and_column_names_stay_text(self):
        write_frame(MARKUP)
        run("vqtrain encode run/model.h5 frame.fits --catalogue frame.csv --box 48 -o odd.fits")
        plane = f'"ra,{COLUMN}"'
        run(f"hcluster odd.fits -o odd --clusters 2 --labels frame.csv --plane {plane}")
        self.open("odd")
        self.assertEqual(set(self.texts(".card .galaxy:has(img)")), set(MARKUP))
        self.assertIn(COLUMN, self.texts("th"))
        self.assertIn(COLUMN, self.texts(".role-axis-title text"))
        self.assertIn("Reconstructions", self.texts(".role-title-text"))
        self.assertIsNone(self.browser.execute_script("return window.hacked"))
        self.assertIn("'=1+1", Path("odd/tables/members.csv").read_text(encoding="utf-8"))

    def test_other_trees_give_their_thresholds_and_reasons(self):
        for folder, options, words in (
            ("ward", "--method ward --clusters 120", ("merged below the cut", "100 largest")),
            ("uneven", "--method uneven", ("d_rot", "own rotated copy")),
            (
                "auto",
                "",
                ("over the threshold, 0.3%", "no clearer than noise", "at a p_late of 0.5"),
            ),
            ("one", "--clusters 1", (": 300 galaxies",)),
        ):
            with self.subTest(options):
                run(f"hcluster run/codes.fits -o {folder} {options}")
                text = self.open(folder)
                for word in words:
                    self.assertIn(word, text)

    def test_it_says_what_is_missing(self):
        Path("away").mkdir()
        shutil.copy("sim.h5", "gone.h5")
        shutil.copy("run/model.h5", "away/gone.h5")
        run("vqtrain encode away/gone.h5 gone.h5 -o bare.fits --no-measure")
        Path("gone.h5").unlink()
        shutil.rmtree("away")
        run("hcluster bare.fits -o bare --clusters 3")
        text = self.open("bare")
        for words in ("no pictures of galaxies", "--no-measure", "With --labels", "--model"):
            self.assertIn(words, text)
        run("hcluster bare.fits -o found --clusters 3 --images sim.h5 --model run")
        self.assertNotIn("no pictures", self.open("found"))
        self.assertIn("Reconstructions", self.texts(".role-title-text"))

    def test_the_checker_notices_faults(self):
        html = Path("full/report.html").read_text(encoding="utf-8")
        for change, fault in (
            ("<style>text { font-size: 40px }</style>", "overlaps"),
            ('<img src="absent.png">', "absent.png"),
            ("<script>console.error('wrong')</script>", "wrong"),
        ):
            Path("bad.html").write_text(html.replace("</body>", f"{change}</body>"), "utf-8")
            self.assertIn(fault, " ".join(page.faults_of(self.browser, Path("bad.html"))))


if __name__ == "__main__":
    if page is None or not shutil.which("chromedriver"):
        print("skipped: this needs Chromium, its driver and Selenium")
        sys.exit(SKIPPED)
    os.environ["PATH"] = f"{Path(sys.argv.pop(1)).resolve()}:{os.environ['PATH']}"
    unittest.main()
