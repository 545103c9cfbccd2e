"""The language of `--require` and profiles. Every answer is true, false or None for "cannot tell"."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from lark import Tree, UnexpectedInput

from clparse.check.relations import Clause, relation
from clparse.check.subjects import DERIVED, subject_named
from clparse.model.errors import ClparseError
from clparse.model.facts import AtLeast, DeviceFacts, Fact, Known, Unknown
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


class _Test(NamedTuple):
    """A compiled requirement: whether it holds for a device, and the same with the words for what was seen."""

    holds: Callable[[DeviceFacts], bool | None]
    answer: Callable[[DeviceFacts], Answer]


class Requirement(NamedTuple):
    """A requirement's text, and the functions that test a device against it. `holds` is the quicker."""

    text: str
    holds: Callable[[DeviceFacts], bool | None]
    test: Callable[[DeviceFacts], Answer]


def parse_requirement(text: str) -> Requirement:
    """Compile a requirement such as `fp64 and CL_DEVICE_GLOBAL_MEM_SIZE>=2GiB`."""
    try:
        return Requirement(text, *_compile(grammar("requirement", lexer="contextual").parse(text)))
    except UnexpectedInput as error:
        place = f"cannot be read at {text[error.pos_in_stream :][:20]!r}" if _is_inside(error) else "ends too soon"
        raise ClparseError(f"requirement {text!r} {place}; {_HOW}, joined by and, or, not") from error
    except ValueError as error:
        raise ClparseError(f"requirement {text!r}: {error}") from error
    except RecursionError as error:
        raise ClparseError(f"requirement {text[:40]!r}... is nested too deeply") from error


def _is_inside(error: UnexpectedInput) -> bool:
    return getattr(getattr(error, "token", None), "type", "") != "$END"


def _compile(tree: Tree[Any]) -> _Test:
    if tree.data == "test":
        return _comparison(*children(tree))
    tests = [_compile(child) for child in children(tree)]
    return _negation(tests[0]) if tree.data == "negation" else _combination(tests, decisive=tree.data == "any")


def _negation(test: _Test) -> _Test:
    def negated(outcome: bool | None) -> bool | None:
        return None if outcome is None else not outcome

    def answer(device: DeviceFacts) -> Answer:
        inner = test.answer(device)
        return inner._replace(holds=negated(inner.holds))

    return _Test(lambda device: negated(test.holds(device)), answer)


def _combination(tests: list[_Test], decisive: bool) -> _Test:
    """Join tests. One true decides an `or`, and one false an `and`; short of that, one unknown does."""

    def joined(outcomes: Iterable[bool | None]) -> bool | None:
        is_unknown = False
        for outcome in outcomes:
            if outcome is decisive:
                return decisive
            is_unknown |= outcome is None
        return None if is_unknown else not decisive

    def answer(device: DeviceFacts) -> Answer:
        answers = [test.answer(device) for test in tests]
        holds = joined(each.holds for each in answers)
        reasons = [each for each in answers if each.holds is holds]
        return Answer(holds, [clause for each in reasons for clause in each.clauses], reasons[0].name)

    return _Test(lambda device: joined(test.holds(device) for test in tests), answer)


def _comparison(name: Any, sign: Any = None, value: Any = None) -> _Test:
    try:
        subject = subject_named(str(name))
    except ValueError as error:
        raise ValueError(f"{error}; two requirements need `and` between them" if " " in name else str(error)) from error
    prop = subject.prop
    second_requirement = _SECOND_REQUIREMENT if prop.is_set else rf"{_SECOND_REQUIREMENT}|\scl_"
    if value and value.type != "QUOTED" and re.search(second_requirement, value):
        raise ValueError(f"{str(value)!r} seems to hold another requirement; join the two with `and`, or quote it")
    holds, words, lasting = relation(prop, sign and str(sign), str(value or "").strip("'\" "))

    def outcome_of(fact: Fact[Any]) -> bool | None:
        if isinstance(fact, Known):
            return holds(fact.value)
        is_settled = isinstance(fact, AtLeast) and lasting is not None and holds(fact.value) == lasting
        return lasting if is_settled else None

    def answer(device: DeviceFacts) -> Answer:
        fact = subject.read(device)
        if (outcome := outcome_of(fact)) is not None and not isinstance(fact, Unknown):
            return Answer(outcome, [words(fact.value, outcome)], subject.shown_by)
        why = f"'{fact.value}' holds no version" if isinstance(fact, Known) else f"is unknown ({fact.reason})"
        return Answer(None, [Clause(f"{prop.title} {why}")], subject.shown_by)

    return _Test(lambda device: outcome_of(subject.read(device)), answer)
