"""The three answers, the kinds of gap, and the wall between readers and the marks of doubt."""

import ast
import re
from dataclasses import replace

import pytest
from support import H100, H100_AMD, POCL, ROOT, column, device, edited, gpu, machine, report, rules, text_of, values

import clparse
from clparse.model.facts import AtLeast, Because, DeviceFacts, Known, ReportFacts, Unknown
from clparse.parse.dialects import dialects

EXTENSIONS, MEMORY = "CL_DEVICE_EXTENSIONS", "CL_DEVICE_GLOBAL_MEM_SIZE"
MULTI, TWINS, CUDA = "multi-platform/clinfo.txt", "pocl-3.1-twin-devices/clinfo.txt", "nvidia-h100/devicequery.txt"
SOURCES = {path.relative_to(ROOT / "clparse"): ast.parse(path.read_text()) for path in (ROOT / "clparse").rglob("*.py")}


def nodes(kind, but_in=()):
    trees = ((path, tree) for path, tree in SOURCES.items() if not {*path.parts} & {*but_in})
    return [(str(path), node) for path, tree in trees for node in ast.walk(tree) if isinstance(node, kind)]


def test_no_reader_looks_at_the_marks_of_doubt():
    marks = {"complete", "assumed", "ambiguous", "at_least", "notes", "properties", "failed"}
    marks |= {"platform_count", "device_count"}
    writers = ("model", "parse", "live", "renumbering.py")
    assert [(path, node.attr) for path, node in nodes(ast.Attribute, writers) if node.attr in marks] == []


def test_no_code_names_a_dialect():
    compared = [(path, ast.unparse(node)) for path, node in nodes(ast.Compare, but_in=["dialects"])]
    names = "|".join(name for each in dialects() for name in (each.name, each.stem))
    assert [
        each for each in compared if re.search(rf"dialect\b.*'({names})'|dialect\.(name|stem)|source\.dialect", each[1])
    ] == []


def test_no_verdict_rests_on_the_wording_of_a_reason():
    def reworded(block):
        return replace(block, ambiguous=dict.fromkeys(block.ambiguous, "x"))

    text = edited(H100, {"Max work item sizes": "1024x1024", "Device Extensions": "cl_khr_icd ..."})
    before = report(re.sub(r"  Image support.*\n", "...\n", text))
    platforms = [replace(reworded(each), devices=list(map(reworded, each.devices))) for each in before.platforms]
    after = replace(before, platforms=platforms, notes=["x"] * len(before.notes))
    assert before.devices[0].ambiguous and before.notes
    for judge in (lambda new: clparse.compare(report(text_of(H100)), new), clparse.diagnose):
        assert (judge(before).verdict, rules(judge(before))) == (judge(after).verdict, rules(judge(after)))


def facts(text):
    return ReportFacts(report(text)).devices[0]


def until(log, words, more=0):
    return text_of(log)[: text_of(log).rindex(words) + more]


def without(log, start, end, marker=""):
    """From the first line with `start` up to the next with `end`."""
    text = text_of(log)
    first = text.index(start)
    return text[:first] + marker + text[text.index(end, first + 1) :]


def test_each_kind_of_answer():
    whole, cut = facts(text_of(H100)), facts(until(H100_AMD, "cl_khr_fp64", 9))
    assert whole.fact(MEMORY) == Known(85017493504)
    assert whole.fact("CL_DEVICE_WAVEFRONT_WIDTH_AMD").because is Because.NOT_PRINTED
    assert whole.fact("CL_DEVICE_SEMAPHORE_TYPES_KHR").because is Because.UNANSWERED
    assert cut.fact("CL_DEVICE_WAVEFRONT_WIDTH_AMD").because is Because.DAMAGE
    assert cut.fact(EXTENSIONS).value == sorted(re.findall(r"cl_khr_\w+_int32_\w+", text_of(H100_AMD))[:4])
    assert [cut.has(EXTENSIONS, name) for name in ("cl_khr_local_int32_base_atomics", "cl_khr_fp64")] == [True, None]


def test_a_number_that_is_cut_is_at_least_its_digits():
    cut = report(until(H100_AMD, "85017493504", 10))
    assert ReportFacts(cut).devices[0].fact(MEMORY) == AtLeast(
        8501749350, "the text stops in or right after this value"
    )
    verdicts = [clparse.diagnose(cut, require=[f"{MEMORY}{test}"]).verdict for test in (">=4GiB", ">=64GiB", "<4GiB")]
    assert verdicts == ["pass", "inconclusive", "fail"]
    assert clparse.loads(clparse.dumps([cut])) == [cut]


