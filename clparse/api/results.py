"""The public `Report`, `Summary` and `Result`: the model's plain data, able to render itself."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any, Self

from clparse import model
from clparse.api.devices import Device, Platform
from clparse.model import findings

if TYPE_CHECKING:
    from clparse.render import Subject
    from clparse.render.views import Outcome


def fields_of(data: Any, **changes: Any) -> dict[str, Any]:
    """Return a dataclass's fields, without copying their values, and with any `changes`."""
    return {each.name: getattr(data, each.name) for each in fields(data)} | changes


class Renders:
    """Gives a result the formats of the command line, and a view for notebooks."""

    def render(self, format: str = "text") -> str:
        """Return what the command prints with this `--format`."""
        from clparse.render import render

        return render(self._subject(), format)

    def _repr_html_(self) -> str:
        from clparse.render.notebook import for_a_notebook

        return for_a_notebook(self._subject())

    def _subject(self) -> "Subject":
        raise NotImplementedError


class Report(Renders, model.Report):
    """One run of a tool, or one look at a live machine."""

    platforms: list[Platform]  # type: ignore[assignment]

    @property
    def devices(self) -> list[Device]:  # type: ignore[override]
        """The devices of all platforms, in order."""
        return [device for platform in self.platforms for device in platform.devices]

    @classmethod
    def _of(cls, report: model.Report) -> Self:
        def public(devices: list[model.Device]) -> list[Device]:
            return [Device(**fields_of(device)) for device in devices]

        platforms = [Platform(**fields_of(each, devices=public(each.devices))) for each in report.platforms]
        return cls(**fields_of(report, platforms=platforms, agents=report.agents and public(report.agents)))

    def _subject(self) -> "Subject":
        from clparse.api.caller import Caller
        from clparse.api.inputs import Reports
        from clparse.api.show import show
        from clparse.policy import Policy

        return show(Reports([self]), Policy(), Caller())


class Summary(Renders):
    """What `show` says of each device. `render` gives it as text or as data."""

    def __init__(self, overview: "Subject") -> None:
        self._overview = overview

    def _subject(self) -> "Subject":
        return self._overview


class Result(Renders, findings.Result):
    """The outcome of a comparison or a diagnosis. It is true if its verdict is `pass`."""

    # What was compared. As a slot it stays out of `vars`, and so out of the result's JSON, equality and pickle.
    __slots__ = ("_outcome",)
    _outcome: "Outcome"

    @classmethod
    def _of(cls, outcome: "Outcome") -> Self:
        result = cls(**fields_of(outcome.fleet.result if outcome.fleet else outcome.result))
        object.__setattr__(result, "_outcome", outcome)
        return result

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)

    def render(self, format: str = "text", *, verbose: bool = False) -> str:
        """Return what the command prints with this `--format`, and with `--verbose` if asked."""
        from clparse.render import render

        return render(self._subject()._replace(verbose=verbose), format)

    def _subject(self) -> "Outcome":
        from clparse.render.views import Outcome

        return getattr(self, "_outcome", None) or Outcome("check", self, [])
