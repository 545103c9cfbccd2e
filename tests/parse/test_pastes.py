"""Logs as people paste them."""

import html
import json
import pprint
import quopri
import re
import textwrap
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import H100, H100_AMD, LOGS, POCL, column, device, edited, report, rules, run, text_of, values

import clparse


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def squeeze(text):
    return " ".join(text.split())


def cells(line):
    return re.split(r"(?<=\S)\s{2,}(?=\S)", line.strip(), maxsplit=1)


def word_wrapped(width):
    return each_line(lambda line: "\n".join(textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False)))


def hard_wrapped(width):
    return each_line(lambda line: "\n".join(re.findall(f".{{1,{width}}}", line.expandtabs())))


LAYOUTS = {
    "as printed": str,
    "collapsed": each_line(squeeze),
    "one line": squeeze,
    "no-break spaces": lambda text: text.expandtabs().replace("  ", "\xa0 "),
    "mojibake": lambda text: text.expandtabs().replace("  ", "Â\xa0 "),
    "double spaced": each_line(lambda line: line + "\n"),
    "wrapped at 72": word_wrapped(72),
    "wrapped at 100": word_wrapped(100),
    "cut at 110": hard_wrapped(110),
    "table cells": each_line(lambda line: " | ".join(cells(line)) + " |"),
    "markdown table": each_line(lambda line: "| " + " | ".join(cells(line)) + " |"),
    "bold labels": each_line(lambda line: "**" + "** ".join(cells(line)) if cells(line)[1:] else line),
    "inline code": each_line(lambda line: f"`{line}`"),
    "colour": each_line(lambda line: f"\x1b[32m{line}\x1b[0m"),
}
PREFIXES = [
    "",
    "> ",
    "> > ",
    ">>> ",
    "2026-03-01T10:20:30.1234567Z ",
    "node07: ",
    "#12 0.345 ",
    "Mar  1 10:20:30 host sh[12]: ",
]
SURROUNDINGS = {
    "nothing": str,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "post": lambda text: (
        f"Hi,\nImage support is what I need. Name: any.\n```\n$ clinfo\n{text}\n```\nVersion 2 was fine.\n"
    ),
    "bbcode": lambda text: f"[code]\n{text}[/code] Thanks",
    "html": lambda text: f"<html><body><p>Mine:</p><pre><code>{html.escape(text)}</code></pre></body></html>",
    "html breaks": lambda text: "<div>" + html.escape(text).replace("  ", "&nbsp; ").replace("\n", "<br>") + "</div>",
}
SAMPLES = [POCL, H100, H100_AMD, "pocl-3.1/clinfo-2.1.txt", "multi-platform/amd.txt", "nvidia-h100/devicequery.txt"]


@given(
    st.sampled_from(SAMPLES),
    st.sampled_from(list(LAYOUTS)),
    st.sampled_from(PREFIXES),
    st.sampled_from(list(SURROUNDINGS)),
)
def test_damage_leaves_the_values_unchanged(log, layout, prefix, surrounding):
    damaged = SURROUNDINGS[surrounding](each_line(lambda line: prefix + line)(LAYOUTS[layout](text_of(log))))
    assert values(clparse.loads(damaged)) == values(clparse.loads(text_of(log)))


def loads_or_nothing(text):
    try:
        return clparse.loads(text)
    except clparse.ClparseError:
        return []


@given(st.sampled_from([log for log in LOGS if "thread" not in log]), st.floats(0, 1))
def test_a_cut_at_any_line_end_is_no_regression(log, share):
    lines = text_of(log).splitlines(keepends=True)
    whole = report(text_of(log))
    for cut in loads_or_nothing("".join(lines[: round(share * len(lines))])):
        assert not rules(clparse.compare(whole, cut), "regression")
        assert not rules(clparse.compare(cut, whole), "regression")


@given(
    st.lists(
        st.one_of(
            st.text(max_size=30), st.sampled_from([line for log in SAMPLES for line in text_of(log).splitlines()])
        )
    )
)
def test_any_input_against_itself_has_no_regression(lines):
    for found in loads_or_nothing("\n".join(lines)):
        assert not rules(clparse.compare(found, found), "regression")


