"""Opens a report in headless Chromium and finds what is wrong with it.

Usage: page.py REPORT.html [FOLDER]    which also gets a screenshot of each section
"""

import json
import shutil
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

LAYOUT = """
const faults = [];
const shown = (text) => text.textContent && text.getAttribute('opacity') !== '0';
for (const chart of document.querySelectorAll('figure svg')) {
  const name = chart.querySelector('.role-title-text')?.textContent;
  if (!name) faults.push('a chart has no title');
  for (const axis of chart.querySelectorAll('.role-axis')) {
    if (!axis.querySelector('.role-axis-label')) continue;
    if (!axis.querySelector('.role-axis-title')?.textContent) faults.push(`${name}: bare axis`);
    if (![...axis.querySelectorAll('.role-axis-label text')].some(shown)) {
      faults.push(`${name}: an axis has no numbers`);
    }
  }
  if (!chart.querySelector('.role-mark > *')) faults.push(`${name}: draws nothing`);
  if (/="[^"]*\\bNaN\\b[^"]*"/.test(chart.innerHTML.replace(/data:[^"]*/g, ''))) {
    faults.push(`${name}: draws NaN`);
  }
  const frame = chart.getBoundingClientRect();
  const boxes = [...chart.querySelectorAll('text')].filter(shown)
      .map((text) => [text.textContent, text.getBoundingClientRect()]);
  boxes.forEach(([text, a], i) => {
    if (a.left < frame.left - 2 || a.right > frame.right + 2 || a.top < frame.top - 2 ||
        a.bottom > frame.bottom + 2) faults.push(`${name}: '${text}' is cut off`);
    for (const [other, b] of boxes.slice(0, i)) {
      // A box is taller than its letters.
      if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
          Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3) {
        faults.push(`${name}: '${text}' overlaps '${other}'`);
      }
    }
  });
}
if ([...document.images].some((image) => !image.naturalWidth)) faults.push('a broken picture');
if (document.documentElement.scrollWidth > innerWidth) faults.push('the page is too wide');
const words = [...document.querySelectorAll('header, section')].map((part) => part.innerText);
if (/\\b(undefined|NaN|null)\\b/.test(words.join(' '))) faults.push('a missing value is shown');
return faults;
"""


def start(downloads=None):
    options = webdriver.ChromeOptions()
    # The sandbox cannot start as root, as in a container, and only our own page is opened.
    for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "window-size=1300,1000"):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    if downloads:
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def faults_of(browser, report):
    """Console messages, requests for anything but the page itself, and faults of layout."""
    address = report.resolve().as_uri()
    browser.get("about:blank")
    browser.get_log("performance")
    browser.get(address)
    faults = []

    def settled(_):
        faults.extend(entry["message"] for entry in browser.get_log("browser"))
        return faults or browser.find_elements(By.CSS_SELECTOR, "body.drawn")

    WebDriverWait(browser, 120).until(settled)
    settled(None)
    for entry in browser.get_log("performance"):
        event = json.loads(entry["message"])["message"]
        if event["method"] == "Network.requestWillBeSent":
            url = event["params"]["request"]["url"]
            if url != address and not url.startswith(("data:", "blob:")):
                faults.append(f"a request for {url}")
    return faults + browser.execute_script(LAYOUT)


def main():
    with start() as browser:
        faults = faults_of(browser, Path(sys.argv[1]))
        for section in browser.find_elements(By.CSS_SELECTOR, "header, section"):
            if len(sys.argv) > 2:
                browser.set_window_size(1300, min(section.size["height"], 3000) + 300)
                browser.execute_script("arguments[0].scrollIntoView()", section)
                browser.save_screenshot(f"{sys.argv[2]}/{section.get_attribute('id')}.png")
    print("\n".join(faults) or "no faults")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
