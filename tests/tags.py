"""Generates tags, and texts in which several sources' lines are tagged and interleaved."""

import string
from datetime import datetime, timedelta

_BRACKETS = ["{}", "{}", "[{}]", "({})", "<{}>", "{{{}}}", "@{}", "id={}"]
_BETWEEN = [" ", " ", " | ", "/", ":", " - ", "\t", ", "]
_ENDS = [": ", ":", " | ", "| ", "> ", " ", "\t", " -> ", " :: ", "# "]
_CLOCKS = ["%Y-%m-%dT%H:%M:%S.%fZ", "%b %d %H:%M:%S", "%H:%M:%S", "%Y/%m/%d %H:%M:%S", "%M'%S", "%j.%Hh%Mm%Ss", "%s"]
_START = datetime(2026, 3, 4, 10, 11, 12)


def names(rng, count):
    """Names of one kind: hosts, pods, addresses, ranks, containers or words."""
    stem = rng.choice(["gpu", "node-", "cn", "worker_", "ip-10-0-0-", "rank"])

    def letters(alphabet, length):
        return "".join(rng.choices(alphabet, k=length))

    kinds = [
        lambda number: f"{stem}{number + 8}",
        lambda number: f"{stem}{number:03}.example.org",
        lambda number: f"probe-{letters('bcdfgh245', 4)}{number}",
        lambda number: f"10.1.2.{number + 9}",
        str,
        lambda number: f"a{number}{letters(string.hexdigits[:16], 10)}",
        lambda number: ["vega", "sirius", "rigel", "altair", "deneb"][number],
    ]
    return list(map(rng.choice(kinds), range(count)))


def tagger(rng):
    """A function from a source's name, the number of the text's line and that of the source's to a tag."""
    clock, pace = rng.choice(_CLOCKS), rng.choice([0.001, 0.02, 1])
    extras = [
        lambda line, own: (_START + timedelta(seconds=line * pace)).strftime(clock),
        lambda line, own: f"{line + 1}",
        lambda line, own: f"{own + 1:05}",
        lambda line, own: f"{rng.getrandbits(32):08x}",
        lambda line, own: "WARNING" if own % 7 == 3 else "INFO",
        lambda line, own: "stdout",
        lambda line, own: "nightly",
    ]
    fields = [None, *rng.sample(extras, rng.randint(0, 3))]
    rng.shuffle(fields)
    forms = [rng.choice(_BRACKETS) + rng.choice(_BETWEEN) for _ in fields[1:]]
    forms.append(rng.choice(_BRACKETS) + rng.choice(_ENDS))
    width = rng.choice([0, 0, 24])

    def tag(name, line, own):
        values = [field(line, own) if field else name for field in fields]
        return "".join(form.format(value) for form, value in zip(forms, values, strict=True)).ljust(width)

    return tag


def interleaved(logs, tag, rng):
    """One text for some logs by name: one after another, line by line, or in bursts."""
    most = rng.choice([1, 40, 10_000])
    waiting = {name: list(enumerate(log.splitlines())) for name, log in logs.items()}
    lines = []
    while waiting := {name: own for name, own in waiting.items() if own}:
        name, count = rng.choice(list(waiting)), rng.randint(1, most)
        for own, line in waiting[name][:count]:
            lines.append(f"{tag(name, len(lines), own)}{line}\n")
        del waiting[name][:count]
    return "".join(lines)
