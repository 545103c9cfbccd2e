"""The little that differs between a run from Python and a run from the command line."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from clparse.model.errors import ClparseError


class Caller:
    """A Python program that calls a command. The command line overrides each method."""

    def warn(self, message: str) -> None:
        """Pass on a remark that changes no result."""

    def bad_input(self, message: str) -> None:
        """Report a file that cannot be read, among others that can.

        A program gets an exception, since it could take a result that left a file out for the whole.
        """
        raise ClparseError(message)

    @contextmanager
    def progress(self) -> Iterator[Callable[[str], None]]:
        """Give a function that shows what is being done."""
        yield lambda _: None

    def option(self, name: str, value: str = "") -> str:
        """Spell an option, such as `old_log`, for a message."""
        return f"{name}={value}" if value else name
