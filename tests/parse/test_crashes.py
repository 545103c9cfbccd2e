"""A run that crashed after its whole log passes in no command, whatever reported the crash."""

import pytest
from support import H100, text_of, write

import clparse

CRASHES = [
    "make: *** [Makefile:4: probe] Error 139",
    "ocl.service: Main process exited, code=dumped, status=11/SEGV",
    "Process 411 (clinfo) of user 0 dumped core.",
    "==4242==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000000",
    "==42== Process terminating with default action of signal 11 (SIGSEGV)",
    "The command '/bin/sh -c clinfo' returned a non-zero code: 139",
    "##[error]Bash exited with code '134'.",
    "1/1 Test #1: probe ....***Exception: SegFault  0.31 sec",
    "Speicherzugriffsfehler (Speicherabzug geschrieben)",
    "$ echo $?\n139",
    "Process 42 stopped\n* thread #1, stop reason = EXC_BAD_ACCESS (code=1, address=0x0)",
    "Traceback (most recent call last):\n"
    + '  File "p.py", line 3, in run\n' * 5
    + "subprocess.CalledProcessError: Command '['clinfo']' died with <Signals.SIGSEGV: 11>.",
]
NO_CRASHES = [
    "Installing SIGFPE handler",
    "Process 77 (firefox) of user 1000 dumped core.",
    "ocl.service: Main process exited, code=killed, status=15/TERM",
    "139 tests passed",
    "$ echo $?\n0",
    "Before the upgrade, clinfo was killed by SIGSEGV.",
]


@pytest.mark.parametrize("ending", CRASHES, ids=lambda ending: ending[:24])
def test_a_crash(ending):
    old, new = write("old.txt", text_of(H100)), write("new.txt", f"{text_of(H100)}{ending}\n")
    assert clparse.diagnose(new).verdict == "fail"
    assert clparse.compare(old, new).verdict == clparse.compare_all(new).verdict == "inconclusive"


@pytest.mark.parametrize("ending", NO_CRASHES, ids=lambda ending: ending[:24])
def test_no_crash(ending):
    (report,) = clparse.loads(f"{text_of(H100)}{ending}\n")
    assert report.complete
    assert not report.aborted
