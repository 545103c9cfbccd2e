"""What programs used of the first release is still there, and what users stored with it opens whole."""

import dataclasses
import inspect
import json
import tomllib
from datetime import date
from functools import reduce

import pytest
import typer
from support import FIXTURES, rules, run_json

import clparse
from clparse.api.explain import RULES_BY_COMMAND
from clparse.cli import build_app
from clparse.policy import build_policy
from clparse.policy.waivers import Waiver
from clparse.render import FORMATS

STORED = FIXTURES / "snapshots"
RELEASED = json.loads((STORED / "v1-surface.json").read_text())


SIGNATURES = [*RELEASED["api"].items(), *json.loads((STORED / "v1-0.2-api.json").read_text()).items()]


@pytest.mark.parametrize(("name", "released"), SIGNATURES)
def test_every_released_call_still_binds(name, released):
    """A star marks a parameter that is given by keyword only. One that had no default may have gained one."""
    subject = reduce(getattr, name.split("."), clparse)
    assert name.partition(".")[0] in clparse.__all__
    if not released:
        assert isinstance(subject, property) or issubclass(subject, Exception)
        return
    now = [
        "*" * (each.kind is each.KEYWORD_ONLY) + str(each.replace(annotation=each.empty))
        for each in inspect.signature(subject).parameters.values()
    ]
    now = [each.partition("=")[0] if each.partition("=")[0] in released else each for each in now]
    by_position = [each for each in released if not each.startswith("*")]
    assert now[: len(by_position)] == by_position and set(released) <= set(now)
    assert [each for each in now if each not in released and "=" not in each] == []


@pytest.mark.parametrize("name", RELEASED["options"])
def test_every_released_command_keeps_its_options(name):
    root = typer.main.get_command(build_app())
    command = root.commands[name] if name else root
    assert set(RELEASED["options"][name]) <= {
        flag for each in command.params for flag in each.opts + each.secondary_opts
    }


def test_every_released_rule_and_format_is_there():
    assert set(RELEASED["rules"]) <= {rule for each in RULES_BY_COMMAND.values() for rule in each}
    assert [what for what, names in RELEASED["formats"].items() if not set(names) <= set(FORMATS[what])] == []


@pytest.mark.parametrize("name", ["v1-nvidia-live.json", "v1-parsed.json"])
def test_a_snapshot_is_written_back_as_it_was_stored(name):
    written = json.loads(clparse.dumps(clparse.load_all(STORED / name)))
    for report in written["reports"]:
        report.get("environment", {}).pop("links", None)  # a migration adds the loader's
        for device in (device for platform in report["platforms"] for device in platform["devices"]):
            device.get("validation", {}).get("cl-std", {}).pop("standards", None)  # and these
    assert written == json.loads((STORED / name).read_text())


def holds(written, stored):
    """Whether every key and value of some stored JSON is in what was written back. A migration may add keys."""
    if isinstance(stored, dict):
        return all(key in written and holds(written[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(written) == len(stored) and all(map(holds, written, stored))
    return written == stored


@pytest.mark.parametrize("name", ["v1-0.2-live.json", "v1-0.2-live-crash.json", "v1-0.2-fleet.json"])
def test_a_snapshot_of_0_2_opens_whole(name):
    assert holds(run_json("parse", STORED / name), json.loads((STORED / name).read_text()))


def test_a_snapshot_of_0_2_keeps_its_host_and_verdicts_and_no_report_repeats_its_secret():
    report = clparse.load(STORED / "v1-0.2-live.json")
    assert report.environment.host == "build-07" and report.environment.time
    assert report.environment.variables["NEO4J_AUTH"] == "neo4j/example-password"
    assert clparse.compare(report, report).verdict == "pass"
    crashed = clparse.compare(STORED / "v1-nvidia-live.json", report).render("json")
    assert "setup-changed" in crashed and "example-password" not in crashed
    assert "loading-failed" in rules(clparse.compare(report, STORED / "v1-0.2-live-crash.json"))
    policy = build_policy(STORED / "v1-0.2-policy.toml", (), ())
    assert (policy.gate, len(policy.waivers), len(policy.kernels[0].runs)) == ("needs", 1, 1)


def test_a_live_snapshot_keeps_its_checks_and_rates():
    report = clparse.load(STORED / "v1-nvidia-live.json")
    (device,) = report.devices
    assert (device.validation["fp64-math"].status, device.benchmark["fp64 GFLOPS"]) == ("pass", 33380)
    assert clparse.compare(report, report).verdict == "pass"


def test_parsed_logs_keep_their_verdicts():
    old, new, aborted, broken, empty, cuda, cut = clparse.load_all(STORED / "v1-parsed.json")
    assert rules(clparse.compare(old, new))[0] == "fp64-lost"
    assert [clparse.diagnose(each).verdict for each in (aborted, broken, empty, cuda)] == ["fail"] * 3 + ["pass"]
    assert clparse.compare(clparse.load(FIXTURES / "nvidia-h100/clinfo.txt"), cut).verdict == "inconclusive"


def test_every_key_of_a_policy_and_of_a_profile_is_read():
    file = STORED / "v1-policy.toml"
    keys = "format fail-on check-fail-on ignore-devices require profiles severity tolerance waivers"
    assert list(tomllib.loads(file.read_text())) == keys.split()
    policy = build_policy(file, (), ())
    assert (policy.fail_on, policy.check_fail_on, policy.ignored_devices) == ("warning", "error", ["llvmpipe*"])
    assert policy.severities == {"limit-lowered": "error", "CL_DEVICE_PRINTF_BUFFER_SIZE": "ignore"}
    usual = type(policy.tolerances)(benchmark=40, by_property={"CL_DEVICE_GLOBAL_MEM_SIZE": 10})
    assert policy.tolerances == usual.with_default(2)
    reason, expires = "Nothing here shares events with OpenGL.", date(2099, 1, 1)
    matches = "extension-removed", "CL_DEVICE_EXTENSIONS", "cl_khr_gl_event", "*H100*"
    assert policy.waivers == [Waiver(reason, *matches, expires)]
    bare, solver, darktable = policy.profiles
    assert (bare.needs[0].requirement.text, darktable.name) == ("images", "darktable")
    assert (solver.name, solver.release, solver.source) == ("solver", "2.0", "https://example.org/solver")
    assert [
        (need.requirement.text, need.when and need.when.text, need.reason, need.optional) for need in solver.needs
    ] == [
        ("fp64", None, "The solver computes in double precision.", False),
        ("CL_DEVICE_GLOBAL_MEM_SIZE>=4GiB", "type=GPU", "", False),
        ("cl_khr_fp16", None, "", True),
    ]
    assert "requirement-met" in rules(clparse.diagnose(clparse.load(STORED / "v1-nvidia-live.json"), policy=file))


def test_the_public_classes_are_frozen_dataclasses_that_compare_hash_and_print_by_value():
    place = clparse.Location(file="a.txt", line=3)
    assert repr(place) == "Location(file='a.txt', line=3)"
    assert {place, dataclasses.replace(place)} == {place} and place != dataclasses.replace(place, line=4)
    assert place != clparse.Remark(line=3, text="a.txt") and dataclasses.asdict(place) == {"file": "a.txt", "line": 3}
    with pytest.raises(dataclasses.FrozenInstanceError):
        place.line = 4
