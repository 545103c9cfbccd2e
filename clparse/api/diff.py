"""`diff`: compares two logs, the two logs of a thread, two fleets, or a baseline and this machine."""

from collections.abc import Mapping

from clparse.api.caller import Caller
from clparse.api.inputs import Input
from clparse.api.live_options import Live
from clparse.api.sides import Sides
from clparse.fleet.comparing import compare_reports
from clparse.policy import Policy
from clparse.render.views import Outcome


def diff(
    old: Input,
    new: Input | Live | None,
    policy: Policy,
    caller: Caller,
    *,
    pairs: Mapping[int, int] | None = None,
    old_log: str | None = None,
    new_log: str | None = None,
) -> Outcome:
    """Name what `new` lost, gained and changed. Without `new`, both sides are in `old`."""
    if isinstance(new, Live):
        from clparse.api.diff_live import diff_with_this_machine

        return diff_with_this_machine(Sides(old, None, old_log, None, caller).baseline(), new, policy, caller, pairs)
    sides = Sides(old, new, old_log, new_log, caller)
    if node_pairs := sides.node_pairs():
        from clparse.api.diff_fleet import diff_fleet

        with caller.progress() as show:
            return Outcome.of_fleet("diff", diff_fleet(node_pairs, policy, pairs, show), policy)
    before, after, page = sides.two_reports()
    if before.environment or after.environment:
        from clparse.api.diff_live import diff_snapshots

        return diff_snapshots(before, after, policy, pairs, page)
    reports = policy.view(before), policy.view(after)
    return Outcome("diff", compare_reports(*reports, policy, pairs, page), reports, policy.file, gate=policy.gate)