@pytest.mark.parametrize(
    "damage",
    [
        str.lower,
        str.upper,
        lambda text: json.dumps({"body": f"Hi\n{text}Thanks"}),
        lambda text: textwrap.fill(squeeze(text), 90, break_long_words=False, break_on_hyphens=False) + "\n\n",
        lambda text: "".join(f"{number:6}\t{line}\n" for number, line in enumerate(text.splitlines(), 1)),
        lambda text: (
            "<table>\n"
            + each_line(
                lambda line: "<tr>\n" + "".join(f"<td>{html.escape(cell)}</td>\n" for cell in cells(line)) + "</tr>"
            )(text)
        ),
        lambda text: f"See: ```{text.rstrip()}```",
    ],
)
@pytest.mark.parametrize("log", [POCL, H100_AMD])
def test_other_kinds_of_damage(log, damage):
    assert repr(values(clparse.loads(damage(text_of(log))))).lower() == repr(values([report(text_of(log))])).lower()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    Path("log.txt").write_bytes(edited(POCL, {"Device Name": "Radeon™ é"}).replace("   ", "\xa0  ").encode(encoding))
    assert clparse.load("log.txt").devices[0].name == "Radeon™ é"


@pytest.mark.parametrize(
    "text",
    [
        "Name: my card\nThe driver version is new and image support matters to me.\n",
        "Device name: DESKTOP-1\nDriver version: 535.104\nImage support: yes please\nNumber of devices: 2\n",
        "My Max compute units 7 seems low\nNumber of platforms 0 is what I get\nI get clGetPlatformIDs(-1001) too.\n",
        "Device Version OpenCL 1.2 is too old, isn't it?\nDriver Version doesn't matter\nDevice Name is never set\n",
        "#define CL_DEVICE_NAME 0x102B\n#define CL_DEVICE_MAX_COMPUTE_UNITS 0x1002\nCL_DEVICE_NAME returns the name\n",
        "   MAX IMAGE SIZE:   16384 x 16384\n   MAX WORK GROUP SIZE:   256\n   MAX WORK ITEM DIMENSIONS: 3\n",
        "Number of platforms: 1\n  Index:  0\n  Profile:  FULL_PROFILE\n  Version:  OpenCL 1.2\n  Name:  Apple\n",
        "| NVIDIA-SMI 535.54   Driver Version: 535.54   CUDA Version: 12.2 |\n",
    ],
)
def test_prose_and_other_programs_are_no_log(text):
    with pytest.raises(clparse.ClparseError, match="holds no"):
        clparse.loads(text)


def test_rocminfo_gets_a_message_of_its_own():
    with pytest.raises(clparse.ClparseError, match=r"rocminfo.*run clinfo"):
        clparse.loads("HSA Agents\nAgent 1\n  Name:  AMD Ryzen\n  Marketing Name:  AMD Ryzen\n  Device Type:  CPU\n")


def test_prose_is_not_the_tail_of_a_value():
    found = device("Extensions: cl_khr_icd cl_amd_printf\ncl_amd_fp64 is missing from that.\n")
    assert found.properties == {"CL_DEVICE_EXTENSIONS": ["cl_amd_printf", "cl_khr_icd"]}


def test_line_numbers_point_into_the_users_file():
    page = "<html>\n<p>Hello</p>\n<pre>\n" + html.escape(text_of(POCL)) + "</pre>"
    line = device(page).lines["CL_DEVICE_MAX_COMPUTE_UNITS"]
    assert page.splitlines()[line - 1].strip().startswith("Max compute units")


def test_a_build_log_in_mid_line_is_kept():
    found = device(
        "Device Name NVC4\nMax compute units 7\n=== CL_PROGRAM_BUILD_LOG ===\n"
        "invalid source Preferred work group size multiple invalid source\nImage support No\n"
    )
    assert found.failed == {"CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE": "invalid source"}
    assert [remark.text for remark in found.unrecognized] == ["=== CL_PROGRAM_BUILD_LOG ===", "invalid source"]


def test_a_grep_gives_one_incomplete_device_for_each_line():
    found = report("$ clinfo | grep units\nMax compute units: 4\nMax compute units: 6\n")
    assert not found.complete
    assert [each.properties for each in found.devices] == [{"CL_DEVICE_MAX_COMPUTE_UNITS": units} for units in (4, 6)]


