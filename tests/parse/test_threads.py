"""Two logs in one text, and texts that only mention a log."""

import difflib
import re
from pathlib import Path

import pytest
from support import H100, POCL, device, edited, report, text_of, write

import clparse

GOOD, WORSE = text_of(H100), edited(H100, {"Max work group size": 256})
NO_PLATFORM = "Number of platforms                               0"


def quoted(text, depth=1):
    return re.sub(r"(?m)^(?=.|\n)", "> " * depth, text)


def verdict(text):
    return clparse.compare(write("thread.txt", text)).verdict


@pytest.mark.parametrize(
    "thread",
    [
        f"{GOOD}\nand\n\n{WORSE}",
        f"Before:\n{GOOD}\nAfter the upgrade:\n{WORSE}",
        f"After the upgrade:\n```\n$ clinfo\n{WORSE}```\nBefore:\n```\n$ clinfo\n{GOOD}```\n",
        f"It broke:\n{WORSE}\nAfter a reboot, too. This is what it used to say:\n{GOOD}",
        f"Now I get this:\n\n{WORSE}\nOn Tuesday you wrote:\n{quoted(GOOD)}",
        f"{quoted(WORSE)}\n{quoted(GOOD, 2)}",
        f"{quoted(GOOD)}\nThanks. Now:\n{WORSE}",
        f"Before:\n{GOOD}\nNow:\n{quoted(WORSE)}",
    ],
    ids=range(8),
)
def test_quoting_and_wording_show_which_log_is_old(thread):
    assert verdict(thread) == "fail"


@pytest.mark.parametrize(
    "thread",
    [f"Before:\n{GOOD}\nYou wrote:\n> Now:\n{quoted(WORSE)}", f"Now:\n{WORSE}\nFor comparison:\n{GOOD}"],
    ids=["conflict", "too little"],
)
def test_the_order_is_asked_for_where_the_signs_conflict(thread):
    with pytest.raises(clparse.ClparseError, match="cannot tell which"):
        verdict(thread)


@pytest.mark.parametrize("make", [difflib.context_diff, difflib.unified_diff])
@pytest.mark.parametrize("context", [3, 500])
def test_a_pasted_diff_has_an_old_and_a_new_side(make, context):
    old = GOOD.replace("  Platform Vendor ", "  Future label    ")
    new = WORSE.replace("  Device Type", "  Future label                                    1\n  Device Type")
    patch = "".join(make(old.splitlines(True), new.splitlines(True), "old.txt", "new.txt", n=context))
    sizes = [
        each.properties.get("CL_DEVICE_MAX_WORK_GROUP_SIZE") for one in clparse.loads(patch) for each in one.devices
    ]
    assert [size for size in sizes if size] == [1024, 256]
    if context > 3:
        assert verdict(patch) == "fail"


def test_a_diff_that_starts_with_an_added_line_keeps_its_sides():
    patch = "2a3\n>   Device Name   A\n9c10\n<   Max compute units   8\n---\n>   Max compute units   4\n"
    assert verdict(patch) != "pass"


@pytest.mark.parametrize(
    "source",
    [
        f'EXPECTED = [\n    "{NO_PLATFORM}",\n    "Number of platforms 1",\n]\n',
        f'const char *none = "{NO_PLATFORM}\\n";\n',
        f'def test_none():\n    # {NO_PLATFORM}\n    assert "clGetPlatformIDs(-1001)" in out\n',
        f'if clinfo | grep -q "{NO_PLATFORM}"; then\n  exit 1\nfi\n',
        f'EMPTY = """\n{NO_PLATFORM}\n"""\n',
        f"cat > fake.txt <<EOF\n{NO_PLATFORM}\nEOF\n",
    ],
)
def test_source_code_that_mentions_a_line_is_no_log(source):
    with pytest.raises(clparse.ClparseError, match="holds no"):
        clparse.loads(source)


def test_a_whole_log_in_source_code_is_still_a_log():
    assert report(f"LOG = {GOOD!r}\n").complete


def test_a_grep_gives_one_platforms_list_to_no_other():
    parts = [text_of(log).split("\n\n") for log in (POCL, H100)]
    described = [part[0].partition("\n")[2] for part in parts]
    both = "\n\n".join([f"{NO_PLATFORM[:-1]}2\n{described[0]}", described[1], parts[0][1], parts[1][1]]) + "\n"
    grep = report("".join(line for line in both.splitlines(True) if "device" in line.lower()))
    assert not any(platform.properties and platform.devices for platform in grep.platforms)
    assert clparse.compare(report(both), grep).verdict == clparse.compare(report(text_of(POCL)), grep).verdict != "fail"


@pytest.mark.parametrize(
    "above", ["No OpenCL here\n", f"$ clinfo\n{NO_PLATFORM}\n", f"{NO_PLATFORM}\nNo OpenCL here\n"]
)
@pytest.mark.parametrize("label", ["Device name", "Device Name"])
def test_a_computers_own_name_is_no_device(above, label):
    try:
        found = clparse.loads(f"{above}{label}\tMY-PC\nProcessor\tIntel(R) Core(TM) i5\n")
    except clparse.ClparseError:
        found = []
    assert [each.devices for each in found] == [[]] * above.count("Number")


def test_ragged_columns_make_no_echo_of_a_name():
    ragged = re.sub(r"(\n\n  Platform Name)  ", r"\1", GOOD).replace("  Device Name  ", "  Device Name")
    assert report(ragged).complete


def test_a_list_keeps_its_last_name_above_an_unknown_line():
    listing = "Platform #0: Intel(R) OpenCL Graphics\n `-- Device #0: Intel(R) Arc(TM) A380 Graphics\n"
    for text in (f"{listing}+ date -Is\n$ ls\n", f"FATAL: Cannot query EU total parameter!\n{listing}"):
        assert device(text).name == "Intel(R) Arc(TM) A380 Graphics"


def test_one_stray_byte_harms_no_other_character():
    Path("log.txt").write_bytes(
        b"caf\xe9\n" + edited(POCL, {"Device Name": "Radeon\u2122 \u00e9 \u663e\u5361"}).encode()
    )
    assert clparse.load("log.txt").devices[0].name == "Radeon\u2122 \u00e9 \u663e\u5361"


def test_an_archive_and_an_address_get_advice():
    Path("log.zip").write_bytes(b"PK\x03\x04\x14\0\0\0\x08\0" + bytes(range(256)))
    for name, advice in (("log.zip", "unpack it first"), ("https://example.org/log.txt", "save the page")):
        with pytest.raises(clparse.ClparseError, match=advice):
            clparse.load(name)


def test_a_list_of_one_empty_platform_is_a_log_among_prose():
    assert report("Here it is:\n```\nPlatform #0: rusticl\n```\nAny idea?\n").platforms[0].name == "rusticl"
