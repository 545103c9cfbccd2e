"""Whatever carried a log, and whatever stands beside it, changes no answer. CLPARSE_ROUNDS runs more trials."""

import html
import json
import os
import random
import re

import pytest
from carriers import CARRIERS, collapsed, cropped, false_findings, in_records, wrong_values
from damage import DAMAGES
from support import H100, H100_AMD, POCL, clean, column, device, report, reports_of, rules, text_of, values

import clparse

ROUNDS = int(os.environ.get("CLPARSE_ROUNDS", 4))
MULTI_AMD, CUDA, OLD_POCL = "multi-platform/amd.txt", "nvidia-h100/devicequery.txt", "pocl-3.1/clinfo-2.1.txt"
LOGS = [H100, MULTI_AMD, CUDA, OLD_POCL, "pocl-3.1/raw.txt"]
H100_JSON, CLOVER = "nvidia-h100/clinfo.json", "clover-22.3.6/amd.txt"
EXTENSIONS = "CL_DEVICE_EXTENSIONS"


def each_line(change, text):
    return "".join(f"{change(number, line)}\n" for number, line in enumerate(text.splitlines(), 1))


def seeds(*subject):
    return [f"{subject} {number}" for number in range(ROUNDS)]


@pytest.mark.parametrize("carrier", CARRIERS, ids=lambda carrier: carrier.__name__)
@pytest.mark.parametrize("log", LOGS)
def test_a_carrier_gives_no_wrong_value_and_no_false_verdict(log, carrier):
    for seed in seeds(log, carrier.__name__):
        text = carrier(text_of(log), random.Random(seed))
        found = reports_of(text)
        assert wrong_values(found, [clean(log)]) + false_findings(found, clean(log)) == [], (seed, text[:400])


@pytest.mark.parametrize("log", LOGS)
def test_the_other_side_of_a_diff_shows_a_crop(log):
    for seed in seeds(log):
        assert false_findings(reports_of(cropped(text_of(log), random.Random(seed))), clean(log)) == [], seed


@pytest.mark.parametrize("log", LOGS)
def test_a_collectors_records_are_read_whole(log):
    for seed in seeds(log):
        found = report(in_records(text_of(log), random.Random(seed)))
        assert found.complete and values([found]) == values([clean(log)]), seed


@pytest.mark.parametrize("harm", [*CARRIERS[:-1], cropped, *DAMAGES], ids=lambda harm: harm.__name__)
def test_a_harmed_neighbour_costs_a_whole_log_nothing(harm):
    for seed in seeds(harm.__name__):
        rng = random.Random(seed)
        log, other = rng.sample(LOGS, 2)
        parts = [f"```\n{text_of(log)}```\n", f"```\n{harm(text_of(other), rng) or ''}\n```\n"]
        found = reports_of("\nAnd on my laptop:\n\n".join(rng.sample(parts, 2)))
        assert any(each.complete and values([each]) == values([clean(log)]) for each in found), seed


@pytest.mark.parametrize("tag", ["host", "stream_id"])
def test_interleaved_records_of_two_sources_are_kept_apart(tag):
    for seed in seeds(tag):
        rng, waiting = random.Random(seed), {"gpu1": text_of(H100).splitlines(), "gpu2": text_of(POCL).splitlines()}
        records = []
        while sources := [name for name, lines in waiting.items() if lines]:
            name = rng.choice(sources)
            records.append(json.dumps({"time": len(records), tag: name, "message": waiting[name].pop(0)}) + "\n")
        found = clparse.loads("".join(records))
        assert sorted(map(repr, values(found))) == sorted(map(repr, values([clean(H100), clean(POCL)]))), seed


@pytest.mark.parametrize(
    "carrier",
    [
        lambda text: each_line(lambda _, line: f"{line}^M", text),
        lambda text: each_line(lambda _, line: f"{{{{{line}}}}}" if line else "", text),
        lambda text: each_line(lambda number, line: f"EVENTS\t{line}\t{1772619072000 + number}", text),
        lambda text: each_line(lambda number, line: f"{number}\n{line}", text),
        lambda text: (
            "<table>" + each_line(lambda n, line: f"<tr>\n<td>{n}</td>\n<td>{html.escape(line)}</td></tr>", text)
        ),
        lambda text: each_line(lambda _, line: json.dumps({"MESSAGE": list(line.encode()) or ""}), text),
        lambda text: "".join(json.dumps([0.1, "o", piece]) + "\n" for piece in re.findall("(?s).{1,500}", text)),
    ],
    ids=["^M", "braces", "time", "numbers", "table", "bytes", "pieces"],
)
@pytest.mark.parametrize("log", [H100, MULTI_AMD, CUDA])
def test_ordinary_carriers_are_read_whole(log, carrier):
    assert values(clparse.loads(carrier(text_of(log)))) == values([clean(log)])