def test_a_grep_for_names_drops_the_null_platforms_echoes():
    assert len(report("".join(line for line in text_of(POCL).splitlines(True) if "Device Name" in line)).devices) == 1


def test_two_lone_extension_lines_can_be_diffed():
    old, new = (report(f"Extensions: | {names} |\n") for names in ("cl_amd_fp64 cl_amd_vec3", "cl_amd_vec3"))
    assert rules(clparse.compare(old, new)) == ["fp64-lost"]


def test_one_line_listings():
    (cores,) = report("$ nvidia-settings -q CUDACores -t\n8704\n8704\n").devices
    adapters = report("$ aticonfig --list-adapters\n* 0. 00:01.0 AMD Radeon HD 7660G\n1. 01:00.0 AMD Radeon HD 7500\n")
    assert cores.properties == {"CUDA_CORES": 8704}
    assert [each.name for each in adapters.devices] == ["AMD Radeon HD 7660G", "AMD Radeon HD 7500"]


def test_a_number_that_the_text_stops_in_is_unknown():
    text = text_of(H100_AMD)
    found = device(text[: text.index("85017493504") + 4])
    assert "CL_DEVICE_GLOBAL_MEM_SIZE" not in found.properties
    assert "stops" in found.ambiguous["CL_DEVICE_GLOBAL_MEM_SIZE"]


def test_a_list_over_several_lines_that_is_cut_is_unknown():
    text = text_of("pocl-3.1/simleb.txt")
    assert "CL_DEVICE_EXTENSIONS" in device(text[: text.index("cl_khr_spir")].rstrip(" ")).ambiguous


def test_a_last_line_cut_in_mid_name_is_no_loss():
    text = text_of(H100_AMD)
    whole, cut = report(text), report(text[: text.rindex("cl_khr_fp64") + 9])
    assert (clparse.compare(whole, cut).verdict, clparse.compare(cut, whole).verdict) == ("inconclusive", "pass")


def test_values_around_an_elision_may_be_two_devices_and_give_no_verdict():
    text = text_of("multi-platform/amd.txt")
    spliced = report(text[: text.index("  Cache type")] + "...\n" + text[text.rindex("  Cache type") :])
    assert "CL_DEVICE_GLOBAL_MEM_SIZE" in spliced.devices[0].assumed
    assert clparse.compare(report(text), spliced).verdict == "inconclusive"


def test_flags_past_an_elision_are_not_the_heading_above():
    found = device(
        "Device Name  x\nSingle-precision Floating-point support  (core)\n Denormals  No\n...\n Round to zero  Yes\n"
    )
    assert found.properties["CL_DEVICE_SINGLE_FP_CONFIG"] == {"CL_FP_DENORM": False}


@pytest.mark.parametrize(
    "patch",
    [
        "3c3\n<   Max compute units   8\n---\n>   Max compute units   4\n",
        "--- a\n+++ b\n@@ -1,2 +1,2 @@\n   Device Name   A\n-  Max compute units   8\n+  Max compute units   4\n",
    ],
)
def test_a_pasted_diff_is_two_logs(patch):
    assert [each.devices[0].number("CL_DEVICE_MAX_COMPUTE_UNITS") for each in clparse.loads(patch)] == [8, 4]


def test_interleaved_hosts_are_kept_apart():
    text = "n1:  Device Name  A\nn2:  Device Name  B\nn2:  Max compute units  4\nn1:  Max compute units  8\n"
    found = {
        each.devices[0].name: each.devices[0].number("CL_DEVICE_MAX_COMPUTE_UNITS") for each in clparse.loads(text)
    }
    assert found == {"A": 8, "B": 4}


def test_a_fragment_from_elsewhere_does_not_join_a_cut_log():
    text = (
        column({"Device Name": "A", "Max compute units": 8})
        + "```\nMy friend has:\n```\n"
        + column({"Image support": "No"})
    )
    assert [len(each.devices[0].properties) for each in clparse.loads(text)] == [2, 1]


