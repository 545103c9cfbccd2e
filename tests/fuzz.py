"""Fuzzes everything that reads a log: `python tests/fuzz.py CORPUS_FOLDER -max_total_time=600`. Needs atheris."""

import sys

import atheris

with atheris.instrument_imports(include=["clparse"]):
    import clparse
    import clparse.check.diagnosis
    import clparse.inputs
    import clparse.policy.gate

from support import LOGS, POCL, report, text_of

SEEDS = [text_of(log).splitlines(keepends=True) for log in LOGS]
REFERENCE = report(text_of(POCL))


def spliced(data):
    """Runs of real lines with noise between them, which reach deeper than noise alone."""
    provider = atheris.FuzzedDataProvider(data)
    text = ""
    while provider.remaining_bytes():
        lines = provider.PickValueInList(SEEDS)
        start = provider.ConsumeIntInRange(0, len(lines))
        text += "".join(lines[start : start + provider.ConsumeIntInRange(0, 40)])
        text = text[: len(text) - provider.ConsumeIntInRange(0, 12)]
        text += provider.ConsumeUnicodeNoSurrogates(provider.ConsumeIntInRange(0, 12))
    return text


def exercise(data):
    try:
        reports = clparse.loads(spliced(data))
    except clparse.ClparseError:
        return
    assert clparse.loads(clparse.dumps(reports)) == reports
    for found in reports:
        assert clparse.compare(found, found).verdict != "fail"
        clparse.compare(REFERENCE, found)
        clparse.diagnose(found, profiles=["hashcat"])


if __name__ == "__main__":
    atheris.Setup(sys.argv, exercise)
    atheris.Fuzz()
