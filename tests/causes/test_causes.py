"""A cause is named where a post shows it, and nowhere else."""

import contextlib
import re
import textwrap

import pytest
import yaml
from cause_examples import HARMLESS, PIECES, SYMPTOMS, TELLING
from support import FIXTURES, H100, LOGS, ROOT, rules, run, run_json, text_of, write

import clparse
from clparse.model.hardware.families import family_of
from clparse.model.properties import KERNEL_MULTIPLE

ROWS = [(cause, *row) for cause, rows in TELLING.items() for row in rows]
each_row = pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row[0]}: {row[2][:50]}")
SHARED_LOGS = ROOT.parent / "shared/logs"
WORKING = "$ clinfo -l // {amd list}"


def post(*parts):
    text = re.sub(r"\{(.+?)\}", lambda name: PIECES[name[1]], " // ".join(filter(None, parts)))
    return text.replace(" // ", "\n") + "\n"


def causes(text):
    try:
        return [cause.id for cause in clparse.triage(text).causes]
    except clparse.ClparseError:
        return []


def answer(text):
    return clparse.triage(text).causes[0].message


@each_row
def test_the_telling_lines_name_their_cause_first(row):
    cause, rest, telling, *_ = row
    result = clparse.triage(text := post(rest, telling))
    assert [each.id for each in result.causes[:1]] == [cause] and result.verdict != "pass" and not result.next
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert all(each.text in lines[each.line - 1] for each in result.causes[0].evidence)


@each_row
def test_the_cause_needs_its_lines_and_yields_to_what_rules_it_out(row):
    cause, rest, telling, *silencers = row
    assert cause not in causes(post(rest)) or answer(post(rest)) != answer(post(rest, telling))
    assert [each for each in silencers if cause in causes(post(rest, telling, each))] == []


@pytest.mark.parametrize("form", ['I do not get "{}" here.', "$ dmesg | grep '{}'", "If you see this:\n\n```\n{}\n```"])
def test_a_message_that_is_only_mentioned_is_no_evidence(form):
    messages = [
        row
        for row in ROWS
        if not re.search(r"//|\$|^It |\bintel-|nvidia-[du]", post(row[2]).strip().replace("\n", "//"))
    ]
    fooled = [
        telling
        for cause, rest, telling, *_ in messages
        if cause in causes(post(rest, "Any idea?", form.format(telling)))
    ]
    assert len(messages) > 100 and fooled == []