def test_a_record_keeps_its_line_number():
    text = json.dumps([{"time": 1, "log": line} for line in text_of(H100).splitlines()], indent=1)
    assert "Max compute units" in text.splitlines()[device(text).lines["CL_DEVICE_MAX_COMPUTE_UNITS"] - 1]


@pytest.mark.parametrize("reorder", [reversed, sorted])
def test_lines_out_of_order_give_no_device_anothers_value(reorder):
    found = reports_of("".join(reorder(text_of(MULTI_AMD).splitlines(keepends=True))))
    assert found and wrong_values(found, [clean(MULTI_AMD)]) == []


@pytest.mark.parametrize("options", [{"indent": 2}, {"indent": 2, "sort_keys": True}, {"separators": (",", ":")}])
def test_a_json_tool_that_merges_repeated_keys_leaves_the_other_versions_unknown(options):
    def merged(text):
        return report(json.dumps(json.loads(text), **options))

    name, whole = "CL_DEVICE_OPENCL_C_ALL_VERSIONS", merged(text_of(H100_JSON))
    assert whole.complete and whole.devices[0].at_least[name] == ["OpenCL C 3.0.0"]
    assert clparse.compare(whole, whole).verdict == clparse.compare(whole, clean(H100_JSON)).verdict == "pass"
    lost = re.sub(r', "OpenCL C" : \{[^}]*3\.0\.0" \}', "", text_of(H100_JSON))
    assert clparse.compare(whole, report(lost)).verdict == "fail"
    for old, new in ((clean(H100_JSON), whole), (clean(H100_JSON), merged(lost)), (whole, merged(lost))):
        assert [(each.property, each.inconclusive) for each in clparse.compare(old, new).findings] == [(name, True)]


def in_messages(text, size):
    return "".join(f"kai 10:12 AM\n{text[at : at + size].strip()}\n" for at in range(0, len(text), size))


REWRITERS = {
    "masked": lambda text: text.replace("_images", "_***"),
    "emphasis": lambda text: re.sub(r"_([a-z0-9]+)_", r"\1", text),
    "links": lambda text: re.sub(r"\b\d+\.\d+\.\d+\b", r"\g<0><http://\g<0>>", text),
    "signs": lambda text: collapsed(text.replace("Corporation", "Corporation\xae")).replace("{", "> {", 1),
    "thousands": lambda text: re.sub(r"(?<=\s)\d{4,9}(?=\s)", lambda number: f"{int(number[0]):,}", text),
    "split name": lambda text: in_messages(text, text.index("_c_images" if "_c_images" in text else "_khr_icd") + 4),
}


@pytest.mark.parametrize("rewrite", REWRITERS)
@pytest.mark.parametrize("log", [H100_JSON, H100_AMD, POCL])
def test_a_carrier_that_rewrites_values_gives_no_wrong_one(log, rewrite):
    found = reports_of(REWRITERS[rewrite](text_of(log)))
    assert found and wrong_values(found, [clean(log)]) + false_findings(found, clean(log)) == []


def test_a_number_that_is_split_between_two_messages_is_unknown():
    text = re.sub(r"(Max compute units +1)(32)", r"\1\nkai 10:12 AM\n\2", text_of(H100))
    assert wrong_values(reports_of(text), [clean(H100)]) == []


def test_a_pagers_mark_is_no_part_of_the_only_long_line():
    text = re.sub(r"(?m)^(.{110}).+", r"\1>", text_of("pocl-3.1/simleb.txt"))
    assert ">" in text and wrong_values(reports_of(text), [clean("pocl-3.1/simleb.txt")]) == []


def test_a_list_of_float_flags_without_a_rounding_mode_has_lost_lines():
    log = "pocl-3.1/simleb-all.txt"
    found = reports_of("".join(dict.fromkeys(text_of(log).splitlines(keepends=True))))
    assert "CL_DEVICE_DOUBLE_FP_CONFIG" in found[0].devices[0].ambiguous and false_findings(found, clean(log)) == []


