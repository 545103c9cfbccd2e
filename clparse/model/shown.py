"""What lets a result show itself."""

from typing import Any


class Shown:
    # Outside `vars`, so that it is no part of the result's JSON, equality or pickle.
    __slots__ = ("_view",)

    def render(self, format: str = "text") -> str:
        """What the command prints with this `--format`."""
        from clparse.library.display import rendered

        return rendered(self, format)

    def _repr_html_(self) -> str:
        from clparse.library.display import for_a_notebook

        return for_a_notebook(self)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)