DAMAGES = {
    "quoted": lambda text: textwrap.indent(text, "> > ", lambda _: True),
    "coloured": lambda text: re.sub(r"(?m)^(\S+)(.*)$", "\x1b[1;31m\\1\x1b[0m\\2", text),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "fenced": lambda text: f"Here it is:\n```console\n{text}```\nThanks!\n",
    "html": lambda text: f"<html><body><pre>{text.replace('<', '&lt;')}</pre></body></html>",
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_evidence_survives_pasting(damage):
    assert [row[2] for row in ROWS if causes(DAMAGES[damage](post(*row[1:3])))[:1] != [row[0]]] == []


@pytest.mark.parametrize("width", [40, 55, 60, 72])
def test_a_wrapped_message_counts(width):
    message = "[    2.604119] kfd kfd: amdgpu: skipped device 1002:73ff, PCI rejects atomics 730<0"
    cut = "\n".join(message[at : at + 60] for at in (0, 60))
    assert causes(textwrap.fill(message, width)) == causes(cut) == ["pcie-atomics"]


@pytest.mark.parametrize("symptom", SYMPTOMS)
def test_a_symptom_names_no_cause_and_asks_for_a_few_commands(symptom):
    result = clparse.triage(post(symptom))
    assert (result.verdict, result.causes) == ("fail", []) and 2 <= len(result.next) <= 4


@pytest.mark.parametrize("noise", HARMLESS)
def test_noise_is_no_cause_and_hides_none(noise):
    assert clparse.triage(post(WORKING, noise)).verdict == "pass"
    assert causes(post("{zero}", noise)) == []
    assert causes(post(noise, "{kfd} Permission denied")) == ["permission-denied"]


@pytest.mark.parametrize("cause", ["firmware-missing", "kernel-driver-missing", "permission-denied"])
def test_a_line_about_a_missing_device_does_not_count_where_the_device_is_listed(cause):
    listed = [f"$ clinfo -l // {{{vendor} list}}" for vendor in ("amd", "intel", "nvidia")]
    about_any_gpu = [row[1] for row in TELLING[cause] if not re.search(r"1002:|controller|clinfo|cache|Mali", row[1])]
    named = [telling for telling in about_any_gpu if cause in causes(post(telling, *listed))]
    assert about_any_gpu and named == []


def kernels_build(report):
    return report.devices and not report.aborted and all(KERNEL_MULTIPLE not in each.failed for each in report.devices)


def test_a_log_that_works_has_no_cause():
    """Which logs work is read from the logs, and not from the verdict, which any cause would change."""
    paths = [*(FIXTURES / log for log in LOGS), *SHARED_LOGS.glob("wild/*"), *SHARED_LOGS.glob("captures/*/*")]
    working = []
    for path in paths:
        with contextlib.suppress(clparse.ClparseError):
            if all(map(kernels_build, clparse.load_all(path))):
                working.append(path)
    named = {path.name: causes(path.read_text(errors="replace")) for path in working}
    assert len(working) > 20 and {name: found for name, found in named.items() if found} == {}


def test_the_first_broken_link_comes_first():
    text = post(
        "amdgpu: Fatal error during GPU init",
        "Memory access fault by GPU node-1",
        "kfd kfd: skipped device 1002:67df, PCI rejects atomics",
    )
    assert causes(text) == ["pcie-atomics", "gpu-fault"]


@pytest.mark.parametrize("rest", ["u is member of render group", "{member}", "{root zero}"])
def test_no_advice_tells_a_member_to_join(rest):
    for text in (
        post("{rocm 6.1}", rest),
        post(rest, "{kfd} Permission denied") if "root" not in rest else "ERROR: clGetDeviceIDs(-1)",
    ):
        printed = run("check", "-", stdin=text).stdout
        assert not re.search(r"(?i)\bjoin\b|usermod", printed)


@pytest.mark.parametrize(
    ("words", "counts"),
    [
        ("rocminfo says: {}", True),
        ("I get `{}` every time.", True),
        ("`{}`", True),
        ("`{}` is what the others get.", False),
        ("Do you see {}?", False),
        ('Bei mir kommt kein "{}" vor.', False),
        ("Earlier I got {}, which is cured.", False),
    ],
)
def test_a_person_may_vouch_for_a_message(words, counts):
    assert bool(causes(post("{rocm 6.1}", words.format("{kfd} Permission denied")))) == counts


def test_a_suggested_setting_is_not_a_set_one():
    assert causes(post("{rocm 6.1}", "", "Can you try this? // ``` // export ROCR_VISIBLE_DEVICES=1 // ```")) == []


def test_runs_are_compared_only_where_one_thing_differs():
    failing = "$ AMD_LOG_LEVEL=4 /opt/rocm/bin/clinfo // Number of platforms    0"
    assert causes(post(failing, "$ sudo clinfo -l // {amd list}", "$ /opt/rocm/bin/clinfo -l // {amd list}")) == []


@pytest.mark.parametrize(
    ("parts", "verdict", "found"),
    [
        ([WORKING, "{navi}"], "pass", []),
        ([WORKING, "{navi}", "{tiger lake}"], "pass", ["gpu-not-offered"]),
        (
            ["$ clinfo -l // Platform #0: PoCL //  `-- Device #0: cpu-haswell // $", "{ampere}"],
            "inconclusive",
            ["gpu-not-offered", "setup-in-doubt"],
        ),
        (["$ clinfo -l | head -2 // {amd list}", "{ampere}"], "pass", []),
        ([WORKING, "HW Exception by GPU node-1 reason :GPU Hang"], "fail", ["setup-broken"]),
        (["clFinish failed: OUT_OF_RESOURCES"], "fail", ["call-failed"]),
    ],
)
def test_what_the_post_adds_to_its_logs(parts, verdict, found):
    result = clparse.triage(post(*parts))
    assert (result.verdict, rules(result)) == (verdict, found)


@pytest.mark.parametrize(
    ("vendor", "words", "family"),
    [
        ("Intel", "UHD Graphics [8086:9bc4]", "intel-gen9-to-11"),
        ("Intel", "UHD Graphics [8086:46a3]", "intel-alder-lake"),
        ("Intel", "UHD Graphics", None),
        ("AMD", "Radeon RX 580", "amd-gfx803"),
        ("AMD", "Radeon RX 5700 XT", "amd-navi1"),
        ("AMD", "FirePro W5100", "amd-bonaire"),
        ("AMD", "FirePro W7000", "amd-gfx6"),
        ("AMD", "FirePro W7100", "amd-tonga"),
        ("Intel", "Arc B390", "intel-panther-lake"),
        ("NVIDIA", "Tesla M2090", "nvidia-fermi"),
        ("NVIDIA", "Tesla M40", "nvidia-maxwell-to-volta"),
        ("NVIDIA", "GK208B [GeForce GT 730]", "nvidia-kepler"),
        ("NVIDIA", "GeForce GT 730", None),
    ],
)
def test_family(vendor, words, family):
    assert getattr(family_of(vendor, words), "id", None) == family


@pytest.mark.parametrize(
    ("driver", "shown"),
    [
        ("3614.0 (HSA1.1,LC)", " [ROCm 6.1]"),
        ("3212.0 (HSA1.1,LC)", " [ROCm 3.10 or 4.0]"),
        ("3581.0 (HSA1.1,LC)", ""),
        ("3614.0 (PAL,LC)", ""),
    ],
)
def test_show_and_diff_name_a_release_only_where_it_is_certain(driver, shown):
    log = write("log.txt", text_of(H100).replace("580.178.04", driver))
    assert f"{driver}{shown}, NVIDIA" in run("show", log).stdout
    assert f"-> {driver}{shown}\n" in run("diff", FIXTURES / H100, log).stdout


def test_diff_says_why_a_device_is_gone_and_minds_no_other_makers_trouble():
    def gone(*lines):
        result = run_json("diff", FIXTURES / H100, write("new.txt", post("{zero}", *lines)), "-f", "json")
        message = next(each["message"] for each in result["findings"] if each["rule"] == "device-removed")
        return message.partition(": ")[2], [cause["id"] for cause in result["causes"]]

    unloaded = "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver."
    assert gone(unloaded) == ("the kernel module nvidia is not loaded", ["kernel-driver-missing"])
    assert gone("ROCk module is NOT loaded, possibly no GPU devices") == gone() == ("", [])


def test_a_snapshot_keeps_what_shows_its_cause():
    log = write("log.txt", post("dlerror: libamdocl64.so: {no library} // Number of platforms    0"))
    snapshot = write("snapshot.json", run("parse", log).stdout)
    assert [cause["id"] for cause in run_json("check", snapshot, "-f", "json")["causes"]] == ["icd-library-missing"]


def test_a_chosen_log_has_only_the_evidence_around_it():
    log = write("log.txt", post("{kfd} Permission denied", "{rocm 6.1}", "{zero}"))
    assert [len(run_json("check", log, "--log", number, "-f", "json")["causes"]) for number in (1, 2)] == [1, 0]


def test_a_post_without_a_log():
    assert run("check", "-", stdin="My printer is on fire.\nSegmentation fault\n").returncode == 2
    result = run_json("check", "-", "--require", "fp64", "-f", "json", stdin="clFinish failed: OUT_OF_RESOURCES\n")
    assert [each["rule"] for each in result["findings"]] == ["call-failed", "requirement-unknown"]


@pytest.mark.parametrize("format_name", ["text", "markdown", "html", "github", "junit"])
def test_every_format_gives_the_fix_once(format_name):
    printed = run("check", "-", "-f", format_name, stdin=post("{rocm 6.1}", "{kfd} Permission denied")).stdout
    assert printed.count("render,video") == 1


def test_a_reply_mentions_nobody_and_keeps_the_posts_text_in_its_block():
    text = (
        "dlerror: @someone/GH-3/[a](b)<img>.so: cannot open shared object file #12 ~~~ @all\nNumber of platforms    0\n"
    )
    reply = run("check", "-", "-f", "markdown", stdin=text).stdout
    outside = re.sub(r"(?ms)^```text\n.*?^```$", "", reply)
    assert "@all" in reply and not re.search(
        r"@\w|(?<!&)#\d|(?<!\\)<img|GH-\d|(?<!redirect\.)github\.com/\S+/issues", outside
    )


def test_the_example_workflow_keeps_the_issues_text_from_the_shell():
    workflow = yaml.safe_load((ROOT / "examples/answer-issues.yml").read_text())
    scripts = [step["run"] for job in workflow["jobs"].values() for step in job["steps"] if "run" in step]
    assert scripts and not [script for script in scripts if "${{" in script]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("-1001", "CL_PLATFORM_NOT_FOUND_KHR"),
        ("CL_OUT_OF_RESOURCES", "(error -5)"),
        ("out_of_resources", "(error -5)"),
        ("cl_khr_il_program", "SPIR-V"),
        ("pcie-atomics", "PCIe 3.0 slot"),
    ],
)
def test_explain(name, words):
    assert words in run("explain", name).stdout


