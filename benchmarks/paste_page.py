"""Measures the built paste page: its size, and its times to an answer in Chromium over loopback."""

import gzip
import sys
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "web/tests"))

from driver import SITE, Visitor, chromium, served  # noqa: E402

VISITS = 3
# None of these is among the examples, with which the page warms up.
LOGS = [
    (ROOT / "fixtures" / name / "clinfo.txt").read_text() for name in ("pocl-3.1", "pocl-3.1-wg256", "multi-platform")
]
# Pastes a text, and gives the page's clock in milliseconds then and when the report has loaded.
PASTE = """text => new Promise(resolve => {
    const start = performance.now(), clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.getElementById("report").addEventListener("load", () => resolve([start, performance.now()]), true);
    document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
})"""


def visit(browser, address):
    """Return the milliseconds of each step of one visit with an empty cache."""
    visitor = Visitor(browser)
    visitor.page.goto(address)
    usable, answered = visitor.page.evaluate(PASTE, LOGS[0])
    times = {"takes a paste": usable, "first answer, from opening the page": answered}
    visitor.wait_for("ready")
    visitor.clear()
    for job, text in zip(("diagnosis", "diff", "comparison"), LOGS, strict=True):
        start, end = visitor.page.evaluate(PASTE, text)
        times[f"{job}, from the paste"] = end - start
    visitor.context.close()
    return times


def main():
    files = [file.read_bytes() for file in SITE.rglob("*") if file.is_file()]
    compressed = sum(len(gzip.compress(data, 6)) for data in files)
    print(f"size: {sum(map(len, files)) / 1e6:.1f} MB, {compressed / 1e6:.1f} MB with gzip")
    with served() as address, chromium() as browser:
        visits = [visit(browser, address) for _ in range(VISITS)]
    for step in visits[0]:
        times = [each[step] / 1000 for each in visits]
        print(f"{step}: {median(times):.2f} s ({min(times):.2f} to {max(times):.2f})")


if __name__ == "__main__":
    main()
