"""Generated carriers: what a terminal, a collector or a forum might do to each line, drawn at random and not listed."""

import json
import re
import string

import clparse

WORDS = ["info", "stdout", "gpu", "job", "OK", "worker", "INFO", "step", "ci"]
MARKS = "|:;,[](){}<>#@$%^&=+~\\/!\u2502\u00b7"


def _field(rng, with_words):
    """Return a function from a line's number to one field of a prefix or a suffix."""
    word, mark, start = rng.choice(WORDS), rng.choice(MARKS), rng.randrange(10 ** rng.randint(1, 12))
    digits = [f"{rng.getrandbits(32):08x}" for _ in range(97)]
    words = rng.choices(WORDS, k=97)
    return rng.choice(
        [
            lambda _: word,
            lambda _: mark * (1 + start % 2),
            lambda _: f"{mark}{string.ascii_uppercase[start % 26]}",
            lambda _: f"[{word}]",
            lambda number: str(start + number),
            lambda number: f"{word}={start + 7 * number}",
            lambda number: f"10:{number // 60 % 60:02}:{number % 60:02}.{number * 7919 % 1000:03}",
            lambda number: digits[number % 97],
            # In front of lines, a few words that take turns are the tags of several sources.
            lambda number: words[number % 97] if with_words else word,
        ]
    )


def _margin(rng, with_words=False):
    fields, gap = [_field(rng, with_words) for _ in range(rng.randint(1, 3))], rng.choice([" ", " ", "\t", "   "])
    return lambda number: gap.join(field(number) for field in fields), gap


def _each_line(text, change):
    return "".join(f"{change(number, line)}\n" for number, line in enumerate(text.splitlines()))


def prefixed(text, rng):
    margin, gap = _margin(rng)
    return _each_line(text, lambda number, line: f"{margin(number)}{gap}{line}")


def suffixed(text, rng):
    margin, gap = _margin(rng, with_words=True)
    gap = gap if margin(0)[0].isalnum() else rng.choice([gap, ""])
    return _each_line(text, lambda number, line: f"{line}{gap}{margin(number)}")


def framed(text, rng):
    return prefixed(suffixed(text, rng), rng)


def broken(text, rng):
    """Lines that break at any width, with or without a mark on either side of the break."""
    width, marks = rng.randint(56, 130), rng.choice([("", ""), (rng.choice(MARKS), ""), ("", rng.choice(MARKS))])
    return _each_line(text, lambda _, line: "\n".join(marks).join(re.findall(f".{{1,{width}}}", line.expandtabs())))


def collapsed(text):
    return _each_line(text, lambda _, line: " ".join(line.split()))


def carried_and_collapsed(text, rng):
    return collapsed(rng.choice([prefixed, suffixed])(text, rng))


def cropped(text, rng):
    """At any width, so that the log itself may show no trace."""
    width = rng.randint(70, 290)
    return rng.choice([str, collapsed])(_each_line(text, lambda _, line: line.expandtabs()[:width]))


def in_records(text, rng):
    """A collector's JSON, with field names of its own."""
    key, end = rng.choice(["log", "MESSAGE", "textPayload", "line", "m"]), rng.choice(["", "\n"])
    records = [{"time": number, key: line + end, "level": "info"} for number, line in enumerate(text.splitlines())]
    records = rng.choice([records, [{"entry": record} for record in records]])
    if rng.random() < 0.5:
        return "".join(f"{json.dumps(record)}\n" for record in records)
    return json.dumps(rng.choice([records, {"events": records, "next": None}]), indent=rng.choice([None, 2]))


CARRIERS = [prefixed, suffixed, framed, broken, carried_and_collapsed, in_records]


def wrong_values(found, truths):
    """Of each platform and device, the sure values that the likeliest true one does not have."""

    def against(block, truth):
        said = block.without(block.assumed).properties
        is_part = {name for name, each in said.items() if isinstance(each, dict) and name in truth.properties}
        is_part = {name for name in is_part if said[name].items() <= truth.properties[name].items()}
        return [
            (name, each) for name, each in said.items() if each != truth.properties.get(name) and name not in is_part
        ]

    true_blocks = [block for truth in truths for block in (*truth.platforms, *truth.devices)]
    blocks = [block for each in found for block in (*each.platforms, *each.devices)]
    return [wrong for block in blocks for wrong in min((against(block, truth) for truth in true_blocks), key=len)]


def false_findings(found, truth):
    results = [clparse.compare(*sides) for each in found[:4] for sides in ((truth, each), (each, truth))]
    return [each.message for result in results for each in result.findings if each.kind == "regression"]
