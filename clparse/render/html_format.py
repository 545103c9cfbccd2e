"""One self-contained page."""

from clparse.matrix import Matrix
from clparse.matrix.table import before_and_after, devices_side_by_side
from clparse.render.templating import fill
from clparse.render.views import Outcome, printable


def outcome(view: Outcome) -> str:
    is_diff = view.command == "diff" and not view.fleet
    table = (
        before_and_after(view.machines[0], view.machines[1], view.result)
        if is_diff
        else devices_side_by_side(view.machines)
    )
    return fill("outcome.html", printable, view=view, table=table, differences_only=is_diff)


def matrix(view: Matrix) -> str:
    return fill("matrix.html", printable, view=view, table=view.table, differences_only=len(view.table.columns) > 1)
