"""Two runs that write into one stream without tags never make one device."""

import random

import pytest
from support import H100, POCL, device, text_of

import clparse


def sure_values(found):
    return {name: value for name, value in found.properties.items() if name not in found.assumed}


@pytest.mark.parametrize("logs", [(H100, POCL), ("nvidia-h100/amd.txt", "pocl-3.1/amd.txt")])
@pytest.mark.parametrize("longest_burst", [2, 5, 20, 60])
def test_no_device_has_the_values_of_both(logs, longest_burst):
    truths = [device(text_of(log)).properties for log in logs]
    for seed in range(5):
        choices, left, lines = random.Random(seed), [text_of(log).splitlines(True) for log in logs], []
        while any(left):
            source, count = choices.choice([each for each in left if each]), choices.randint(1, longest_burst)
            lines += source[:count]
            del source[:count]
        for found in (each for report in clparse.loads("".join(lines)) for each in report.devices):
            numbers = {name: value for name, value in sure_values(found).items() if isinstance(value, int)}
            assert any(numbers.items() <= truth.items() for truth in truths), seed


def test_two_cut_logs_in_a_row_keep_their_values():
    heads = ["".join(text_of(log).splitlines(True)[:90]) for log in (H100, POCL)]
    together = [sure_values(report.devices[0]) for report in clparse.loads("".join(heads))]
    assert [each["CL_DEVICE_MAX_COMPUTE_UNITS"] for each in together] == [
        device(head).number("CL_DEVICE_MAX_COMPUTE_UNITS") for head in heads
    ]
