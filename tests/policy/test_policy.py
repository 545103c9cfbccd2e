"""Policy files."""

from datetime import date, timedelta

import pytest
from support import FIXTURES, POCL, edited, gpu, machine, report, rules, run, text_of, write

import clparse

SMALLER = {"Max work group size": 256, "printf() buffer size": "16000000 (15.26MiB)"}
TOMORROW, YESTERDAY = (date.today() + timedelta(days) for days in (1, -1))


def compare(policy, changes=SMALLER):
    return clparse.compare(report(text_of(POCL)), report(edited(POCL, changes)), policy=write("policy.toml", policy))


def waiver(**fields):
    return "[[waivers]]\nreason = 'known'\n" + "".join(f"{key} = {value}\n" for key, value in fields.items())


@pytest.mark.parametrize(
    ("policy", "failing"),
    [
        ("", 2),
        ("fail-on = 'error'", 1),
        ("fail-on = 'never'", 0),
        ("fail-on = 'error'\n[severity]\nlimit-lowered = 'warning'", 0),
        ("fail-on = 'error'\n[severity]\nlimit-lowered = 'note'\nCL_DEVICE_PRINTF_BUFFER_SIZE = 'error'", 1),
        ("[severity]\nCL_DEVICE_PRINTF_BUFFER_SIZE = 'ignore'", 1),
        ("[tolerance]\ndefault = 5", 1),
        ("[tolerance]\nCL_DEVICE_MAX_WORK_GROUP_SIZE = 95", 1),
        (waiver(rule="'limit-lowered'", device="'pthread-*'"), 0),
        (waiver(rule="'limit-lowered'", device="'gfx*'"), 2),
        (waiver(property="'CL_DEVICE_MAX_WORK_GROUP_SIZE'", expires=date.today()), 1),
    ],
)
def test_what_fails(policy, failing):
    assert sum(found.fails for found in compare(policy).findings) == failing


def test_a_change_fails_only_if_the_policy_raises_it():
    newer = {"Driver Version": "4.0"}
    assert [compare(policy, newer).verdict for policy in ("", "[severity]\nCL_DRIVER_VERSION = 'error'")] == [
        "pass",
        "fail",
    ]


def test_waived_findings_stay_visible():
    result = compare(waiver(rule="'limit-lowered'", expires=TOMORROW))
    assert [found.waived for found in result.findings] == [f"known (until {TOMORROW})"] * 2


def test_an_expired_waiver_hides_nothing_and_is_reported():
    result = compare(waiver(rule="'limit-lowered'", expires=YESTERDAY))
    assert (result.verdict, rules(result, "policy")) == ("fail", ["waiver-expired"])


def test_an_unused_waiver_is_reported_by_the_command_that_it_is_for():
    assert rules(compare(waiver(rule="'fp64-lost'")), "policy") == ["waiver-unused"]
    assert rules(compare(waiver(rule="'zero-cache'")), "policy") == []


def test_ignoring_every_device_is_no_pass():
    assert compare("ignore-devices = ['pthread-*']").verdict == "inconclusive"


def test_an_ignored_device_may_go():
    old = report(text_of("multi-platform/amd.txt").replace("Oclgrind Simulator", "Simulator [x]"))
    new = report(
        text_of("multi-platform/amd.txt").replace("Oclgrind Simulator", "Simulator [y]").replace("134217728", "1")
    )
    assert (
        clparse.compare(old, new, policy=write("p.toml", "ignore-devices = ['simulator [?]', 'llvm*']")).verdict
        == "pass"
    )


@pytest.mark.parametrize(
    ("policy", "complaint"),
    [
        ("fail_on = 'error'", "unknown key 'fail_on'; the nearest is 'fail-on'"),
        ("fail-on = 'eror'", "unknown value 'eror'; the nearest is 'error'"),
        ("[severity]\nlimit-lower = 'note'", "the nearest is 'limit-lowered'"),
        ("[tolerance]\nCL_DEVICE_GLOBAL_MEM = 2", "the nearest is 'CL_DEVICE_GLOBAL_MEM_SIZE'"),
        (waiver(rul="'x'"), "the nearest is 'rule'"),
        (waiver(rule="'fp64-los'"), "the nearest is 'fp64-lost'"),
        (waiver(), "needs a rule"),
        ("[[waivers]]\nrule = 'fp64-lost'", "reason"),
        ("profiles = ['darktabel']", "the nearest is 'darktable'"),
        ("format = 2", "newer"),
        ("fail-on = ", "not valid TOML"),
    ],
)
def test_a_typo_is_never_ignored(policy, complaint):
    with pytest.raises(clparse.ClparseError, match=f"policy.toml: .*{complaint}"):
        compare(policy)