def test_show_lines():
    text = "Hello\n" + column({"Device Name": "A", "Future": 1, "Max compute units": 8})
    lines = [squeeze(line) for line in run("parse", "--show-lines", "-", stdin=text).stdout.splitlines()]
    assert {"1 skipped Hello", "3 not understood Future 1", "4 used Max compute units 8"} <= set(lines)
    assert "-> CL_DEVICE_MAX_COMPUTE_UNITS" in lines


def test_a_saved_email():
    mail = "Content-Transfer-Encoding: quoted-printable\n\n" + quopri.encodestring(text_of(H100).encode()).decode()
    assert values(clparse.loads(mail)) == values([report(text_of(H100))])


def test_html_whose_source_is_wrapped():
    page = "<div>" + text_of(H100_AMD).replace("\n", "<br>").replace("80GB HBM3", "80GB\nHBM3") + "</div>"
    assert values(clparse.loads(page)) == values([report(text_of(H100_AMD))])


def hanging(line, width):
    """As `fmt` and editors do."""
    indent = re.match(" {0,4}", line)[0]
    return textwrap.fill(line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)


def hanging_at_hyphens(line, width):
    return textwrap.fill(line, width, subsequent_indent=re.match(" {0,4}", line)[0])


def folded_at_spaces(line, width):
    """As `fold -s` does."""
    line = line.expandtabs()
    end = line.rfind(" ", 0, width) + 1 or width
    return line if len(line) <= width else f"{line[:end]}\n{folded_at_spaces(line[end:], width)}"


@pytest.mark.parametrize("wrap", [textwrap.fill, folded_at_spaces, hanging, hanging_at_hyphens])
@pytest.mark.parametrize("log", [POCL, "multi-platform/clinfo.txt", "multi-platform/amd.txt", "pocl-3.1/raw.txt"])
def test_wrapping_between_words_and_at_hyphens_gives_no_wrong_value(log, wrap):
    whole = report(text_of(log))
    for width in (70, 72, 76, 79, 80, 90, 100, 120):
        wrapped = report("".join(wrap(line, width) + "\n" for line in text_of(log).splitlines()))
        assert [each.name for each in wrapped.devices] == [each.name for each in whole.devices]
        for read, truth in zip((*wrapped.platforms, *wrapped.devices), (*whole.platforms, *whole.devices), strict=True):
            assert read.properties == {name: truth.properties[name] for name in read.properties}, width


@pytest.mark.parametrize("wrap", [textwrap.fill, folded_at_spaces, hanging])
@pytest.mark.parametrize(
    "log", ["pocl-3.1/simleb.txt", "pocl-1.3/amd-aborted.txt", "applications/hashcat-6.2.6.txt", "pocl-5.0/clinfo.txt"]
)
def test_a_text_does_not_lose_its_end_where_few_lines_wrap(log, wrap):
    def texts(text):
        blocks = [block for each in clparse.loads(text) for block in (*each.platforms, *each.devices)]
        return {block.text(name) for block in blocks for name in block.properties} - {""}

    for width in (62, 66, 72, 76, 80, 100, 120):
        read = texts("".join(wrap(line, width) + "\n" for line in text_of(log).splitlines()))
        assert read and read <= texts(text_of(log)), width


def test_the_rest_of_a_version_is_no_drivers_message():
    wrapped = word_wrapped(100)(text_of(POCL)).replace("OpenCL C 1.2 PoCL", "OpenCL C 1.2\nbeignet 1.3")
    assert "CL_DEVICE_OPENCL_C_VERSION" in device(wrapped).ambiguous


@pytest.mark.parametrize("words", ["the new card", "clinfo: /usr/lib/libOpenCL.so.1: no version information available"])
def test_other_words_below_a_name_leave_it_known(words):
    remarked = text_of(H100).replace("HBM3\n", f"HBM3\n{words}\n", 1)
    assert device(remarked).name == "NVIDIA H100 80GB HBM3"


def test_a_list_whose_rest_could_not_be_joined_loses_nothing():
    whole = re.sub("Built-in kernels  .*", "Built-in kernels  add;blur_rows;sum", text_of(POCL))
    broken = whole.replace("blur_rows", "blur_r\nows")
    assert "CL_DEVICE_BUILT_IN_KERNELS" in device(broken).ambiguous
    for old, new in permutations([whole, broken]):
        assert clparse.compare(report(old), report(new)).verdict != "fail"