def test_what_a_cut_list_does_show_can_still_be_lost_or_gained():
    cut = report(until(H100_AMD, "cl_khr_icd", 9))
    lesser = report(text_of(H100_AMD).replace("cl_khr_3d_image_writes ", ""))
    for old, new, kind in ((cut, lesser, "regression"), (lesser, cut, "improvement")):
        assert [found.item for found in clparse.compare(old, new).findings if found.kind == kind] == [
            "cl_khr_3d_image_writes"
        ]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (text_of(MULTI), Known),
        (text_of(CUDA), Known),
        (until(H100, "  Image support"), Known),
        (until(TWINS, "  Device Name    ").rpartition("\n\nNULL")[0].rpartition("  Device Name")[0], AtLeast),
        (until(MULTI, "Number of devices"), AtLeast),
        (text_of(MULTI).partition("  Platform Name                                   rusticl")[0], AtLeast),
        (column({"Device Name": "A", "Max compute units": 8}), Unknown),
        (text_of("multi-platform/list.txt"), Unknown),
        (f"$ clinfo -l\n{text_of('multi-platform/list.txt')}$ \n", Known),
        (f"$ clinfo -l | head\n{text_of('multi-platform/list.txt')}$ \n", Unknown),
    ],
    ids=range(10),
)
def test_whether_a_list_of_devices_is_whole(text, answer):
    assert type(ReportFacts(report(text)).device_list()) is answer


@pytest.mark.parametrize(
    "marker", ["...", "[truncated]", "<snip>", "[...]", "(12 lines omitted)", "--", "etc.", "\u2026"]
)
def test_every_marker_is_the_same_gap(marker):
    found = report(without("multi-platform/amd.txt", "  Cache type", "  Local memory type", f"{marker}\n"))
    assert [each.complete for each in found.devices] == [False, True, True, True]
    assert (found.devices[0].name, found.devices[0].assumed, len(found.notes)) == ("Oclgrind Simulator", [], 1)


@pytest.mark.parametrize("marker", ["", "[truncated]\n"])
def test_a_gap_that_joins_two_devices_leaves_nothing_to_go_by(marker):
    text = text_of(MULTI)
    second = text.index("  Image support", text.index("pthread"))
    joined = report(text[: text.index("  Image support")] + marker + text[second:])
    assert {MEMORY, "CL_DEVICE_LOCAL_MEM_SIZE"} <= set(joined.devices[0].assumed)
    assert [each.assumed for each in joined.devices[1:]] == [[], []]
    assert clparse.compare(report(text), joined).verdict == "inconclusive"


def test_a_device_past_an_elision_is_on_no_platform():
    found = report(
        without(MULTI, "  Device Name", "  Device Name                                     pthread", "...\n")
    )
    assert [(each.name, len(each.devices)) for each in found.platforms][::4] == [("Oclgrind", 0), ("", 1)]


def test_a_gap_that_joins_two_platforms():
    text = without(MULTI, "  Platform Version", "  Platform Version                                OpenCL 3.0", "...\n")
    assert "CL_PLATFORM_VERSION" in report(text).platforms[0].assumed
    assert rules(clparse.compare(report(text), report(text_of(MULTI))), "improvement") == []


def test_a_cut_log_keeps_what_comes_before_the_cut():
    cut = report(until(MULTI, "  Image support"))
    assert [(each.complete, each.assumed) for each in cut.devices] == [(True, [])] * 3 + [(False, [])]
    assert cut.devices[-1].properties["CL_DEVICE_SINGLE_FP_CONFIG"]["CL_FP_INF_NAN"]


@pytest.mark.parametrize(
    ("log", "dropped"),
    [(CUDA, "global memory"), (H100, "Max 2D image"), (H100, "Local memory size"), (H100_AMD, "Constant buffer")],
)
def test_a_line_that_the_tool_always_prints_is_missed(log, dropped):
    new = report(re.sub(f".*{dropped}.*\n", "", text_of(log)))
    assert (new.complete, clparse.compare(report(text_of(log)), new).verdict) == (False, "inconclusive")


def test_a_line_that_depends_on_another_is_not_missed_without_it():
    text = edited(H100, {"Image support": "No", "Local memory type": "None"})
    assert report(re.sub(r"(?m)^(    Max .*(image|samplers).*|  Local memory size.*)\n", "", text)).complete


def test_a_filter_in_the_command_is_a_gap_even_where_the_log_looks_whole():
    piped = [
        report(f"$ clinfo | {command}\n{text_of(POCL)}").complete for command in ("grep -v x", "head -500", "tee x")
    ]
    assert piped == [False, True, True]


@pytest.mark.parametrize("width", [80, 100, 132])
def test_a_cropped_log_keeps_its_short_lines(width):
    found = facts("".join(f"{line[:width]}\n" for line in text_of(H100).splitlines()))
    assert (found.fact(MEMORY), found.has(EXTENSIONS, "cl_khr_icd")) == (Known(85017493504), None)