def test_a_filter_that_treats_platforms_unlike_gives_none_anothers_value():
    lines = text_of(MULTI_AMD).splitlines(keepends=True)
    text = "".join([lines[2], lines[8], *(line for line in lines[20:] if re.search("Name|compute|fp64", line))])
    assert all(not each.text("CL_PLATFORM_VERSION") for each in report(text).platforms)


# A real loss still fails


def with_extensions(change, log=H100_AMD):
    return re.sub(
        r"(?m)^(  (?:Platform )?Extensions:\s+)(.*)",
        lambda line: line[1] + " ".join(change(line[2].split())),
        text_of(log),
    )


def quoted(text):
    return each_line(lambda _, line: f"> {line}", text)


def collected(text):
    return each_line(lambda _, line: f"Mar  4 10:11:12 gpu01 clinfo: {line}", text)


@pytest.mark.parametrize("paste", [str, collapsed, quoted, collected])
@pytest.mark.parametrize("change", [lambda names: names[1:], lambda names: names[:-1], lambda names: names[1::2]])
@pytest.mark.parametrize("log", [H100_AMD, CLOVER])
def test_a_real_loss_fails_in_any_ordinary_paste(log, change, paste):
    assert clparse.compare(clean(log), report(paste(with_extensions(change, log)))).verdict == "fail"


def test_a_long_lists_lost_tail_is_unknown_only_after_a_collector():
    shorter = with_extensions(lambda names: names[:-3])
    verdicts = [clparse.compare(clean(H100_AMD), report(each(shorter))).verdict for each in (str, collapsed, quoted)]
    assert verdicts == ["fail"] * 3
    assert clparse.compare(clean(H100_AMD), report(collected(shorter))).verdict == "inconclusive"


def test_a_crop_loses_no_capability():
    text = re.sub(r" cl_khr_fp16.*", "", text_of(CLOVER))
    assert false_findings([report(text)], clean(CLOVER)) == []
    assert not any(each.capability for each in clparse.compare(report(text), clean(CLOVER)).findings)


def test_a_loss_before_a_cut_still_counts():
    result = clparse.compare(clean(H100_AMD), report(collected(with_extensions(lambda names: names[1:-3]))))
    assert [each.item for each in result.findings if each.kind == "regression"] == ["cl_khr_global_int32_base_atomics"]


def test_a_snapshot_keeps_the_evidence_of_a_cut():
    sides = clean(H100_AMD), report(collected(with_extensions(lambda names: names[:-3])))
    assert {*rules(clparse.compare(*(report(clparse.dumps([side])) for side in sides)))} == {"log-incomplete"}


def test_a_name_with_a_tail_is_gone_only_in_an_exact_log():
    old, new = (
        column({"Number of platforms": 1, "Platform Name": "P"})
        + column({"Platform Name": "P", "Number of devices": 1, "Device Name": name})
        + column({"Device Type": kind, "Max compute units": 2, "Device Extensions": "cl_khr_icd cl_khr_fp16"})
        for name, kind in (("Mali", "GPU"), ("Mali ok", "Accelerator"))
    )
    assert "device-removed" in rules(clparse.compare(report(old), report(new)))
    assert "device-removed" not in rules(clparse.compare(report(old), report(collapsed(new))))


# Contradictions


def test_a_size_that_its_rounded_form_contradicts_is_unknown_outside_the_exact_layout():
    text = text_of(H100).replace("85017493504 (", "8501749350 (")
    assert device(text).number("CL_DEVICE_GLOBAL_MEM_SIZE") == 8501749350
    assert "CL_DEVICE_GLOBAL_MEM_SIZE" in device(collapsed(text)).ambiguous


def test_a_cropped_list_does_not_deny_the_doubles_that_the_log_shows():
    text = re.sub(r"(Device Extensions +\S+ +\S+ +\S+).*", r"\1", text_of(OLD_POCL))
    text = each_line(lambda _, line: line[:140] if "Extensions" not in line else line, text)
    assert clparse.diagnose(report(text), require=["cl_khr_fp64"]).verdict == "inconclusive"


