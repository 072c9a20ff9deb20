"""Calibrates the likeness threshold on real pages.

    python benchmarks/likeness.py LIST

LIST names one HTML file a line. Each page's first screen is the reference. It is compared with itself shifted, with a
rebuild (other words, font and width, and shifted), with blank pages, and with every other page.
"""

import io
import statistics
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from uiproof.browser.discover import find_browser
from uiproof.judge.likeness import THRESHOLD, Look, likeness

REBUILD = Path(__file__).with_name("rebuild.js").read_text()


def shots(browser, file):
    page = browser.new_page(viewport={"width": 1440, "height": 900}, offline=True)
    page.goto(Path(file).resolve().as_uri())
    taken = {"reference": page.screenshot(animations="disabled")}
    page.add_style_tag(content="body { position: relative; left: 12px; top: 12px }")
    taken["shifted"] = page.screenshot(type="jpeg", animations="disabled")
    page.set_viewport_size({"width": 1366, "height": 854})
    page.evaluate(REBUILD)
    taken["rebuilt"] = page.screenshot(type="jpeg", animations="disabled")
    page.close()
    return taken


def blank(colour):
    content = io.BytesIO()
    Image.new("RGB", (1440, 900), tuple(map(round, colour))).save(content, "PNG")
    return content.getvalue()


def main(listing):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(None).path)
        pages = [shots(browser, file) for file in Path(listing).read_text().splitlines()]
    # A blank reference is refused.
    pages = [page for page in pages if not Look.of(page["reference"]).is_blank]
    scores = {"shifted": [], "rebuilt": [], "blank": [], "unrelated": []}
    ordered = 0
    for number, page in enumerate(pages):
        look = Look.of(page["reference"])
        others = [pages[(number + step) % len(pages)]["shifted"] for step in (1, 2, 3, 5, 8)]
        groups = [[page["shifted"]], [page["rebuilt"]], [blank((255, 255, 255)), blank(look.background)], others]
        own = [[likeness(look, image).score for image in group] for group in groups]
        ordered += max(own[2] + own[3]) < own[0][0]
        for name, each in zip(scores, own, strict=True):
            scores[name] += each
    for name, each in scores.items():
        low, *_, high = statistics.quantiles(each, n=20)
        passing = sum(score >= THRESHOLD for score in each)
        print(f"{name}: {low:.2f} to {high:.2f}, median {statistics.median(each):.2f}; {passing} of {len(each)} pass")
    print(f"the shifted page beats every blank and unrelated one for {ordered} of {len(pages)} references")


if __name__ == "__main__":
    main(sys.argv[1])
