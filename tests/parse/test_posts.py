"""Logs in their company: notebooks, shells, other programs and other logs."""

import gzip
import json
from pathlib import Path

import pytest
from support import FIXTURES, H100, H100_AMD, POCL, device, edited, report, rules, run, run_json, text_of, values, write

import clparse

LINES = text_of(H100).splitlines()
LIST = "Platform #0: NVIDIA CUDA\n `-- Device #0: GeForce GTX 1660\n"


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"text": [f"{line}\n" for line in LINES]}, indent=1),
        json.dumps({"text": [f"{line}\n" for line in LINES]}),
        json.dumps({"text": [repr(LINES)]}, indent=1),
        json.dumps({"body": text_of(H100).rstrip(), "id": 1}).replace("<", "\\u003c"),
        repr(text_of(H100).encode()),
        json.dumps(LINES),
        text_of(H100).replace("\n", "\\n"),
    ],
    ids=range(7),
)
def test_a_log_inside_strings(text):
    found = report(text)
    assert values([found]) == values([report(text_of(H100))])
    assert (found.complete, found.loader["CL_ICDL_OCL_VERSION"]) == (True, "OpenCL 3.0")


def test_clinfo_json_as_other_tools_write_it_again():
    document = json.loads(text_of("nvidia-h100/clinfo.json"))
    as_text = json.loads(text_of("nvidia-h100/clinfo.json"), parse_int=str)
    for text in (json.dumps(document, sort_keys=True, indent=2), json.dumps(as_text)):
        found = report(text)
        assert found.complete and found.devices[0].properties == device(json.dumps(document)).properties


def test_a_gzipped_log():
    packed = gzip.compress(text_of(POCL).encode())
    Path("log.txt.gz").write_bytes(packed)
    Path("cut.txt.gz").write_bytes(packed[:-100])
    assert values(clparse.load_all("log.txt.gz")) == values([report(text_of(POCL))])
    assert "cut.txt.gz: is not a whole gzip file" in run("show", "cut.txt.gz").stderr


def test_a_sentence_that_starts_with_a_label_is_no_device():
    text = text_of("rusticl-22.3.6-no-device/clinfo.txt").partition("NULL")[0]
    assert report(f"{text}Device Name  is never printed\n").devices == []


@pytest.mark.parametrize(("ending", "found"), [("", ["run-hung"]), ("me@pc:~$ \n", []), ("...\n", [])])
def test_a_log_that_stops_at_the_test_kernel(ending, found):
    text = text_of(H100).partition("  Preferred work group size multiple (kernel)")[0]
    assert rules(clparse.diagnose(report(text + ending))) == found


def test_a_list_below_driver_noise():
    assert device(f"$ clinfo -l\nget chip id failed: -1 [22]\nparam: 4, val: 0\n{LIST}").name == "GeForce GTX 1660"


@pytest.mark.parametrize(
    ("output", "found"), [("", ["no-platforms"]), ("Platform #0: Clover\n", ["no-devices"]), (LIST, [])]
)
def test_a_list_between_two_prompts_is_whole(output, found):
    assert rules(clparse.diagnose(report(f"me@pc:~$ clinfo -l\n{output}me@pc:~$ uname\n"))) == found


@pytest.mark.parametrize(
    "text", ["$ apt install clinfo\n$ clinfo -l\n$ reboot\n", "me@pc:~$ clinfo -l > f\nme@pc:~$\n"]
)
def test_a_command_whose_output_is_not_shown_is_no_empty_list(text):
    with pytest.raises(clparse.ClparseError, match="holds no"):
        clparse.loads(text)


def test_a_quoted_count_of_zero_does_not_beat_a_cut_log():
    post = write("post.txt", f"> Number of platforms   0\n\nNow:\n\n{text_of(H100).partition('  Image support')[0]}")
    assert "choose one with --new-log" in run("diff", FIXTURES / H100, post).stderr
    checked = run_json("check", post, "-f", "json")
    assert (checked["verdict"], [found["rule"] for found in checked["findings"]]) == ("inconclusive", ["logs-disagree"])
    assert run("check", post, "--log", 1).returncode == 1


def test_check_judges_each_log_of_a_file():
    post = write("post.txt", f"{text_of(H100)}\nAnd:\n{edited(H100, {'Image support': 'No'})}")
    assert [run("check", post, "--require", "images", *log).returncode for log in ([], ["--log", 1])] == [1, 0]


def test_rocminfos_names_are_not_devices():
    rocminfo = "  Name:  AMD Ryzen\n  Marketing Name:  AMD Ryzen\n  Name:  gfx803\n  Marketing Name:  RX 580\n"
    rocminfo += "      Name:  amdgcn-amd-amdhsa--gfx803\n"
    clinfo = "$ clinfo | grep -i name\n  Board name:\t RX 580\n  Name:\t gfx803:xnack-\n"
    assert device(clinfo + rocminfo).name == "gfx803:xnack-"
    assert device(text_of(H100_AMD).partition("  Name:")[0] + rocminfo).name == "unnamed device"


def test_lines_folded_at_the_columns_of_their_tabs():
    def folded(line):
        cut = next((at for at in range(len(line)) if len(line[: at + 1].expandtabs()) > 80), None)
        return [line] if cut is None else [line[:cut], *folded(line[cut:])]

    text = "".join(f"{piece}\n" for line in text_of("pocl-3.1/amd.txt").splitlines() for piece in folded(line))
    assert values([report(text)]) == values([report(text_of("pocl-3.1/amd.txt"))])


def test_one_device_as_clinfo_d_prints_it():
    text = text_of(H100).partition("\n\n")[2].replace("Number of devices                                 1\n", "")
    assert device(text).complete and device(text).properties == device(text_of(H100)).properties


def test_the_numbers_in_messages_are_those_that_pair_takes():
    old, new = (text_of("multi-platform/amd.txt"), text_of("multi-platform/amd.txt").replace("1576", "1024"))
    result = clparse.compare(report(old), report(new), policy=write("p.toml", 'ignore-devices = ["Oclgrind*"]'))
    assert [found.device for found in result.findings] == [f"llvmpipe (LLVM 15.0.6, 256 bits) #{n}" for n in (3, 4)]
    assert [pair.old_number for pair in result.pairs] == [2, 3, 4]


def test_a_history_says_what_diff_says():
    cut = text_of(H100_AMD).partition("  Cache type")[0]
    logs = [text_of(H100_AMD), edited(H100_AMD, {"Platform Version": "OpenCL 1.2 CUDA"}), cut]
    files = [write(f"{number}.txt", text) for number, text in enumerate(logs)]
    events = run_json("matrix", "--history", *files, "-f", "json")["events"]
    assert [(event["log"], event["rule"]) for event in events] == [
        ("1", "version-lowered"),
        ("2", "log-incomplete"),
        ("2", "version-raised"),
    ]
