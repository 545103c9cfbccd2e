"""Everything that a post shows, by the name of its sign, and which of it matters to a GPU that is missing."""

import operator
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from clparse.causes import access, files, runs
from clparse.causes.cards import Card, cards_in, on_the_bus
from clparse.causes.catalogue import Case, Symptom, signs, symptoms
from clparse.causes.post import Post
from clparse.causes.signs import Sighting, Sign, sightings
from clparse.hardware.families import families, family_of
from clparse.hardware.identity import vendors_in
from clparse.trust.facts import Known, Machine

_COMPARISONS = {">=": ("from", operator.ge), "<": ("to", operator.lt)}
_STATES = ("no-gpu-named", "crashed", "all-is-listed", "lists-a-gpu", "symptom")
_MAKERS = ("amd", "intel", "nvidia", "arm", "qualcomm")


def observed_signs() -> set[str]:
    """Those that no pattern can show alone."""
    of_cards = {*(family.id for family in families()), *(f"{maker}-gpu" for maker in _MAKERS)}
    return {*access.SIGNS, *files.SIGNS, *runs.SIGNS, *of_cards, *_STATES}


class Evidence:
    """`lost` are cards that an earlier log offered, which stand in for a list of the machine's."""

    def __init__(self, post: Post, machines: Sequence[Machine], lost: Sequence[Card] = ()) -> None:
        self.post, self._machines, self._lost = post, machines, lost
        self._runs = runs.Runs(post, machines)
        self._sightings: dict[str, list[Sighting]] = {}

    @classmethod
    def of_logs(cls, machines: Sequence[Machine], lost: Sequence[Card] = ()) -> "Evidence":
        """For a snapshot or a live report, which keeps what drivers said and nothing else of a post."""
        remarks = [each for machine in machines for each in machine.remarks]
        post = Post(machines[0].source.name if machines else "", [(each.line or 0, each.text) for each in remarks])
        return cls(post, machines, lost)

    def find(self, condition: str) -> Sighting | None:
        """A sign's name, a version's bound such as `rocm >= 6.0`, or several of these joined by `or` and `and`."""
        alternatives = ([*map(self._find_one, each.split(" and "))] for each in condition.split(" or "))
        return next((seen[0] for seen in alternatives if all(seen)), None)

    def _find_one(self, condition: str) -> Sighting | None:
        name, *bound = condition.split()
        seen = self._observed.get(name) or self._by_pattern(name)
        if not (seen and bound):
            return seen[0] if seen else None
        # Of several releases in one thread, the newest is the one that was moved to.
        end, holds = _COMPARISONS[bound[0]]
        newest = max(seen, key=lambda each: _version(each.values.get("from") or each.values[name]))
        return newest if holds(_version(newest.values.get(end) or newest.values[name]), _version(bound[1])) else None

    def _by_pattern(self, name: str) -> list[Sighting]:
        if name not in self._sightings:
            self._sightings[name] = sightings(signs()[name], self.post) if name in signs() else []
        return self._sightings[name]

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
            sighting = Sighting([card.line] * (card not in self._lost), {"card": card.name})
            yield f"{card.vendor.lower()}-gpu", sighting
            peers = [each.family for each in self.wanted if each.vendor == card.vendor]
            if card.family and set(peers) == {card.family}:
                yield card.family.id, sighting

    def _observe_states(self) -> Iterator[tuple[str, Sighting]]:
        has_symptom = self.has_failed or self.symptoms or (self.wanted and self.has_devices)
        holds = {
            "no-gpu-named": not self.wanted,
            "crashed": self._runs.has_crashed or any(each.rule == "run-aborted" for each, _ in self.symptoms),
            "all-is-listed": self.has_devices and not has_symptom,
            "lists-a-gpu": self._offered,
            "symptom": has_symptom or self._runs.has_crashed,
        }
        return ((name, Sighting([])) for name in _STATES if holds[name])

    @cached_property
    def symptoms(self) -> list[tuple[Symptom, Sighting]]:
        """Failures that programs other than the logs' own report."""
        return [
            (symptom, seen[0])
            for symptom in symptoms()
            if (seen := sightings(Sign(symptom.says, after=symptom.after), self.post))
            and not any(map(self._by_pattern, symptom.unless))
        ]

    # Which GPUs are missing

    @cached_property
    def has_failed(self) -> bool:
        """Some program found no device at all, or stopped before it could say."""
        has_aborted = any(machine.aborted and not machine.devices for machine in self._machines)
        complaints = (each.rule in ("no-platforms", "no-devices", "run-aborted") for each, _ in self.symptoms)
        return bool(self._runs.empty or has_aborted or self._lost or any(complaints))

    @cached_property
    def has_devices(self) -> bool:
        return self._runs.has_devices or bool(self._by_pattern("application-has-a-device"))

    @cached_property
    def _offered(self) -> list[Card]:
        cards = list(self._runs.gpus)
        for each in self._by_pattern("application-has-a-device"):
            name = each.values.get("card", "")
            if not re.search(r"(?i)pthread|cpu|llvmpipe", name):
                maker = next(iter(vendors_in(name)), "")
                cards.append(Card(maker, name, family_of(maker, name), each.lines[0]))
        return cards

    @cached_property
    def _cards(self) -> list[Card]:
        return list(self._lost) or cards_in(self.post) or self._offered

    def _is_offered(self, card: Card) -> bool:
        """Or may be, for all that the post shows."""
        return any(
            each.vendor in (card.vendor, "") and (each.family == card.family or not (each.family and card.family))
            for each in self._offered
        )

    @cached_property
    def _unoffered(self) -> list[Card]:
        return [card for card in self._cards if not self._is_offered(card)]

    @cached_property
    def wanted(self) -> list[Card]:
        """The cards that the post can be about. Few miss the CPU's graphics while they have another GPU."""
        cards = self._cards if self.has_failed else self._unoffered
        discrete = [card for card in cards if card.is_discrete or not card.family]
        if self._offered and not self.has_failed:
            listed = {card.vendor for card in on_the_bus(self.post)} | set(self._empty_makers)
            return [card for card in discrete if card.is_discrete and card.vendor in listed]
        return discrete if any(card.is_discrete for card in cards) else cards

    @property
    def _empty_makers(self) -> Iterator[str]:
        for machine in self._machines:
            for platform in filter(machine.is_empty, machine.platforms):
                yield from vendors_in(platform.name)

    @cached_property
    def unoffered_on_the_bus(self) -> list[Card]:
        """Only a log that shows every device can lack one."""
        is_listed = any(isinstance(each.device_list(), Known) and not each.scope for each in self._machines)
        is_hidden = any(each.ignored for each in self._machines)
        cards = {card.name: card for card in on_the_bus(self.post) if not self._is_offered(card)}
        return list(cards.values()) if is_listed and not is_hidden and self.has_devices else []

    @property
    def idle_card(self) -> Card | None:
        """One that the user surely means to use: no other GPU is offered, or its own platform is there and empty."""
        unused = (card for card in self.unoffered_on_the_bus if card in self.wanted)
        return next((card for card in unused if not self._offered or card.vendor in self._empty_makers), None)

    def matters(self, case: Case, maker: str) -> bool:
        """Whether something is wrong that this case, about this maker's driver, could explain."""
        is_proof = case.certainty == "shown"
        if case.breaks == "work":
            return is_proof or "symptom" in self._observed or "build-failed" in self._observed
        if not (self.has_failed or self.has_devices):
            is_wrong, cards = is_proof or bool(self.symptoms), self._cards
        else:
            is_wrong = self.has_failed or bool(self.wanted) or (is_proof and bool(maker and self._unoffered))
            cards = (self._cards if self.has_failed else self._unoffered) if is_proof else self.wanted
        return is_wrong and (not maker or not cards or maker in {card.vendor for card in cards})


def _version(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,9}", text)))
