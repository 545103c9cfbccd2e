"""Which of a machine's GPUs OpenCL offers, and which of the rest a post can be about."""

from collections.abc import Sequence
from functools import cached_property

from clparse.causes.cards import Card, cards_in, on_the_bus
from clparse.causes.catalogue import seen
from clparse.causes.post import Post
from clparse.causes.runs import Runs
from clparse.causes.signs import Sighting
from clparse.model.hardware.families import family_of
from clparse.model.hardware.identity import names_no_gpu, vendors_in


class Gpus:
    """`lost` are cards that an earlier log offered, which stand in for a list of the machine's."""

    def __init__(self, post: Post, runs: Runs, lost: Sequence[Card]) -> None:
        self._post, self._bus, self._runs = post, on_the_bus(post), runs
        in_use = seen("application-has-a-device", post)
        self.has_devices = runs.has_devices or bool(in_use)
        self.offered = [*runs.gpus, *filter(None, map(_used_by_an_application, in_use))]
        self.known = list(lost) or cards_in(post, self._bus) or self.offered
        self.unoffered = [card for card in self.known if not self._is_offered(card)]

    def _is_offered(self, card: Card) -> bool:
        """Or may be, for all that the post shows."""
        return any(
            each.vendor in (card.vendor, "") and (each.family == card.family or not (each.family and card.family))
            for each in self.offered
        )

    def wanted(self, has_failed: bool) -> list[Card]:
        """Few miss the CPU's graphics while they have another GPU, unless they have installed its driver."""
        if self._runs.is_live and self.has_devices and not has_failed:
            # Nobody has complained here, and many machines compute on the CPU beside a GPU that has no driver.
            return [
                card
                for card in self.unoffered
                if self._has_its_runtime(card) and (card.is_discrete or not self.offered)
            ]
        if self.offered and not has_failed:
            shown = {card.vendor for card in self._bus} | self._runs.empty_makers
            return [card for card in self.unoffered if card.is_discrete and card.vendor in shown]
        cards = self.known if has_failed else self.unoffered
        cards = [card for card in cards if self._has_its_runtime(card)] or cards
        has_discrete = any(card.is_discrete for card in cards)
        return [card for card in cards if card.is_discrete or not card.family] if has_discrete else cards

    def _has_its_runtime(self, card: Card) -> bool:
        installed = seen(f"{card.vendor.lower()}-runtime-installed", self._post)
        return card.vendor in self._runs.empty_makers or bool(installed)

    @cached_property
    def unoffered_on_the_bus(self) -> list[Card]:
        """Only a log that shows every device can lack one."""
        cards = {card.name: card for card in self._bus if not self._is_offered(card)}
        return list(cards.values()) if self._runs.shows_every_device and self.has_devices else []

    def idle(self, wanted: Sequence[Card]) -> Card | None:
        """One that the user surely means to use: no other GPU is offered, or its own driver is there, and empty."""
        unused = (card for card in self.unoffered_on_the_bus if card in wanted)
        is_plain = self._runs.is_live or not self.offered
        return next((card for card in unused if is_plain or card.vendor in self._runs.empty_makers), None)


def _used_by_an_application(sighting: Sighting) -> Card | None:
    name = sighting.values["card"]
    maker = next(iter(vendors_in(name)), "")
    return None if names_no_gpu(name) else Card(maker, name, family_of(maker, name), sighting.lines[0])


def includes_maker(cards: Sequence[Card], maker: str) -> bool:
    """Or may, where either is unknown."""
    return not (maker and cards) or maker in {card.vendor for card in cards}
