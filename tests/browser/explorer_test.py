"""The explorer, in a real browser. Usage: explorer_test.py FOLDER_OF_THE_PROGRAMS"""

import csv
import http.client
import json
import os
import shutil
import socket
import statistics
import struct
import subprocess
import sys
import unittest
from pathlib import Path
from urllib.parse import urlsplit

from report_test import MARKUP, SKIPPED, InABrowser, page, run, write_frame

if page:
    from selenium.webdriver import ActionChains, Keys
    from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
    from selenium.webdriver.common.by import By
    from selenium.webdriver.support.select import Select
    from selenium.webdriver.support.wait import WebDriverWait


def rows_of(path):
    with Path(path).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


class Explorer(InABrowser):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run("vqtrain encode builtin sim.h5 -o codes.fits")
        run("hcluster codes.fits -o out --clusters 6 --no-report")

    def serve(self, *arguments):
        command = ["hcluster", "explore", *arguments, "--quiet"]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd="saved")
        for step in (server.wait, server.stdout.close, server.kill):
            self.addCleanup(step)
        return server, server.stdout.readline().strip()

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.browser.execute_script(script, selector)

    def wait(self, test):
        WebDriverWait(self.browser, 60, 0.05).until(lambda _: test())

    def open(self, url):
        self.browser.get("about:blank")
        self.browser.get_log("browser")
        self.browser.get(url)
        self.wait(lambda: self.texts("body.ready"))

    def wait_for_gallery(self, title):
        self.wait(
            lambda: self.find("#title").text.startswith(title)
            and all(self.texts(".tile .id"))
            and len(self.texts(".tile img")) == len(self.texts(".tile"))
        )
        return int(self.find("#title").text.split()[-2])

    def press(self, keys):
        ActionChains(self.browser).send_keys(keys).perform()

    def export(self):
        self.find("#export").click()
        path = Path("saved/selection.csv")
        self.wait(lambda: path.exists() and path.stat().st_size)
        rows = rows_of(path)
        path.unlink()
        return rows

    def test_from_the_map_to_ten_labels_to_an_export_and_again_after_a_kill(self):
        server, url = self.serve("../out")
        self.open(url)
        canvas = self.find("canvas")
        self.wait(lambda: self.browser.execute_script("return map.shown.length") > 5)
        before = self.browser.execute_script("return map.view")
        ActionChains(self.browser).drag_and_drop_by_offset(canvas, 20, 10).scroll_from_origin(
            ScrollOrigin.from_element(canvas), 0, -40
        ).perform()
        self.wait(lambda: self.browser.execute_script("return map.view.scale") > before["scale"])
        self.assertLess(self.browser.execute_script("return map.view.x"), before["x"])

        self.find("#lasso").click()
        lasso = (
            ActionChains(self.browser, 20)
            .move_to_element_with_offset(canvas, 0, -250)
            .click_and_hold()
        )
        lasso.move_by_offset(240, 0).move_by_offset(0, 500).move_by_offset(
            -240, 0
        ).release().perform()
        count = self.wait_for_gallery("Lasso")
        ids = self.texts(".tile .id")[:10]
        for name in ("disc", MARKUP[1]):
            self.find("#new-label").send_keys(name + Keys.ENTER)
        self.press("1212121212")
        self.wait(lambda: len(self.texts(".tile.saved")) == 10)
        given = dict(zip(ids, ["disc", MARKUP[1]] * 5, strict=True))
        self.assertEqual({row["id"]: row["label"] for row in rows_of("out/labels.csv")}, given)
        self.wait(lambda: "of 10 labels" in self.find("#accuracy").text)

        exported = self.export()
        self.assertEqual(len(exported), count)
        self.assertEqual({row["id"]: row["label"] for row in exported if row["label"]}, given)
        places = {row["id"]: float(row["map_x"]) for row in rows_of("out/clusters.csv")}
        inside = [places.pop(row["id"]) for row in exported]
        self.assertGreater(min(inside), self.browser.execute_script("return map.view.x") - 0.02)
        self.assertTrue(10 < count < 250)
        self.assertEqual(self.browser.get_log("browser"), [])

        server.kill()
        server.wait()
        self.press("1")
        self.wait(lambda: self.texts(".tile.unsaved .label") == ["NOT SAVED"])
        self.open(self.serve("../out")[1])
        self.find("#labelled").click()
        self.assertEqual(self.wait_for_gallery("Labelled"), 10)
        shown = zip(self.texts(".tile .id"), self.texts(".tile .label"), strict=True)
        self.assertEqual(dict(shown), {name: f"✓ {label}" for name, label in given.items()})
        self.assertIsNone(self.browser.execute_script("return window.hacked"))
        run("hcluster label codes.fits --labels out/labels.csv -o spread.csv")
        self.assertEqual({row["label"] for row in rows_of("spread.csv")}, {"disc", MARKUP[1]})

    def test_classes_searches_and_rankings_agree_with_the_commands(self):
        self.open(self.serve("../out", "--labels", "other.csv")[1])
        galaxies = rows_of("out/clusters.csv")
        Select(self.find("#classes")).select_by_value("2")
        self.wait_for_gallery("Class 2")
        self.assertEqual(
            {row["id"] for row in self.export()},
            {row["id"] for row in galaxies if row["cluster"] == "2"},
        )
        self.find("#strangest").click()
        self.wait_for_gallery("Strangest")
        trusted = sorted(
            (row for row in galaxies if not int(row["flags"]) & 32),
            key=lambda row: -float(row["anomaly"]),
        )
        self.assertEqual(self.texts(".tile .id")[:5], [row["id"] for row in trusted[:5]])

        self.press("s")
        self.wait_for_gallery("Similar")
        unlike = self.texts(".tile .id")[0]
        self.press("x")
        self.wait(lambda: self.texts("#query .unlike"))
        self.wait_for_gallery("Similar")
        command = ["hcluster", "similar", "codes.fits", trusted[0]["id"], "--unlike", unlike]
        printed = csv.DictReader(subprocess.check_output(command, text=True).splitlines())
        self.assertEqual(self.texts(".tile .id")[:10], [row["id"] for row in printed])

        for name in ("yes", "no"):
            self.find("#new-label").send_keys(name + Keys.ENTER)
        self.press("1122" + Keys.BACKSPACE)
        self.wait(
            lambda: "of 3 labels" in self.find("#accuracy").text and not self.texts(".unsaved")
        )
        self.find(".rank").click()
        self.wait_for_gallery("Likeliest")
        ranked = self.texts(".tile .id")
        self.press("2")
        self.wait(lambda: self.texts(".tile .id")[:20] != ranked[:20])
        self.assertEqual(self.texts(".tile .id")[:5], ranked[:5])
        self.find("#suggested").click()
        self.assertEqual(self.wait_for_gallery("Most worth"), 24)
        self.assertEqual(self.browser.get_log("browser"), [])

    def test_keys_undo_and_lost_labels_across_tabs_and_a_spreadsheet(self):
        url = self.serve("../out", "--labels", "kept/mine.csv")[1]
        self.open(url)
        self.wait_for_gallery("All")
        for name in ("zebra", "unused", "apple"):
            self.find("#new-label").send_keys(name + Keys.ENTER)
        self.press("133")
        self.wait(lambda: len(self.texts(".tile.saved")) == 3)
        first = self.browser.current_window_handle
        self.browser.switch_to.new_window("tab")
        self.open(url)
        self.assertEqual(self.texts("#names span"), ["zebra (1)", "unused (0)", "apple (2)"])
        self.press(Keys.RIGHT + Keys.RIGHT + "1")
        self.wait(lambda: "zebra (2)" in self.texts("#names span"))
        self.browser.close()
        self.browser.switch_to.window(first)
        self.press(Keys.BACKSPACE)
        self.wait(lambda: "changed elsewhere" in self.find("#status").text)
        self.press(Keys.BACKSPACE)
        self.wait(lambda: len(self.texts(".tile.saved")) == 2)
        given = rows_of("saved/kept/mine.csv")
        self.assertEqual([row["label"] for row in given], ["zebra", "", "zebra"])

        Path("saved/kept").rename("saved/moved")
        Path("saved/moved/mine.csv").write_text("id,label\n1.23765E+18,zebra\n")
        self.open(url)
        self.assertIn("no longer in the file: 2", self.find(".notice.gone").text)
        self.assertIn("1.23765E+18", self.find(".notice.strangers").text)
        self.find(".notice.gone .take").click()
        self.wait(lambda: not self.texts(".notice.gone"))
        self.assertCountEqual(rows_of("saved/moved/mine.csv")[1:], given[::2])
        self.assertFalse(Path("saved/kept").exists())

    def value(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def test_the_close_up_has_the_original_pixels_and_hides_the_models_answer(self):
        write_frame(list("abcdef"))
        run("vqtrain encode builtin frame.fits --catalogue frame.csv --box 48 -o six.fits")
        run("hcluster six.fits -o six --clusters 2 --no-report")
        self.open(self.serve("../six")[1])
        self.find("#find").send_keys("a" + Keys.ENTER)
        self.wait_for_gallery("a:")
        self.press("c")
        self.wait(lambda: self.value("closeUp.galaxy?.row") == 0)
        galaxy = self.value("{...closeUp.galaxy, numbers: [...closeUp.galaxy.numbers]}")
        frame = struct.unpack_from(">13824f", Path("frame.fits").read_bytes(), 2880)
        own, residual = galaxy["numbers"][: 48 * 48], galaxy["numbers"][48 * 48 :]
        skies = [frame[i // 48 * 288 + i % 48] - pixel for i, pixel in enumerate(own)]
        self.assertLess(max(skies) - min(skies), 1e-3)
        self.assertLess(statistics.pstdev(residual), statistics.pstdev(own) / 5)
        self.assertAlmostEqual(galaxy["pixel_scale"], 1, 1)
        # This frame's right ascension grows along its rows.
        self.assertEqual([round(x) for way in "NE" for x in galaxy["compass"][way]], [0, 1, 1, 0])
        drawn = "element('own-pixels').toDataURL()"
        for act in (lambda: self.press("+"), self.find("#stretch").click, lambda: self.press("r")):
            self.value("element('stretch').value = 2")
            before = self.value(drawn)
            act()
            self.wait(lambda before=before: self.value(drawn) != before)

        self.assertNotIn("p_late", self.find("#details").text)
        self.press("a")
        self.wait(lambda: "p_late" in self.find("#details").text)
        self.press("a")
        self.wait(lambda: self.find("#details").text.endswith("0.00000"))
        self.find("#new-label").send_keys("round" + Keys.ENTER)
        self.press("1")
        self.wait(lambda: "p_late" in self.find("#details").text)
        self.wait(lambda: "You said round of a. The model says" in self.find("#verdict").text)
        self.assertEqual(self.browser.get_log("browser"), [])

    def test_two_questions_in_turn_an_honest_accuracy_and_filters(self):
        shutil.copy("sim.csv", "saved/own.csv")
        self.open(self.serve("../out", "--labels", "two.csv", "--columns", "own.csv")[1])
        self.wait_for_gallery("All")
        ids = self.texts(".tile .id")[:12]
        for name in ("early", "late"):
            self.find("#new-label").send_keys(name + Keys.ENTER)
        self.find("#new-question").send_keys("bar" + Keys.ENTER)
        self.wait(lambda: self.value("labels.question") == "bar")
        for name in ("none", "weak"):
            self.find("#new-label").send_keys(name + Keys.ENTER)
        self.find("#every").click()
        self.press("qc")
        self.wait(lambda: self.value("closeUp.galaxy"))
        self.assertEqual(self.value("[...closeUp.ready.keys()]"), self.value("run.draw")[:4])
        truth = {row["id"]: row for row in rows_of("sim.csv")}
        self.press("".join(str(int(truth[x][y]) + 1) for x in ids for y in ("late", "bar")))
        self.wait(lambda: "12 of 12 labels were drawn at random" in self.find("#accuracy").text)
        self.assertRegex(self.find("#accuracy").text, r"\d+% of the rest .* \(\d+% to \d+%\)")
        words = {"label": ("late", ["early", "late"]), "bar": ("bar", ["none", "weak"])}
        self.assertEqual(
            rows_of("saved/two.csv"),
            [{"id": x} | {q: y[int(truth[x][c])] for q, (c, y) in words.items()} for x in ids],
        )

        self.press("c")
        Select(self.find("#column")).select_by_value('["table","radius"]')
        self.wait(lambda: self.texts("#low"))
        self.find("#low").send_keys("9" + Keys.ENTER)
        Select(self.find("#column")).select_by_value('["table","type"]')
        self.wait(lambda: "Irr" in self.texts("#legend label"))
        self.browser.find_element(By.XPATH, "//*[@id='legend']/label[.='S0']").click()
        self.find("#filtered").click()
        self.wait_for_gallery("Filtered")
        exported = self.export()
        self.assertEqual(
            {row["id"] for row in exported},
            {x for x, row in truth.items() if float(row["radius"]) >= 9 and row["type"] != "S0"},
        )
        self.assertIn("label_bar", exported[0])
        Select(self.find("#column")).select_by_value('["labels","label"]')
        self.wait(lambda: self.texts("#legend label") == ["early", "late", "(none)"])
        self.assertEqual(self.value("map.ink.filter(Boolean).length"), 12)
        self.assertEqual(self.browser.get_log("browser"), [])

    def test_ids_stay_text_and_the_export_has_positions(self):
        write_frame(MARKUP)
        run("vqtrain encode builtin frame.fits --catalogue frame.csv --box 48 -o odd.fits")
        run("hcluster odd.fits -o odd --clusters 2 --no-report")
        self.open(self.serve("../odd")[1])
        self.assertEqual(set(self.texts(".tile:has(img) .id")), set(MARKUP))
        self.find("#new-label").send_keys("=A1" + Keys.ENTER)
        self.press("111111")
        exported = {row["id"].removeprefix("'"): row for row in self.export()}
        for number, name in enumerate(MARKUP):
            self.assertAlmostEqual(float(exported[name]["ra"]), 48 * number / 3600, 6)
            self.assertEqual((float(exported[name]["dec"]), exported[name]["label"]), (0, "'=A1"))
        self.assertNotIn(MARKUP[3], [row["id"] for row in rows_of("odd/labels.csv")])
        self.assertIsNone(self.browser.execute_script("return window.hacked"))

    def test_it_refuses_no_token_and_any_path(self):
        url = urlsplit(self.serve("../out", "--labels", "untouched.csv")[1])
        self.assertEqual(url.hostname, "127.0.0.1")
        listening = [
            line.split()[1]
            for line in Path("/proc/net/tcp").read_text().splitlines()
            if line.split()[3] == "0A"
        ]
        self.assertEqual(
            [x for x in listening if x.endswith(f":{url.port:04X}")], [f"0100007F:{url.port:04X}"]
        )

        def status(target, body=None):
            connection = http.client.HTTPConnection(url.hostname, url.port, timeout=30)
            self.addCleanup(connection.close)
            connection.request("GET" if body is None else "POST", target, body)
            return connection.getresponse().status

        for _ in range(70):  # Connections that say nothing do not keep others out.
            self.addCleanup(socket.create_connection((url.hostname, url.port)).close)
        self.assertEqual(status(f"/?{url.query}"), 200)
        stalled = socket.create_connection((url.hostname, url.port), timeout=60)
        self.addCleanup(stalled.close)
        stalled.sendall(f"POST /api/run?{url.query} HTTP/1.1\r\nContent-Length: 9\r\n\r\n".encode())
        self.assertEqual(status(f"/api/label?{url.query}", "[" * 20_000_000), 413)
        label = json.dumps({"rows": [0], "label": "x"})
        for query in ("", "?token=", f"?{url.query[:-1]}", f"?{url.query}0"):
            self.assertEqual(status(f"/{query}"), 403)
            self.assertEqual(status(f"/api/label{query}", label), 403)
        for path in (
            "/../sim.csv",
            "/%2e%2e/sim.csv",
            "//" + str(Path("sim.csv").resolve()),
            "/clusters.csv",
            "/api/../../sim.csv",
        ):
            self.assertEqual(status(f"{path}?{url.query}"), 404)
            self.assertEqual(status(f"{path}?{url.query}", "{}"), 404)
        for body in (
            "{",
            "[]",
            "[" * 100_000,
            '{"rows": [300], "label": "x"}',
            '{"rows": [-1], "label": "x"}',
            '{"rows": [0], "label": "a\\nb"}',
        ):
            self.assertEqual(status(f"/api/label?{url.query}", body), 400)
        self.assertFalse(Path("saved/untouched.csv").exists())
        taken = subprocess.run(
            ["hcluster", "explore", "out", "--port", str(url.port)],
            capture_output=True,
            text=True,
            timeout=60,
        )
        self.assertIn("cannot listen on --port", taken.stderr)
        self.assertEqual(stalled.recv(100), b"")


if __name__ == "__main__":
    if page is None or not shutil.which("chromedriver"):
        print("skipped: this needs Chromium, its driver and Selenium")
        sys.exit(SKIPPED)
    os.environ["PATH"] = f"{Path(sys.argv.pop(1)).resolve()}:{os.environ['PATH']}"
    unittest.main()