def test_two_extensions_are_not_joined_into_one():
    first, second = "  Device Extensions     cl_khr_icd cl_khr_f", "p16 cl_khr_spir cl_khr_gl_event cl_khr_fp64"
    assert len(first) == len(second)
    read = device(f"  Device Name           Cayman\n{first}\n{second}\ncl_khr_depth_images\n")
    assert read.properties["CL_DEVICE_EXTENSIONS"] == sorted(
        f"cl_khr_{name}" for name in ("icd", "fp16", "spir", "gl_event", "fp64", "depth_images")
    )


def test_a_number_that_a_terminal_broke_is_not_two():
    log = "nvidia-h100/devicequery.txt"
    assert "CUDA_MAX_TEXTURE_SIZES" in device(text_of(log)).properties
    assert "CUDA_MAX_TEXTURE_SIZES" not in device(text_of(log).replace("3D=(16384", "3D=(1638\n4")).properties


@pytest.mark.parametrize(
    "listed",
    [
        lambda lines: json.dumps({"out.stdout_lines": lines}, indent=4),
        lambda lines: pprint.pformat(lines, width=10_000),
        pprint.pformat,
        lambda lines: pprint.pformat(lines, compact=True, width=200),
        lambda lines: pprint.pformat(tuple(lines)),
        lambda lines: json.dumps([f"> {line}" for line in lines], indent=4),
        lambda lines: re.sub(" +", " ", json.dumps(lines, indent=4)),
        lambda lines: "".join(f'"{line}"\n' for line in lines),
    ],
)
def test_a_list_with_one_line_in_each_literal(listed):
    assert values(clparse.loads(listed(text_of(H100).splitlines()))) == values(clparse.loads(text_of(H100)))


@pytest.mark.parametrize("log", [H100, H100_AMD, "pocl-3.1/clinfo.json"])
@pytest.mark.parametrize(
    "exported",
    [
        lambda lines: json.dumps({"cooked": "<p>Mine:</p>\n<pre><code>" + "\n".join(lines) + "</code></pre>"}),
        lambda lines: json.dumps({"cooked": "<p>" + "<br>\n".join(lines) + "</p>"}, indent=1),
        lambda lines: json.dumps([{"body": "<br>".join(lines)}]),
        lambda lines: json.dumps({"body": "<br>".join(lines)}).replace("<", "\\u003c").replace(">", "\\u003e"),
        lambda lines: json.dumps({"text/html": [f"<span>{line}</span><br>\n" for line in lines]}, indent=1),
        lambda lines: json.dumps({"body": "".join(f"<p>{line}</p>" for line in lines)}),
        lambda lines: "$ curl posts.json\n" + repr({"cooked": "<BR>\n".join(lines)}),
        lambda lines: '{"cooked": "<p>' + "<br>\n".join(lines) + '</p>"}',
        lambda lines: "{{{\n" + "<br>\n".join(lines) + "\n}}}",
        lambda lines: json.dumps([f"<div>{line}</div>" for line in lines], indent=1),
    ],
)
def test_html_in_a_forums_json(exported, log):
    lines = [html.escape(line) for line in text_of(log).splitlines()]
    assert values(clparse.loads(exported(lines))) == values(clparse.loads(text_of(log)))


@pytest.mark.parametrize("log", [H100_AMD, "pocl-3.1/clinfo.json"])
@pytest.mark.parametrize("saved", [str, lambda post: json.dumps({"body": post})])
@pytest.mark.parametrize("words", ["```\nfor (i = 0; i<n; i++)\n```", "No <script> or `a<b` here", "Hi<br>there<br>"])
def test_markdown_with_some_html_keeps_its_code(words, saved, log):
    post = f"<details>\n{words}\n```\n{text_of(log)}```\n> Thanks\n</details>\n"
    assert values(clparse.loads(saved(post))) == values(clparse.loads(text_of(log)))


@pytest.mark.parametrize("end", ["<br>", "\n"])
def test_a_short_post_in_json_is_judged_like_a_plain_one(end):
    lines = ["$ clinfo", "Segmentation fault (core dumped)", "Why?"]
    assert clparse.triage(json.dumps({"body": end.join(lines)})).verdict == "fail"


