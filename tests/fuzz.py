"""Fuzzes all that reads a user's text: `python tests/fuzz.py CORPUS_FOLDER -max_total_time=600`. Needs atheris."""

import pkgutil
import random
import re
import sys
from contextlib import suppress
from importlib import import_module

import atheris

with atheris.instrument_imports(include=["clparse"]):
    import clparse

    for module in pkgutil.walk_packages(clparse.__path__, "clparse."):
        if not module.name.startswith(("clparse.live", "clparse.live.host", "clparse.cli", "clparse.__main__")):
            import_module(module.name)

from carriers import CARRIERS
from cause_examples import HARMLESS, PIECES, SYMPTOMS, TELLING
from remote_shells import SHELLS
from support import LOGS, POCL, report, text_of
from tags import interleaved, names, tagger

from clparse.api.check import check_fleet
from clparse.api.diff_fleet import diff_fleet
from clparse.fleet.nodes import reports_of
from clparse.fleet.pairs import paired_by_name
from clparse.fleet.reading import nodes_in
from clparse.policy import Policy


def post_lines(post):
    return re.sub(r"\{(.+?)\}", lambda name: PIECES[name[1]], f"{post}\n").replace(" // ", "\n").splitlines(True)


LOG_SEEDS = [text_of(log).splitlines(keepends=True) for log in LOGS]
# Listings, and Caps Viewer's report.
LISTING_SEEDS = [seed for log, seed in zip(LOGS, LOG_SEEDS, strict=True) if log.startswith(("written", "applications"))]
POSTS = [*PIECES.values(), *SYMPTOMS, *HARMLESS, *(" // ".join(row) for rows in TELLING.values() for row in rows)]
POST_SEEDS = [*map(post_lines, POSTS)]
REQUIREMENT_WORDS = [
    *("fp64", "images", "cl_khr_fp16", "CL_DEVICE_NAME", "CL_DEVICE_VERSION", "CL_DEVICE_TYPE", "GLOBAL_MEM_SIZE"),
    *("MAX_WORK_ITEM_SIZES", "SINGLE_FP_CONFIG", "IMAGE_SUPPORT", "EXTENSIONS", "CL_DRIVER_VERSION", ".CL_FP_FMA"),
    *(" and ", " or ", "not ", "(", ")", "[0]", "[7]", ">=", "<", "=", "!=", "~", "!~", '"', "'", " "),
    *("2GiB", "1.2", "0", "-1", "0x10", "9" * 30, "1e9", "yes", "GPU", "OpenCL 3.0"),
]
REFERENCE = report(text_of(POCL))


def noise(provider):
    return provider.ConsumeUnicodeNoSurrogates(provider.ConsumeIntInRange(0, 12))


def spliced(provider, seeds, pieces=50):
    """Runs of real lines with noise between them, which reach deeper than noise alone."""
    text = ""
    while provider.remaining_bytes() and (pieces := pieces - 1) >= 0:
        lines = provider.PickValueInList(seeds)
        start = provider.ConsumeIntInRange(0, len(lines)) * provider.ConsumeBool()
        text += "".join(lines[start : start + provider.ConsumeIntInRange(0, 60)])
        text = text[: len(text) - provider.ConsumeIntInRange(0, 12) * provider.ConsumeBool()] + noise(provider)
    return text


def edited(provider, text):
    """A whole text with a few words changed or dropped, which keeps its structure."""
    words = re.split(r"(\W)", text)
    for _ in range(provider.ConsumeIntInRange(0, 8)):
        at, other = (provider.ConsumeIntInRange(0, len(words) - 1) for _ in range(2))
        choices = [noise(provider), words[other], "", "null", "[]", "{}", "-1", "1e99", "9" * 30]
        words[at : at + provider.ConsumeIntInRange(1, 5)] = [provider.PickValueInList(choices)]
        words.append("")
    return "".join(words)


def read(text):
    reports = clparse.loads(text)
    # A snapshot comes back grouped by host.
    again = clparse.loads(clparse.dumps(reports))
    assert len(again) == len(reports) and all(each in again for each in reports)
    for found in reports:
        assert clparse.compare(found, found).verdict != "fail"
        clparse.compare(REFERENCE, found)
        clparse.diagnose(found, profiles=["hashcat"])


def logs(provider):
    read(spliced(provider, LOG_SEEDS))


def carriers(provider):
    rng = random.Random(provider.ConsumeInt(4))
    read(edited(provider, provider.PickValueInList(CARRIERS)(spliced(provider, LOG_SEEDS, pieces=2), rng)))


def listings(provider):
    read(edited(provider, "".join(provider.PickValueInList(LISTING_SEEDS))))


def posts(provider):
    text = spliced(provider, POST_SEEDS, pieces=5)
    clparse.triage(edited(provider, text))


def requirements(provider):
    words = (provider.PickValueInList([*REQUIREMENT_WORDS, None]) for _ in range(provider.ConsumeIntInRange(1, 12)))
    clparse.diagnose(REFERENCE, require=["".join(word or noise(provider) for word in words)])


def fleets(provider):
    shell = provider.PickValueInList(SHELLS)
    outputs = {
        f"gpu{number}": (spliced(provider, LOG_SEEDS, pieces=1), noise(provider), provider.PickValueInList([0, 1, 255]))
        for number in range(3)
    }
    rng = random.Random(provider.ConsumeInt(4))
    logs = {name: out + err for name, (out, err, _) in zip(names(rng, 3), outputs.values(), strict=True)}
    text = shell(outputs) if provider.ConsumeBool() else interleaved(logs, tagger(rng), rng)
    nodes = nodes_in(edited(provider, text), "fleet.txt")
    reports_of(nodes)
    check_fleet(nodes, Policy())
    assert diff_fleet(paired_by_name(nodes, nodes), Policy()).result.verdict != "fail"


def exercise(data):
    provider = atheris.FuzzedDataProvider(data)
    with suppress(clparse.ClparseError):
        provider.PickValueInList([logs, carriers, listings, posts, requirements, fleets])(provider)


if __name__ == "__main__":
    atheris.Setup(sys.argv, exercise)
    atheris.Fuzz()
