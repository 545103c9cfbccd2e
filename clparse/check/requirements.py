"""The language of `--require` and profiles. Every answer is true, false or None for "cannot tell"."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from lark import Tree, UnexpectedInput

from clparse.check.relations import Clause, relation
from clparse.check.subjects import DERIVED, subject_named
from clparse.model.errors import ClparseError
from clparse.model.facts import AtLeast, DeviceFacts, Unknown
from clparse.parse.grammars import children, grammar

_HOW = "write a name such as fp64 or cl_khr_fp16, or a comparison such as CL_DEVICE_GLOBAL_MEM_SIZE>=2GiB"
_FEATURES = "|".join(name for name, subject in DERIVED.items() if subject.prop.kind == "boolean")
# Taken as text, "Intel && fp16" would be unequal to every vendor.
_SECOND_REQUIREMENT = (
    rf"&&|\|\||[\s,;&|][\w-]+\s*!?[<>=~]|[,;&|]\s*(?:cl|CL|__opencl_c)_|[\s,;&|](?i:{_FEATURES})(?![\w-])"
)


class Answer(NamedTuple):
    """Whether a requirement holds, with what was seen."""

    holds: bool | None
    clauses: Sequence[Clause] = ()
    name: str | None = None  # the property that settles it

    @property
    def observed(self) -> str:
        tails: dict[str, list[str]] = {}
        for lead, tail in dict.fromkeys(self.clauses):
            tails.setdefault(lead, []).append(tail)
        return "; ".join(f"{lead} {', '.join(each)}".rstrip() for lead, each in tails.items())


Test = Callable[[DeviceFacts], Answer]


class Requirement(NamedTuple):
    """A requirement's text, and the function that tests a device against it."""

    text: str
    test: Test


def parse_requirement(text: str) -> Requirement:
    """Compile a requirement such as `fp64 and CL_DEVICE_GLOBAL_MEM_SIZE>=2GiB`."""
    try:
        return Requirement(text, _compile(grammar("requirement", lexer="contextual").parse(text)))
    except UnexpectedInput as error:
        place = f"cannot be read at {text[error.pos_in_stream :][:20]!r}" if _is_inside(error) else "ends too soon"
        raise ClparseError(f"requirement {text!r} {place}; {_HOW}, joined by and, or, not") from error
    except ValueError as error:
        raise ClparseError(f"requirement {text!r}: {error}") from error
    except RecursionError as error:
        raise ClparseError(f"requirement {text[:40]!r}... is nested too deeply") from error


def _is_inside(error: UnexpectedInput) -> bool:
    return getattr(getattr(error, "token", None), "type", "") != "$END"


def _compile(tree: Tree[Any]) -> Test:
    if tree.data == "test":
        return _comparison(*children(tree))
    tests = [_compile(child) for child in children(tree)]
    if tree.data == "negation":
        return lambda device: _negated(tests[0](device))
    decisive = tree.data == "any"
    return lambda device: _combined([test(device) for test in tests], decisive)


def _negated(answer: Answer) -> Answer:
    return answer if answer.holds is None else answer._replace(holds=not answer.holds)


def _combined(answers: list[Answer], decisive: bool) -> Answer:
    """Join answers. One true decides an `or`, and one false an `and`; short of that, one unknown does."""
    holds = next(each for each in (decisive, None, not decisive) if any(answer.holds is each for answer in answers))
    reasons = [answer for answer in answers if answer.holds is holds]
    return Answer(holds, [clause for answer in reasons for clause in answer.clauses], reasons[0].name)


def _comparison(name: Any, sign: Any = None, value: Any = None) -> Test:
    try:
        subject = subject_named(str(name))
    except ValueError as error:
        raise ValueError(f"{error}; two requirements need `and` between them" if " " in name else str(error)) from error
    prop = subject.prop
    second_requirement = _SECOND_REQUIREMENT if prop.is_set else rf"{_SECOND_REQUIREMENT}|\scl_"
    if value and value.type != "QUOTED" and re.search(second_requirement, value):
        raise ValueError(f"{str(value)!r} seems to hold another requirement; join the two with `and`, or quote it")
    holds, words, lasting = relation(prop, sign and str(sign), str(value or "").strip("'\" "))

    def test(device: DeviceFacts) -> Answer:
        fact = subject.read(device)
        if isinstance(fact, Unknown) or (
            isinstance(fact, AtLeast) and (lasting is None or holds(fact.value) != lasting)
        ):
            return Answer(None, [Clause(f"{prop.title} is unknown ({fact.reason})")], subject.shown_by)
        if (answer := holds(fact.value)) is None:
            return Answer(None, [Clause(f"{prop.title} '{fact.value}' holds no version")], subject.shown_by)
        return Answer(answer, [words(fact.value, answer)], subject.shown_by)

    return test