def test_lines_that_are_equally_long_by_themselves_are_not_cropped():
    assert report(text_of(TWINS)).complete
    assert device(edited(H100_AMD, {"Extensions": "cl_khr_icd cl_khr_spir"})).has(EXTENSIONS, "cl_khr_fp64") is False


@pytest.mark.parametrize("log", [H100, "nvidia-h100/clinfo.json"])
def test_a_redacted_name_is_no_name(log):
    hidden = report(text_of(log).replace("NVIDIA H100 80GB HBM3", "[redacted]"))
    result = clparse.compare(report(text_of(log)), hidden)
    assert (hidden.devices[0].name, result.verdict, result.pairs[0].by) == ("unnamed device", "inconclusive", "UUID")


def test_a_redacted_uuid_costs_nothing_else():
    hidden = report(edited(H100, {"Device UUID": "XXXXXXXX-XXXX-XXXX-XXXX-XXXXXXXXXXXX"}))
    assert clparse.compare(report(text_of(H100)), hidden).verdict == "pass"


def test_a_skipped_number_shows_that_a_platform_was_taken_out():
    log = "multi-platform/simleb.txt"
    found = report(without(log, "\x1b[1mPlatform #1", "\x1b[1mPlatform #2"))
    assert clparse.compare(report(text_of(log)), found).verdict == "inconclusive"


def test_a_count_shows_that_one_is_gone_and_not_which():
    old = report(text_of(TWINS))
    result = clparse.compare(old, report(text_of(POCL).partition("  Device Name")[0]))
    (gone,) = [found for found in result.findings if found.kind == "regression"]
    assert (gone.device, gone.message) == (
        None,
        "at least 1 of 2 devices gone from Portable Computing Language, going by the log's device count",
    )


def test_a_device_is_not_gone_while_a_new_platform_may_hold_it():
    old = machine(("P", [gpu("card")]))
    new = machine(("P", []), ("Q", []))
    cut = replace(new, complete=False, platforms=[new.platforms[0], replace(new.platforms[1], device_count=None)])
    assert [clparse.compare(old, each).verdict for each in (new, cut)] == ["fail", "inconclusive"]


def test_a_fragment_is_compared_only_with_the_one_device_that_it_can_be():
    fragment = report(column({"Device Name": "card", "Max work group size": 256}))
    one, two = (
        machine(("P", [gpu("card", MAX_WORK_GROUP_SIZE=size) for size in sizes])) for sizes in ([512], [512, 128])
    )
    assert [clparse.compare(old, fragment).verdict for old in (one, two)] == ["fail", "inconclusive"]


def test_two_like_greps_go_line_by_line():
    old, new = (
        report("".join(column({"Device Name": "card", "Max work group size": size}) for size in sizes))
        for sizes in ([512, 512], [512, 256])
    )
    assert [(found.rule, found.device) for found in clparse.compare(old, new).findings] == [
        ("limit-lowered", "card #2")
    ]


def test_a_log_that_counts_more_devices_than_it_shows_settles_no_requirement():
    cut = report(text_of(MULTI).partition("  Device Name                                     pthread")[0])
    assert clparse.diagnose(cut, require=["CL_DEVICE_MAX_WORK_GROUP_SIZE>1024"]).verdict == "inconclusive"


def test_a_snapshot_of_format_1_with_an_elision_is_read_with_care():
    whole = machine(("P", [gpu("a")]), ("Q", [gpu("b")]))
    first, second = whole.platforms
    platforms = [replace(first, devices=second.devices), replace(second, devices=[], device_count=None)]
    stored = replace(whole, complete=False, platforms=platforms, notes=["text is left out at line 9"])
    assert rules(clparse.compare(whole, stored), "regression") == []


def test_a_marker_in_parentheses_is_no_part_of_the_number_above():
    assert (
        report(without(H100_AMD, "  Constant buffer", "  Local memory size", "(...)\n")).notes[0].startswith("text is")
    )


@pytest.mark.parametrize(("command", "ending"), [("-l", "Segmentation fault\n"), ("-l", "^C\n"), ("-l -d 0:0", "")])
def test_a_list_that_was_stopped_or_narrowed_is_not_whole(command, ending):
    first = "".join(text_of("multi-platform/list.txt").splitlines(keepends=True)[:2])
    found = report(f"me@pc:~$ clinfo {command}\n{first}{ending}me@pc:~$\n")
    assert clparse.compare(report(text_of(MULTI)), found).verdict == "inconclusive"


@pytest.mark.parametrize("ending", ["+ 30 more", "(long list)", "[abridged]", ">"])
def test_words_after_a_list_may_say_that_it_goes_on(ending):
    found = facts(edited(H100_AMD, {"Extensions": f"cl_khr_icd cl_khr_gl_event {ending}"}))
    assert [found.has(EXTENSIONS, name) for name in ("cl_khr_icd", "cl_khr_fp64")] == [True, None]


