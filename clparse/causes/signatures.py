"""Finds known messages in a post.

A signature is a message as its program prints it, with `{name}` for a word to keep and `…` for any text. Case is
ignored, any quotation mark fits `'`, and a space may have become a line's end.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from clparse.causes.catalogue import Case, case_named, prints_by_case
from clparse.causes.mentions import is_printed
from clparse.causes.post import Kind, Post, Row

_QUOTES = "'\"`\u2018\u2019\u201c\u201d"
_ANY_TEXT = r".{0,200}?(?:\n.{0,200}?)??"
_MOST_MATCHES = 20
# A message that any driver can cause is about the vendor whose files it names.
_FILES = {
    "AMD": r"amdocl|amdgpu|amdkcl|amdkfd|amd_comgr|rocm|rock-|libhsa",
    "NVIDIA": r"nvidia|nvopencl|libcuda\.so",
    "Intel": r"igdrcl|libigc|libigd|i915|\bxe\b|intel-opencl",
    "Arm": r"mali",
}
_OTHER_DRIVER_FILES = r"opencl|clinfo|pocl|mesa|pipe_|icd\b|IDL|clpeak"


class Found(NamedTuple):
    """Where a signature was printed, and its words by name."""

    rows: list[Row]
    values: Mapping[str, str]


class Match(NamedTuple):
    """A case whose message a post holds, and the vendor that it is about, if that is known."""

    case: Case
    rows: list[Row]
    values: Mapping[str, str]
    vendor: str


def find(signature: str, post: Post) -> Iterator[Found]:
    """Yield each place where a program printed a signature."""
    words = _words(signature)
    if words[0] not in post.words or not all(word in post.words for word in words):
        return
    seen = set()
    for index in post.indexes_with(words[0]):
        # The message may be wrapped, or be one of several lines.
        rows = post.rows[max(index - 1, 0) : index + 3]
        text = "\n".join(row.text for row in rows)
        for found in _pattern(signature).finditer(text):
            first, last = (text.count("\n", 0, offset) for offset in (found.start(), found.end() - 1))
            before, after = text[: found.start()].rpartition("\n")[2], text[found.end() :].partition("\n")[0]
            if (
                rows[first] not in seen
                and rows[first].kind is Kind.OUTPUT
                and is_printed(re.sub(r"\w+$", "", before), after)
            ):
                seen.add(rows[first])
                yield Found(
                    rows[first : last + 1], {name: word.rstrip(".") for name, word in found.groupdict().items()}
                )
        if len(seen) > _MOST_MATCHES:
            return


def known_messages(post: Post) -> Iterator[Match]:
    """Yield every case whose message the post holds."""
    for signature, name in [(signature, name) for keyword, signature, name in _signatures() if keyword in post.words]:
        for rows, values in find(signature, post):
            case = case_named(name)
            text = " ".join(row.text for row in rows)
            if any(word.lower() in text.lower() for word in case.harmless_with):
                continue
            # The dynamic linker and modprobe complain alike of every program's files.
            if not case.of_a_driver or names_a_driver(text) or "clinfo" in rows[0].heading:
                yield Match(case, rows, values, case.vendor or vendor_of_files(text))


def vendor_of_files(text: str) -> str:
    """Return the vendor whose libraries or kernel modules a text names, or ""."""
    return next((vendor for vendor, files in _FILES.items() if re.search(files, text, re.IGNORECASE)), "")


def names_a_driver(text: str) -> bool:
    """Return True if a text names a file of an OpenCL driver or loader, or a GPU's kernel module."""
    # Frameworks and HIP's own libraries live in ROCm's folders too.
    if re.search(r"(?i)site-packages/(?!pyopencl)|lib(?:amd)?hip|libroc(?!m|r)|libmiopen|librccl|libmcwamp", text):
        return bool(re.search(r"(?i)amdocl|libOpenCL", text))
    return bool(vendor_of_files(text) or re.search(_OTHER_DRIVER_FILES, text, re.IGNORECASE))


@cache
def _signatures() -> list[tuple[str, str, str]]:
    """Return each signature, between its longest word and the name of its case."""
    return [(_words(each)[0], each, name) for name, prints in prints_by_case().items() for each in prints]


@cache
def _words(signature: str) -> list[str]:
    """Return the words that every match holds, in lower case and with the longest first."""
    return sorted(re.findall(r"(?<![\w{])\w+", signature.lower()), key=len, reverse=True)


@cache
def _pattern(signature: str) -> re.Pattern[str]:
    pattern = re.escape(signature).replace(r"\ ", r"\s?").replace("'", f"[{_QUOTES}]?").replace("…", _ANY_TEXT)
    pattern = re.sub(r"\\\{(\w+)\\\}", lambda name: rf"(?P<{name[1]}>[^\s{_QUOTES},:;]+)", pattern)
    return re.compile(pattern, re.IGNORECASE)
