"""A log that is read from a sibling's gives what it would give alone, and many logs in one text what each would."""

import random
import re
from string import hexdigits

import pytest
from support import H100, H100_AMD, POCL, clean, column, report, reports_of, text_of, values

import clparse
from clparse.parse import siblings

LOGS = [H100, H100_AMD, POCL, "multi-platform/amd.txt", "multi-platform/clinfo.txt"]


def with_other_digits(text, rng):
    """Any digit may change: one of a value, a count, a name or a label."""
    characters = list(text)
    for found in rng.sample(list(re.finditer(r"\d", text)), rng.randint(1, 2)):
        characters[found.start()] = rng.choice(rng.choice(["0123456789", hexdigits]))
    return "".join(characters)


@pytest.mark.parametrize("log", LOGS)
def test_a_sibling_changes_no_answer(log, monkeypatch):
    rng = random.Random(log)
    texts = [text_of(log), *(with_other_digits(text_of(log), rng) for _ in range(60))]
    assert any(siblings.siblings_of(text).read(text, "") for text in texts[1:] if reports_of(texts[0]))
    in_company = [clparse.dumps(reports_of(text)) for text in texts]
    monkeypatch.setattr(siblings.Siblings, "read", lambda *_: None)
    assert in_company == [clparse.dumps(reports_of(text)) for text in texts]


def test_changing_a_report_changes_no_later_one():
    for _ in range(3):
        found = report(text_of(H100)).devices[0]
        assert "cl_khr_fp64" in found.properties["CL_DEVICE_EXTENSIONS"] and found.lines and not found.failed.get("x")
        found.properties["CL_DEVICE_EXTENSIONS"].clear()
        found.lines.clear()
        found.failed["x"] = "y"


@pytest.mark.parametrize("between", ["", "$ clinfo\n", "$ clinfo | head -999\n"])
def test_each_of_very_many_logs_in_one_text_is_read_alike(between):
    found = clparse.loads(f"{between}{text_of(POCL)}" * 120)
    assert values(found) == values([clean(POCL)]) * 120
    assert len({(each.complete, each.source.last_line - each.source.first_line) for each in found}) == 1


def test_a_line_that_may_be_cropped_is_never_read_from_a_sibling():
    def fragment(*ends):
        labels = ("Device UUID", "Driver UUID", "Device Name", "Device UUID")
        lines = (
            column({label: f"11111111-2222-3333-{end}-55555555{end}"}) for label, end in zip(labels, ends, strict=True)
        )
        return f"clinfo: /usr/lib/libOpenCL.so.1: {'no version information available ' * 3}\n{''.join(lines)}"

    first, second = fragment(1111, 1111, 1111, 1111), fragment(2222, 1111, 1111, 3333)
    assert reports_of(first) and siblings.siblings_of(second).read(second, "") is None