def test_another_makers_tool_may_fail_on_a_machine_that_works():
    assert clparse.triage(post(WORKING, "NVIDIA-SMI has failed because it couldn't communicate")).verdict == "pass"


@pytest.mark.parametrize(
    ("words", "cause"),
    [("It works in WSL, but not here.", "kernel-driver-missing"), ("It does not work in WSL.", "device-not-passed")],
)
def test_where_it_works_is_not_where_it_fails(words, cause):
    assert causes(post(words, "ROCk module is NOT loaded, possibly no GPU devices")) == [cause]


def test_the_gpu_whose_driver_is_installed_is_the_one_that_is_wanted():
    hybrid = post("{zero}", "{tiger lake}", "{ampere}", "Kernel driver in use: nouveau")
    assert [causes(hybrid + each) for each in ("", "intel.icd\n")] == [["kernel-driver-missing"], []]


def test_a_message_keeps_its_words_and_encoded_data_takes_no_time():
    text = post("{zero}", "A" * 300_000, "dlerror: libamdocl64.so: {no library}")
    assert ": libamdocl64.so is missing" in clparse.triage(text).causes[0].message


@pytest.mark.parametrize(
    "line",
    [
        "tests/test_errors.py::test_none[CL_PLATFORM_NOT_FOUND_KHR] PASSED",
        "[       OK ] Errors/Names.Spelt/CL_PLATFORM_NOT_FOUND_KHR (0 ms)",
        "3/9 Test #3: errors.CL_PLATFORM_NOT_FOUND_KHR ....   Passed    0.01 sec",
    ],
)
def test_a_tests_name_is_no_symptom(line):
    log = text_of("pocl-3.1/clinfo.txt")
    assert clparse.triage(f"{log}\n{line}\n").verdict == "pass"