def test_html_in_a_value_of_clinfos_json_stays_text():
    log = text_of("pocl-3.1/clinfo.json").replace("pthread-skylake-avx512-AMD EPYC", "A<br>B<br>C")
    assert device(log).name == device(json.dumps(json.loads(log), indent=1)).name == "A<br>B<br>C"


def test_a_key_does_not_join_the_text_before_it():
    log = text_of(H100_AMD)
    result = json.dumps({"rc": 0, "stdout": log.rstrip(), "stdout_lines": log.splitlines()})
    assert values(clparse.loads(f"ok: [n1] => {result}")[:1]) == values(clparse.loads(log))


def test_an_escaped_newline_is_no_part_of_a_name():
    listed = json.dumps({"stdout": text_of("pocl-3.1/list.txt")})
    assert all("\\n" not in platform.name for platform in report(listed).platforms)


@pytest.mark.parametrize("caption", ["after the upgrade it shows", "as root:", "----------------", "  <-- wrong"])
def test_a_caption_below_a_fragment_is_not_the_rest_of_its_last_value(caption):
    lines = "".join(re.findall("(?m)^  (?:Device Name|Device Version|Driver Version).*\n", text_of(H100)))
    assert clparse.loads(f"{lines}{caption}\n{lines}")[0].devices[0].text("CL_DRIVER_VERSION") == "580.178.04"


@pytest.mark.parametrize(
    "page",
    [
        lambda log: f'<html>\n<meta name="description" content="```\n$ clinfo\n{log[:300]}\n```">\n<pre>{log}</pre>',
        lambda log: f"<pre>{log}</pre>\n<script>\nvar post = {json.dumps(log)[:1500]}",
        lambda log: '"clinfo" says:<br>' + log.replace("\n", "<br>"),
    ],
)
def test_a_page_shows_its_log_once(page):
    assert values(clparse.loads(page(html.escape(text_of(H100))))) == values(clparse.loads(text_of(H100)))


def test_rows_of_quoted_csv_are_not_joined():
    rows = "".join(f'"10:00:00","{line}"\n' for line in text_of(H100).splitlines())
    assert "10:00" not in str([each.properties for found in loads_or_nothing(rows) for each in found.devices])


def test_a_snapshot_in_a_ci_log_is_named_as_the_cause():
    with pytest.raises(clparse.ClparseError, match="holds a snapshot among other text"):
        clparse.loads(f"Run clparse live\n{clparse.dumps(report(text_of(H100)))}\nDone\n")


def test_a_ci_runners_mask_is_no_value():
    masked = device(text_of(H100).replace("NVIDIA", "***"))
    assert "CL_DEVICE_NAME" in masked.ambiguous and masked.number("CL_DEVICE_MAX_COMPUTE_UNITS") == 132


def test_a_programs_list_of_labels_is_no_log():
    labels = ["Platform Name", "Platform Vendor", "Number of devices", "Device Name", "Device Vendor"]
    assert loads_or_nothing(f"LABELS = {json.dumps(labels, indent=1)}\n") == []


def test_a_line_that_was_broken_early_is_in_doubt():
    wrapped = word_wrapped(100)(text_of(POCL)).replace("skylake-avx512-AMD EPYC", "skylake-avx512-AMD\nEPYC", 1)
    assert "CL_DEVICE_NAME" in device(wrapped).ambiguous


def test_a_listing_as_a_list_of_lines():
    listing = text_of("multi-platform/list.txt")
    assert values(clparse.loads(json.dumps(listing.splitlines(), indent=4))) == values(clparse.loads(listing))


def test_a_text_that_runs_out_of_its_quotation_is_in_doubt():
    quoted = re.sub(r"(?m)^(  Device Name.*)", r"{'\1': 'and more'}", text_of(H100))
    assert "CL_DEVICE_NAME" in device(quoted).ambiguous


@pytest.mark.parametrize(
    ("log", "member"), [("pocl-3.1/simleb.txt", "Inf and NaNs"), (POCL, r"cl_khr_global_int32_base_atomics +0x.*")]
)
def test_a_list_goes_on_past_a_member_that_is_spread_over_lines(log, member):
    spread = re.sub(member, lambda found: "\n".join(found[0].split()), text_of(log))
    assert spread != text_of(log) and device(spread).properties == device(text_of(log)).properties