@pytest.mark.parametrize(("width", "has"), [(100, None), (101, False)])
def test_a_lone_list_that_stops_at_a_usual_width(width, has):
    names = "cl_khr_icd cl_khr_gl_event cl_khr_gl_sharing"
    assert facts(f"Extensions:{names:>{width - 11}}\n").has(EXTENSIONS, "cl_khr_fp64") is has


def test_a_grep_is_split_into_devices_after_an_elision_too():
    device_lines = "  Board name:\t{}\n  Global memory size:\t{}\n  Name:\t{}\n"
    text = "  Platform Name:\tP\n...\n  Local memory size:\t1\n  Name:\tA\n" + device_lines.format("b", 2, "B")
    assert [(each.name, each.number(MEMORY)) for each in report(text).devices] == [("A", None), ("B", 2)]


def test_a_card_under_another_runtime_is_no_partner_while_its_own_is_cut():
    old = machine(("ROCm", [gpu("card", IMAGE_SUPPORT=True)]))
    new = machine(("Clover", [gpu("card", IMAGE_SUPPORT=False)]), ("ROCm", []))
    unlisted = [new.platforms[0], replace(new.platforms[1], device_count=None)]
    cut = replace(new, complete=False, platform_count=None, platforms=unlisted)
    assert [clparse.compare(old, each).verdict for each in (new, cut)] == ["fail", "inconclusive"]


def test_a_uuid_pairs_a_device_whose_name_was_replaced():
    new = report(text_of(H100).replace("NVIDIA H100 80GB HBM3", "<my gpu>"))
    assert clparse.compare(report(text_of(H100)), new).verdict == "pass"


def test_a_platform_without_a_name_is_missed_too():
    lines = column({"Device Name": "A", "Max compute units": 8})
    old = report(column({"Platform Version": "OpenCL 2.1"}) + lines)
    assert clparse.compare(old, report(lines)).verdict == "inconclusive"


def with_remark(log, before, occurrence):
    at = [found.start() for found in re.finditer(f"(?m)^ *{before}", text_of(log))][occurrence]
    return f"{text_of(log)[:at]}I think this is the odd one.\n{text_of(log)[at:]}"


@pytest.mark.parametrize(
    ("log", "before", "occurrence"),
    [
        (TWINS, "Device Name", 1),
        (MULTI, "Platform Name", 1),
        (MULTI, "Platform Name", -3),
        (H100, "Max compute units", 0),
    ],
)
def test_a_remark_does_not_end_a_log_that_owes_what_follows(log, before, occurrence):
    interrupted = report(with_remark(log, before, occurrence))
    assert interrupted.complete and values([interrupted]) == values([report(text_of(log))])


@pytest.mark.parametrize("upto", ["NULL platform", "  Max clock frequency"])
def test_a_device_after_a_remark_is_anothers_if_none_is_owed_or_one_is_unfinished(upto):
    log = TWINS if "clock" in upto else H100
    mine = "  Device Name" + text_of(POCL).partition("  Device Name")[2].partition("NULL platform")[0]
    first, second = clparse.loads(f"{text_of(log).partition(upto)[0]}And this is what I get.\n{mine}")
    assert (len(first.devices), len(second.devices)) == (1, 1)


def test_a_line_that_was_pasted_twice_starts_no_device():
    doubled = re.sub(r"(?m)^  Global memory size.*\n", r"\g<0>\g<0>", text_of(H100))
    assert values([report(doubled)]) == values([report(text_of(H100))])


def test_nameless_fragments_are_paired_in_their_order():
    def fragment(*units):
        return report("".join(column({"Max compute units": each, "Max work group size": 256}) for each in units))

    result = clparse.compare(fragment(8, 4), fragment(8, 2))
    assert [(pair.old_number, pair.new_number) for pair in result.pairs] == [(1, 1), (2, 2)]
    assert [(found.old, found.new) for found in result.findings if found.kind == "regression"] == [(4, 2)]


def test_a_failure_that_may_be_another_devices_is_none():
    failed = {"CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE": "error -46"}
    sure, unsure = (
        clparse.Device(properties={}, complete=False, failed=failed, assumed=names) for names in ([], [*failed])
    )
    assert [DeviceFacts(each).failure(*failed) for each in (sure, unsure)] == ["error -46", None]


def test_a_tool_that_counts_only_devices_knows_them_all_though_one_is_cut():
    assert isinstance(ReportFacts(report(until(CUDA, "  Warp size"))).device_list(), Known)


def test_a_cropped_list_of_versions_is_no_lower_bound():
    cropped = re.sub(r"(cl_khr_fp64 +0x400000) \(1.0.0\)", r"\1 (1.0.0) [...]", text_of(H100))
    assert "CL_DEVICE_EXTENSIONS_WITH_VERSION" not in facts(cropped).known
