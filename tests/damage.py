"""Everyday damage to a log. Each function gives the damaged text, or None where it would leave no trace."""

import re

_KEPT = ["name", "version", "device", "platform", "number of", "compute units", "memory", "max", "image", "fp64", "ext"]
_DROPPED = ["n/a", " no$", "extensions", "memory", "image", "version", "name", "platform", "preferred", "support"]
_CONTINUATION = re.compile(r" {30}|\t{3}")
# oclDeviceQuery gives each queue flag a line, and one that is gone looks like one that is not set.
_ENTRY = re.compile(r" {0,2}(?!CL_DEVICE_QUEUE_PROPERTIES:|CL_DEVICE_IMAGE_SUPPORT:)\S")
_HEADING = re.compile(r"(Platform|Device) #\d|Device Type:|\d:\d? CL_\w+_NAME|CL_DEVICE_NAME:")


def _filtered(text, keeps):
    lines = text.splitlines(keepends=True)
    dropped = [line for line in lines if line.strip() and not keeps(line)]
    return None if all(map(_CONTINUATION.match, dropped)) else "".join(filter(keeps, lines))


def grep(text, rng):
    return _filtered(text, re.compile("|".join(rng.sample(_KEPT, rng.randint(1, 3))), re.I).search)


def grep_v(text, rng):
    unwanted = re.compile(rng.choice(_DROPPED), re.I)
    return _filtered(text, lambda line: not unwanted.search(line))


def head(text, rng):
    lines = text.splitlines(keepends=True)
    count = rng.randrange(len(lines))
    # A tool that prints no counts can be cut between two blocks unseen.
    return None if _HEADING.search("".join(lines[count:]).lstrip().partition("\n")[0]) else "".join(lines[:count])


def tail(text, rng):
    lines = text.splitlines(keepends=True)
    return "".join(lines[rng.randrange(len(lines)) :])


def cut_in_a_word(text, rng):
    words = list(re.finditer(r"\bcl_khr_(?!spir|int64)[a-z0-9]+|\d{6,}(?= \()", text))
    if not words:
        return None
    word = rng.choice(words)
    return text[: rng.randrange(word.start() + 3, word.end())]


def crop(text, rng):
    width = rng.choice([72, 80, 90, 100, 120, 132])
    ends = {line[:width][-20:] for line in text.splitlines() if line[width:].strip()}
    return None if len(ends) < 3 else "".join(f"{line[:width]}\n" for line in text.splitlines())


def fold(text, rng):
    width = rng.choice([80, 100])
    pieces = (piece for line in text.expandtabs().splitlines() for piece in re.findall(f".{{1,{width}}}|^$", line))
    return "".join(f"{piece}\n" for piece in pieces)


def marked_gap(text, rng):
    lines = text.splitlines(keepends=True)
    start, end = sorted(rng.sample(range(1, len(lines) + 2), 2))
    marker = rng.choice(["...", "[truncated]", "<snip>", "[...]", "  (120 lines omitted)", "\u2026"])
    return "".join([*lines[:start], f"{marker}\n", *lines[end:]])


def unmarked_gap(text, rng):
    lines = text.splitlines(keepends=True)
    places = [index for index, line in enumerate(lines) if index and _ENTRY.match(line)]
    if len(places) < 2:
        return None
    start, end = sorted(rng.sample(places, 2))
    # Without a trailer, a join of two devices is the same text as a cut.
    joins_unseen = "ICD" not in text[-400:] and any(map(_HEADING.search, lines[start:end]))
    return None if joins_unseen else "".join(lines[:start] + lines[end:])


def redact(text, rng):
    names = set(re.findall(r"llvmpipe \(.*?\)|pthread-[\w -]+EPYC|NVIDIA H100 80GB HBM3|GeForce GTX 580|Iris", text))
    placeholder = rng.choice(["[redacted]", "<hidden>", "XXXXXX"])
    return re.sub("|".join(map(re.escape, sorted(names))), placeholder, text) if names else None


DAMAGES = [grep, grep_v, head, tail, cut_in_a_word, crop, fold, marked_gap, unmarked_gap, redact]