@pytest.mark.parametrize(("file", "header"), [("clparse.toml", ""), ("pyproject.toml", "[tool.clparse]\n")])
def test_the_file_is_found_and_flags_override_it(file, header):
    write(file, f"{header}fail-on = 'never'\n")
    logs = FIXTURES / POCL, write("new.txt", edited(POCL, SMALLER))
    assert [run("diff", *logs, *flags).returncode for flags in ([], ["--fail-on", "error"], ["--no-config"])] == [
        0,
        1,
        1,
    ]


MEMORY = "'CL_DEVICE_GLOBAL_MEM_SIZE'"


@pytest.mark.parametrize(
    ("bounds", "gib", "verdict"),
    [
        ({"at-least": "'19GiB'"}, 19.5, "pass"),
        ({"at-least": "'19GiB'"}, 19, "pass"),
        ({"at-least": "'19GiB'"}, 1, "fail"),
        ({"at-least": 19 << 30, "at-most": "'20 GiB'"}, 19.5, "pass"),
        ({"at-most": "'19GiB'"}, 19.5, "fail"),
    ],
)
def test_a_waiver_holds_within_its_bounds(bounds, gib, verdict):
    old, new = (machine(("P", [gpu("card", GLOBAL_MEM_SIZE=int(size * 2**30))])) for size in (21.5, gib))
    result = clparse.compare(old, new, policy=write("policy.toml", waiver(property=MEMORY, **bounds)))
    (found,) = result.findings
    assert (result.verdict, "its waiver holds only for at" in found.message) == (verdict, verdict == "fail")


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"rule": "'limit-lowered'", "at-least": 1}, "needs a property that is a number"),
        ({"property": "'CL_DEVICE_NAME'", "at-least": 1}, "needs a property that is a number"),
        ({"property": MEMORY, "at-least": "'much'"}, "is not a size"),
        ({"property": "'CL_DEVICE_MAX_COMPUTE_UNITS'", "at-least": "'1GiB'"}, "is not a number"),
        ({"property": MEMORY, "at-least": 2, "at-most": 1}, "above its at-most"),
    ],
)
def test_a_bound_that_makes_no_sense_is_refused(fields, error):
    with pytest.raises(clparse.ClparseError, match=error):
        compare(waiver(**fields))


@pytest.mark.parametrize(
    ("policy", "error"),
    [
        ("# gate = 1\n" + waiver(item="'x'", gate="'needs'"), r"'gate' stands below \[\[waivers.*first table \(line 5"),
        ("fail-on = 'note'\n[severity]\nfail-on = 'error'", r"'fail-on' stands below \[severity\].*\(line 3"),
        ("[tolerance]\nrequire = [\n'fp64']", r"'require' stands below \[tolerance\].*\(line 2"),
        ("[[kernels]]\n[[kernels.runs]]\noptions = ''", r"\[\[kernels.runs\]\].*under \[\[kernels\]\] \(line 3"),
        ("[tool.clparse.severity]\ngate = 'needs'", r"under \[tool.clparse\] \(line 2"),
        (waiver(item="'x'") + waiver(rul="'x'"), r"nearest is 'rule', in \[\[waivers\]\] \(line 6"),
    ],
)
def test_a_misplaced_key_is_named_with_its_table_and_line(policy, error):
    with pytest.raises(clparse.ClparseError, match=error):
        compare(policy)


@pytest.mark.parametrize("format_name", ["text", "markdown"])
def test_findings_outside_the_gate_are_counted_in_a_sentence_or_listed_under_a_heading(format_name):
    result = compare("gate = 'needs'\nrequire = ['fp64']")
    brief, verbose = result.render(format_name), result.render(format_name, verbose=True)
    assert "The gate ignores 2 other findings" in brief and "Outside the gate" not in brief
    assert "Outside the gate" in verbose and "4096" in verbose


def test_a_finding_names_its_device_once_even_if_its_message_starts_with_that_name():
    old, new = (machine(("P", [gpu("work", MAX_WORK_GROUP_SIZE=size)])) for size in (1024, 256))
    printed = clparse.compare(old, new, require="work-group size>=512").render("github")
    assert printed.count("::work: work-group size") == 2
