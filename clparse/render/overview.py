"""What `show` says of whole machines."""

from clparse.check.setup import setup_faults
from clparse.render.views import Overview
from clparse.show.summary import summarise
from clparse.trust.facts import Machine


def overview(machines: list[Machine]) -> Overview:
    faults = [found for machine in machines for found in setup_faults(machine)]
    return Overview(summarise(machines), faults, machines)
