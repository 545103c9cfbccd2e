"""Long work shows its progress on a terminal, and nowhere else."""

import os
import pty
import subprocess
from contextlib import suppress

import pytest
from support import COMMAND, POCL, run, text_of, write


def fleet(count):
    lines = text_of(POCL).splitlines()
    logs = (f"gpu{node}: {line.replace('2596MHz', f'{1000 + node}MHz')}\n" for node in range(count) for line in lines)
    return write("fleet.txt", "".join(logs))


def on_a_terminal(*arguments):
    """Return what the command writes to a terminal on stderr, and to a file on stdout."""
    screen, terminal = pty.openpty()
    with open("out.txt", "w+") as output:
        environment = os.environ | {"TERM": "xterm"}
        with subprocess.Popen([*COMMAND, *arguments], stdout=output, stderr=terminal, env=environment):
            os.close(terminal)
            shown = b""
            with suppress(OSError):  # Linux reports the end of a terminal's output as an error
                while piece := os.read(screen, 1 << 16):
                    shown += piece
        os.close(screen)
        output.seek(0)
        return shown.decode(), output.read()


@pytest.mark.parametrize(
    ("command", "last_step"),
    [
        (["parse"], "reading node 50 of 50"),
        (["show"], "summarising node 50 of 50"),
        (["check"], "checking node 50 of 50"),
        (["diff", "--old-log", "gpu0", "fleet.txt"], "comparing node 50 of 50"),
        (["matrix"], "comparing 50 nodes"),
    ],
)
def test_a_large_fleet_shows_progress_and_prints_the_same(command, last_step):
    shown, printed = on_a_terminal(*command, fleet(50))
    piped = run(*command, "fleet.txt")
    assert last_step in shown and last_step not in piped.stderr
    assert printed == piped.stdout


def test_parse_of_many_small_files_shows_progress_and_prints_the_same():
    files = [write(f"{number}.txt", f"  Max compute units    {number}\n") for number in range(1, 51)]
    shown, printed = on_a_terminal("parse", *files)
    assert "reading file 50 of 50" in shown
    assert printed == run("parse", *files).stdout


def test_a_short_run_shows_none():
    shown, printed = on_a_terminal("check", fleet(3))
    assert printed and not shown
