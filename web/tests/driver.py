"""Serves the built page on loopback and uses it in Chromium, for the tests and the benchmark."""

import shutil
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from playwright.sync_api import sync_playwright

SITE = Path(__file__).resolve().parents[1] / "dist"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def served():
    """Give the page's address. It is beneath the server's root, as it is on GitHub Pages."""
    assert (SITE / "sizes.json").exists(), "build the page first: python web/build.py"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=SITE.parent)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{SITE.name}/"
        server.shutdown()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )


class Visitor:
    """A person at the page, in a browser profile of their own."""

    def __init__(self, browser):
        self.context = browser.new_context(
            viewport={"width": 1280, "height": 800}, permissions=["clipboard-read", "clipboard-write"]
        )
        self.context.set_default_timeout(90_000)
        self.page = self.context.new_page()
        self.boxes = self.page.locator("#inputs textarea")
        self.report = self.page.frame_locator("#report iframe")
        self.requests, self.faults = [], []
        self.context.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.faults.append(error))

    def wait_for(self, state):
        self.page.wait_for_selector(f"#status[data-state={state}]")

    def wait_for_the_answer(self):
        self.page.wait_for_selector("#answer[aria-busy=false]")

    def press(self, name):
        self.page.get_by_role("button", name=name).click()

    def paste(self, text):
        """Paste with the keyboard, wherever the focus is."""
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.page.keyboard.press("Control+V")

    def open(self, *files):
        with self.page.expect_file_chooser() as chooser:
            self.press("Open files")
        chooser.value.set_files(files)

    def reply(self):
        """Return what "Copy reply" puts on the clipboard."""
        assert self.error() == ""
        self.page.evaluate("navigator.clipboard.writeText('')")
        self.page.locator("#copy").click()
        return self.page.evaluate("navigator.clipboard.readText()")

    def saved_report(self):
        self.wait_for_the_answer()
        with self.page.expect_download() as download:
            self.press("Save report")
        return Path(download.value.path()).read_text(encoding="utf-8")

    def error(self):
        self.wait_for_the_answer()
        return self.page.locator("#error-text").text_content()

    def clear(self):
        if self.page.locator("#clear").is_visible():
            self.press("Clear")
        elif self.page.locator(".remove").is_visible():
            self.press("Remove this log")
        self.boxes.first.focus()
