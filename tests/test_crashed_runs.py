"""A run that crashed does not pass, in any command, however much of its log it printed."""

import pytest
from support import POCL, report, text_of, values, write

import clparse

CLINFO, QUERY = text_of(POCL), text_of("nvidia-h100/devicequery.txt")
SEGFAULT = "Segmentation fault (core dumped)\n"
ENDINGS = [
    SEGFAULT,
    "run.sh: line 3:  4242 Aborted                 clinfo\n",
    "free(): invalid pointer\n",
    "zsh: segmentation fault  clinfo\n",
    "fish: Job 1, 'clinfo' terminated by signal SIGSEGV (Address boundary error)\n",
    "clinfo: ../lib/device.c:12: get: Assertion `device' failed.\n",
    "libEGL warning: no driver\n" * 6 + "Floating point exception\n",
    "##[error]Process completed with exit code 139.\n",
    "^C\n",
]
CRASHED = [
    *((CLINFO, CLINFO + ending) for ending in ENDINGS),
    (CLINFO, CLINFO.partition("  clGetPlatformInfo(NULL")[0] + SEGFAULT),
    (CLINFO, CLINFO.partition("ute units")[0] + SEGFAULT),
    (QUERY, QUERY + SEGFAULT),
    (QUERY, QUERY.replace("Result = PASS", "Result = FAIL")),
    (QUERY, QUERY.partition("deviceQuery, CUDA")[0] + SEGFAULT),
    (QUERY, QUERY.partition("deviceQuery, CUDA")[0] + 'CUDA error at a.cpp:289 code=999(cudaErrorUnknown) "f()"\n'),
]


@pytest.mark.parametrize(("clean", "crashed"), CRASHED, ids=lambda text: text[-25:])
def test_no_command_passes_it(clean, crashed):
    before, after = write("before.txt", clean), write("after.txt", crashed)
    assert not report(crashed).complete
    assert clparse.triage(crashed).verdict == "fail"
    for old in (before, after):
        assert clparse.compare(old, after).verdict == "inconclusive"
        assert clparse.compare_all([old, after]).verdict != "pass"
    assert clparse.compare(before, after, gate="needs", require=["fp64"]).verdict != "pass"


@pytest.mark.parametrize("clean", [CLINFO, QUERY], ids=["clinfo", "deviceQuery"])
def test_the_output_may_stop_at_any_character(clean):
    for end in range(200, len(clean), 211):
        crashed = clparse.loads(clean[:end] + SEGFAULT)[-1]
        assert crashed.aborted, end
        assert clparse.compare(report(clean), crashed).verdict == "inconclusive", end


def test_a_crash_at_exit_costs_no_value():
    assert values([report(CLINFO + SEGFAULT)]) == values([report(CLINFO)])
    assert clparse.compare(report(CLINFO + SEGFAULT), report(CLINFO)).verdict == "pass"


@pytest.mark.parametrize(
    "below",
    [
        f"$ ./mine\n{SEGFAULT}",
        f"make test\n{SEGFAULT}",
        f"```\n{SEGFAULT}",
        "But my own program gives Segmentation fault\n",
    ],
)
def test_another_programs_crash_is_not_the_logs(below):
    assert report(CLINFO + below).complete


@pytest.mark.parametrize("printed", [CLINFO, CLINFO.partition("  Max compute units")[0], ""], ids=len)
def test_only_a_later_run_cures_it(printed):
    whole, crashed = f"$ clinfo\n{CLINFO}", f"$ clinfo\n{printed}{SEGFAULT}"
    assert clparse.triage(whole + crashed).verdict == "fail"
    assert clparse.compare(write("thread.txt", whole + crashed)).verdict == "inconclusive"
    assert clparse.compare(report(CLINFO), write("cured.txt", crashed + whole)).verdict == "pass"
    with pytest.raises(clparse.ClparseError, match="holds 2 logs"):
        clparse.compare(report(CLINFO), "thread.txt")
