"""Of a long text only an excerpt is read, and that changes no result."""

import tracemalloc

import pytest
from support import LOGS, POCL, column, device, text_of
from test_pastes import LAYOUTS

import clparse

NOISE = "ok\n" * 1249 + "[ 42%] Building CXX object src/a.dir/b.cpp.o\n"


def reads_the_same(text, monkeypatch):
    text = f"{NOISE * 2}$ clinfo\n{NOISE * 2}{text}\n{NOISE * 2}"
    found = clparse.loads(text)
    monkeypatch.setattr("clparse.parse.paste.excerpts._FEW", len(text))
    return found == clparse.loads(text)


@pytest.mark.parametrize("log", [log for log in LOGS if "raw-list" not in log])
def test_a_log_amid_other_text(log, monkeypatch):
    assert reads_the_same(text_of(log), monkeypatch)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_pasted_fragment_amid_other_text(layout, monkeypatch):
    assert reads_the_same(LAYOUTS[layout](column({"Max compute units": 8, "Image support": "Yes"})), monkeypatch)


def test_a_list_of_many_pages_is_whole():
    names = [f"cl_vendor_number{number}" for number in range(6000)]
    text = column({"Device Extensions": "\n".join(names), "Image support": "Yes"})
    assert device(text).properties["CL_DEVICE_EXTENSIONS"] == sorted(names)


def test_other_text_takes_no_memory_by_the_line():
    text = "ok\n" * 300_000 + text_of(POCL)
    device(NOISE * 4 + text_of(POCL))
    tracemalloc.start()
    (report,) = clparse.loads(text)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert report.complete and report.source.first_line == 300_001 and peak < 10 * len(text)


FILLERS = {
    "short lines": ("", "ok\n", "{}"),
    "a web page": ("<html><body>\n", "<p>a line</p>\n", "<pre>\n{}</pre>\n"),
    "JSON lines": ("", '{"level": "info"}\n', "{}"),
    "a mail": ("Content-Transfer-Encoding: quoted-printable\n\n", "a=3Db, and so forth=\n\nok\n", "{}"),
}


@pytest.mark.parametrize("kind", FILLERS)
def test_a_long_text_needs_a_few_times_its_size_and_keeps_its_line_numbers(kind):
    head, filler, form = FILLERS[kind]
    (plain,) = clparse.loads(text_of(POCL))

    def peak_after(count):
        text = head + filler * count + form.format(text_of(POCL))
        tracemalloc.start()
        (report,) = clparse.loads(text)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert report.devices[0].properties == plain.devices[0].properties
        assert report.source.first_line == text.count("\n", 0, text.index("Number of platforms")) + 1
        return peak

    peak_after(4500)  # loads what is loaded once
    assert peak_after(10_000) - peak_after(5000) < 10 * 5000 * len(filler)
