"""Everything that a post shows, by the name of its sign."""

import operator
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from clparse.causes import access, files, runs
from clparse.causes.cards import Card
from clparse.causes.catalogue import MAKERS, Case, Symptom, seen, symptoms
from clparse.causes.gpus import Gpus, includes_maker
from clparse.causes.post import Post
from clparse.causes.signs import Sighting, Sign, sightings
from clparse.model import Remark
from clparse.model.facts import ReportFacts
from clparse.model.findings import Verdict
from clparse.model.hardware.families import families

_COMPARISONS = {">=": ("from", operator.ge), "<": ("to", operator.lt)}
_STATES = ("no-gpu-named", "crashed", "all-is-listed", "lists-a-gpu", "found-nothing", "symptom")


def observed_signs() -> set[str]:
    """Those that no pattern can show alone."""
    of_cards = {*(family.id for family in families()), *(f"{maker.lower()}-gpu" for maker in MAKERS)}
    return {*access.SIGNS, *files.SIGNS, *runs.SIGNS, *of_cards, *_STATES}


class Evidence:
    def __init__(
        self, post: Post, reports: Sequence[ReportFacts], lost: Sequence[Card] = (), doctor_verdict: Verdict = "pass"
    ) -> None:
        """`doctor_verdict` is that of the output of `doctor` which the post holds, if any."""
        self.post, self._lost, self.doctor_verdict = post, lost, doctor_verdict
        self.doubts: list[Remark] = []  # what keeps a set-up that now looks healthy from a pass
        self._runs = runs.Runs(post, reports)
        self.gpus = Gpus(post, self._runs, lost)

    @classmethod
    def of_logs(cls, reports: Sequence[ReportFacts], lost: Sequence[Card] = ()) -> "Evidence":
        """For a snapshot or a live report, which keeps what drivers said and nothing else of a post."""
        remarks = [each for report in reports for each in report.remarks]
        post = Post(reports[0].source.name if reports else "", [(each.line or 0, each.text) for each in remarks])
        return cls(post, reports, lost)

    def find(self, condition: str) -> Sighting | None:
        """A sign's name, a version's bound such as `rocm >= 6.0`, or several of these joined by `or` and `and`."""
        alternatives = ([*map(self._find_one, each.split(" and "))] for each in condition.split(" or "))
        return next((shown[0] for shown in alternatives if all(shown)), None)

    def _find_one(self, condition: str) -> Sighting | None:
        name, *bound = condition.split()
        shown = self._observed.get(name) or [
            each
            for each in seen(name, self.post)
            if not ("setting" in each.values and self._runs.is_for_another_command(each))
        ]
        if not (shown and bound):
            return shown[0] if shown else None
        # Of several releases in one thread, the newest is the one that was moved to.
        end, holds = _COMPARISONS[bound[0]]
        newest = max(shown, key=lambda each: _version(each.values.get("from") or each.values[name]))
        return newest if holds(_version(newest.values.get(end) or newest.values[name]), _version(bound[1])) else None

    @cached_property
    def _observed(self) -> dict[str, list[Sighting]]:
        found: dict[str, list[Sighting]] = {}
        observers = (self._runs.observe(), access.observe(self.post), files.observe(self.post, self.wanted))
        for name, sighting in (
            each for observer in (*observers, self._observe_cards(), self._observe_states()) for each in observer
        ):
            found.setdefault(name, []).append(sighting)
        return found

    def _observe_cards(self) -> Iterator[tuple[str, Sighting]]:
        """A family is a sign only if every wanted card of its maker is in it: else it cannot be the whole story."""
        for card in self.wanted:
            sighting = Sighting([] if card in self._lost else [card.line], {"card": card.name})
            yield f"{card.vendor.lower()}-gpu", sighting
            peers = [each.family for each in self.wanted if each.vendor == card.vendor]
            if card.family and set(peers) == {card.family}:
                yield card.family.id, sighting

    def _observe_states(self) -> Iterator[tuple[str, Sighting]]:
        has_symptom = self.has_failed or self.symptoms or (self.wanted and self.gpus.has_devices)
        holds = {
            "no-gpu-named": not self.wanted,
            "crashed": self._runs.has_crashed or any(each.rule == "run-aborted" for each, _ in self.symptoms),
            "all-is-listed": self.gpus.has_devices and not has_symptom,
            "lists-a-gpu": self.gpus.offered,
            "found-nothing": self.has_failed,
            "symptom": has_symptom or self._runs.has_crashed or self._runs.has_broken_link,
        }
        return ((name, Sighting([])) for name in _STATES if holds[name])

    @cached_property
    def symptoms(self) -> list[tuple[Symptom, Sighting]]:
        """Failures that programs other than the logs' own report. One maker's tool fails on every other's machine."""
        return [
            (symptom, shown[0])
            for symptom in symptoms()
            if (shown := sightings(Sign(symptom.says, after=symptom.after), self.post))
            and not any(seen(sign, self.post) for sign in symptom.unless)
            and (not self.gpus.has_devices or includes_maker(self.gpus.known, symptom.vendor))
        ]

    @cached_property
    def has_failed(self) -> bool:
        """Some program found no device at all, or stopped before it could say."""
        complaints = (each.rule in ("no-platforms", "no-devices", "run-aborted") for each, _ in self.symptoms)
        return bool(self._runs.empty or self._runs.stopped_early or self._lost or any(complaints))

    @cached_property
    def wanted(self) -> list[Card]:
        return self.gpus.wanted(self.has_failed)

    def matters(self, case: Case, maker: str) -> bool:
        """Whether something is wrong that this case, about this maker's driver, could explain."""
        is_proof, gpus = case.certainty == "shown", self.gpus
        if case.breaks == "work":
            return is_proof or "symptom" in self._observed or "build-failed" in self._observed
        # A proof may be about any card. A guess must be about one that the user wants.
        if self.has_failed:
            return includes_maker(gpus.known if is_proof else self.wanted, maker)
        if not gpus.has_devices:
            return (is_proof or bool(self.symptoms)) and includes_maker(gpus.known, maker)
        missing = gpus.unoffered if is_proof and maker and not self._runs.is_live else self.wanted
        return bool(missing) and includes_maker(missing, maker)


def _version(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,9}", text)))