def test_a_platform_whose_two_names_differ_has_none():
    text = collapsed(text_of(OLD_POCL)).replace("Name Portable Computing Language", "Name Portable Computing", 1)
    assert [platform.name for platform in report(text).platforms] == ["", ""]


@pytest.mark.parametrize("name", ["Card}}", "#011 Card", "Card \u25021001 root", "Ca=\\rd", "Card (x", "Card &amp; Co"])
def test_an_odd_name_is_believed_only_in_the_exact_layout(name):
    text = text_of(H100).replace("NVIDIA H100 80GB HBM3", name)
    assert device(text).name == name
    assert "CL_DEVICE_NAME" in device(collapsed(text)).ambiguous


def test_a_tail_on_some_lines_is_no_part_of_a_text():
    text = each_line(
        lambda _, line: f"{line}   10:11:12" if "Device Name" in line or "Warp" in line else line, text_of(H100)
    )
    assert "CL_DEVICE_NAME" in device(text).ambiguous and device(text).number("CL_DEVICE_MAX_COMPUTE_UNITS") == 132


def test_two_logs_side_by_side_are_not_mixed():
    rows = zip(text_of(H100).splitlines(), text_of(POCL).splitlines(), strict=False)
    found = reports_of("".join(f"{left[:78]:80}{right[:78]}\n" for left, right in rows))
    assert found and wrong_values(found, [clean(H100), clean(POCL)]) == []


def test_a_line_that_loses_characters_gives_no_other_number():
    lossy = text_of(H100_AMD).replace("Cache type", "Cace type").replace("Address b", "Adress b")
    assert (
        clparse.compare(clean(H100_AMD), report(lossy.replace("85017493504", "8501743504"))).verdict == "inconclusive"
    )


@pytest.mark.parametrize("indent", [None, 2])
def test_a_page_of_events_from_several_streams_is_a_fleet(indent):
    logs = {"gpu1": text_of(POCL), "gpu2": "Number of platforms    0", "gpu3": text_of(POCL)}
    events = [{"logStreamName": name, "message": line} for name, log in logs.items() for line in log.splitlines()]
    found = clparse.loads(json.dumps({"events": events}, indent=indent))
    assert {each.source.host: len(each.devices) for each in found} == {"gpu1": 1, "gpu2": 0, "gpu3": 1}


def test_doubles_that_are_lost_from_the_middle_of_a_short_list_fail():
    def log(names):
        return report(
            column({"Device Name": "A", "Double-precision Floating-point support": "(cl_khr_fp64)"})
            + "    Denormals   Yes\n"
            + column({"Device Extensions": names})
        )

    old, middle, end = log("cl_khr_icd cl_khr_fp64 cl_khr_fp16"), log("cl_khr_icd cl_khr_fp16"), log("cl_khr_icd")
    assert [clparse.compare(old, new).verdict for new in (middle, end)] == ["fail", "inconclusive"]


@pytest.mark.parametrize(
    ("log", "word", "respelt"),
    [
        (H100_JSON, '"OpenCL ', '"?OpenCL '),
        (H100_JSON, '"OpenCL ', '"Opencl '),
        (H100, f"\n{' ' * 50}cl_", f"\n{' ' * 50}Cl_"),
    ],
)
def test_a_respelt_word_of_the_specification_is_unknown_though_the_layout_is_kept(log, word, respelt):
    assert word in text_of(log)
    found = reports_of(text_of(log).replace(word, respelt))
    assert found[0].devices[0].properties["CL_DEVICE_MAX_COMPUTE_UNITS"] == 132
    assert wrong_values(found, [clean(log)]) == []
    assert false_findings(found, clean(log)) == []


@pytest.mark.parametrize(("name", "expected"), [("Intel(R) OpenCL", "Intel(R) OpenCL"), ("Intel\xae OpenCL", None)])
def test_a_platform_that_shares_its_label_with_devices_has_a_plain_name(name, expected):
    found = report(
        f"Platform #0\nName: {name}\nVersion: OpenCL 3.0\n\nDevice #0\nName: Xeon\xae\nType: CPU\nVersion: OpenCL 3.0\n"
    )
    assert found.platforms[0].properties.get("CL_PLATFORM_NAME") == expected
    # What typeset the platform's name will have typeset the device's too.
    assert found.devices[0].properties.get("CL_DEVICE_NAME") == (expected and "Xeon\xae")
