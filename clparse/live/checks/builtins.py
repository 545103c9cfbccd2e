"""The sweep's checks. It is imported when one of them runs, since its table and mpmath would slow every worker."""

from collections.abc import Iterator, Sequence

from clparse.live.checks.expectation import Expectation
from clparse.live.harness import Harness
from clparse.model.facts import DeviceFacts


def batches(check: str, device: DeviceFacts) -> list[dict[str, str]]:
    from clparse.live import sweep

    return sweep.batches(check, device)


def run(check: str, harness: Harness, cases: Sequence[str] = ()) -> Iterator[Expectation]:
    from clparse.live import sweep

    return sweep.run(check, harness, cases)
