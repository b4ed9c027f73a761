"""Every link of the manual leads to a file, and to a heading there. Usage: links_test.py ROOT"""

import re
import sys
from pathlib import Path


def anchors_in(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


root = Path(sys.argv[1])
broken = []
for page in [*root.glob("*.md"), *root.glob("docs/*.md")]:
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_in(target)):
            broken.append(f"{page.name}: {path}#{anchor}")
assert not broken, "\n".join(broken)
