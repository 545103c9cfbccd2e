"""Has the worker run one check, and survives its crash."""

from typing import Any

from clparse.live.child import Child, DriverFault
from clparse.model import Validation


def run_check(child: Child, name: str, advertised: bool, job: dict[str, Any]) -> Validation:
    try:
        outcome = Validation(**child.ask("check", check=name, **job))
    except DriverFault as fault:
        return Validation(status=fault.status, advertised=advertised, detail=fault.detail)
    # After a failed launch, some drivers fail everything else in the process.
    if outcome.detail.startswith("cl"):
        child.close()
    return outcome