@pytest.mark.parametrize(
    "lead", ["error: ", "[FAILED] ", "--- Error: ", "Test #1: ", "test failed:", "cl::Error[-1001: "]
)
def test_an_error_that_only_looks_like_a_tests_name_counts(lead):
    assert clparse.triage(f"{text_of('pocl-3.1/clinfo.txt')}\n{lead}CL_PLATFORM_NOT_FOUND_KHR\n").verdict == "fail"


@pytest.mark.parametrize(
    ("commands", "causes"),
    [
        ('$ CUDA_VISIBLE_DEVICES="" python job.py\ndone\n$ clinfo', []),
        ('$ export CUDA_VISIBLE_DEVICES=""\n$ clinfo', ["device-hidden"]),
        ('$ CUDA_VISIBLE_DEVICES="" clinfo', ["device-hidden"]),
        ('$ CUDA_VISIBLE_DEVICES="" clinfo > clinfo.txt\n$ cat clinfo.txt', ["device-hidden"]),
        ('$ CUDA_VISIBLE_DEVICES="" srun --pty bash\n$ clinfo', ["device-hidden"]),
    ],
)
def test_a_variable_for_one_command_hides_nothing_from_another(commands, causes):
    card = "01:00.0 VGA compatible controller: NVIDIA Corporation GA102 [GeForce RTX 3090] (rev a1)"
    result = clparse.triage(f"{commands}\nNumber of platforms    0\n$ lspci | grep VGA\n{card}\n")
    assert [cause.id for cause in result.causes] == causes
