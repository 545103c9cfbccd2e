"""Devices that an application uses only after the user switches them on or forces them."""

import pytest
from support import H100, POCL, edited, gpu, machine, report, rules, text_of, write

import clparse

PROFILE = """
[[requirements]]
need = "CL_DEVICE_MAX_COMPUTE_UNITS>=4"
override = "Pass --small."
"""


def cards(*units):
    return machine(("P", [gpu(f"card {index}", MAX_COMPUTE_UNITS=each) for index, each in enumerate(units)]))


@pytest.mark.parametrize(
    ("text", "profile", "advice"),
    [
        (text_of(POCL), "hashcat", "--force"),
        (
            edited(H100, {"Platform Vendor": "Apple", "Driver Version": "1.2(Aug 17 2022 20:11:41)"}),
            "hashcat",
            "--force",
        ),
        (text_of(H100).replace("NVIDIA CUDA", "rusticl"), "darktable", "OpenCL drivers"),
        (text_of(H100).replace("NVIDIA CUDA", "Apple"), "darktable", "Activate OpenCL"),
    ],
    ids=["old PoCL", "old macOS", "rusticl", "macOS"],
)
def test_the_verdict_is_inconclusive_and_says_what_to_do(text, profile, advice):
    result = clparse.diagnose(report(text), profiles=[profile])
    (deciding,) = [found for found in result.findings if found.inconclusive]
    assert (result.verdict, deciding.rule) == ("inconclusive", "requirement-caveat")
    assert advice in deciding.advice and "requirement-met" not in rules(result)


def test_a_reservation_that_asks_nothing_of_the_user_passes():
    result = clparse.diagnose(report(text_of(H100)), profiles=["clblast"])
    assert result.verdict == "pass" and "requirement-caveat" in rules(result)


def test_one_ready_device_is_enough():
    result = clparse.diagnose(cards(2, 8), profiles=[write("mine.toml", PROFILE)])
    assert result.verdict == "pass" and "requirement-caveat" not in rules(result)


def test_a_log_that_does_not_show_it_does_not_pass():
    result = clparse.diagnose(machine(("P", [gpu("card")])), profiles=[write("mine.toml", PROFILE)])
    assert result.verdict == "inconclusive" and "requirement-unknown" in rules(result)


def test_a_waiver_says_that_it_was_done():
    policy = write("policy.toml", "[[waivers]]\nreason = 'We force it.'\nrule = 'requirement-caveat'")
    assert clparse.diagnose(report(text_of(POCL)), profiles=["hashcat"], policy=policy).verdict == "pass"


@pytest.mark.parametrize(("before", "verdict"), [(8, "inconclusive"), (3, "pass")])
def test_a_diff_minds_only_an_override_that_is_new(before, verdict):
    write("mine.toml", PROFILE)
    policy = write("policy.toml", "gate = 'needs'\nprofiles = ['mine.toml']")
    assert clparse.compare(cards(before), cards(2), policy=policy).verdict == verdict
