"""Where results go: stdout, or a file that is replaced only once the new one is whole."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple, NoReturn, TextIO

import typer

from clparse.api.caller import Caller
from clparse.model.errors import ClparseError, not_among
from clparse.model.findings import Verdict
from clparse.render import FORMATS, render
from clparse.render.escaping import inert, printable

if TYPE_CHECKING:
    from clparse.render import Subject

_EXIT_STATUS = {"pass": 0, "fail": 1, "inconclusive": 3}


def warn(message: str) -> None:
    """Print a message on stderr, after the program's name."""
    print_aside("".join(f"{inert(printable(line))}\n" for line in f"clparse: {message}".split("\n")))


def print_aside(text: str) -> None:
    """Print on stderr. A failure to do so changes no result."""
    with suppress(OSError):
        print(text, end="", file=sys.stderr, flush=True)


def has_colour(path: Path | None = None) -> bool:
    """Return whether output to this file, or else to stdout, goes to a terminal that is to show colours."""
    is_a_terminal = (path is None or str(path) == "-") and sys.stdout.isatty()
    return is_a_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def print_pieces(pieces: Iterable[str]) -> None:
    """Print on stdout. A reader that stops early, as `head` does, is no error."""
    try:
        for piece in pieces:
            typer.echo(piece, nl=False, color=True)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            raise ClparseError(f"stdout: {(error.strerror or 'cannot be written').lower()}") from error


def check_target(path: Path, inputs: Iterable[str]) -> None:
    """Raise if an output file cannot be made, or is one of the inputs."""
    if path.is_dir() or not path.parent.is_dir():
        raise ClparseError(f"{path}: {'is a directory' if path.is_dir() else 'its directory does not exist'}")
    if path.is_file() and any(_is_same_file(path, name) for name in inputs):
        raise ClparseError(f"{path}: is also an input; write to another file")


def _is_same_file(path: Path, name: str) -> bool:
    if name == "-":
        return os.path.samestat(path.stat(), os.fstat(0))
    return os.path.exists(name) and path.samefile(name)


def write_pieces(pieces: Iterable[str], path: Path | None) -> None:
    """Write to a file, or to stdout for no path or `-`."""
    if path is None or str(path) == "-":
        print_pieces(pieces)
        return
    try:
        with _opened(path) as file:
            file.writelines(pieces)
    except BrokenPipeError:
        return
    except OSError as error:
        raise ClparseError(f"{path}: {(error.strerror or 'cannot be written').lower()}") from error


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    descriptor = _descriptor(path)
    # /dev/null and pipes cannot be replaced, and have nothing to lose.
    if descriptor is not None or (path.exists() and not path.is_file()):
        with _text_file(path if descriptor is None else os.dup(descriptor)) as file:
            yield file
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name[:100]}.{os.getpid()}.tmp")
    try:
        with _text_file(draft) as file:
            yield file
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _text_file(target: Path | int) -> TextIO:
    return open(target, "w", encoding="utf-8", errors="replace", newline="\n")


def _descriptor(path: Path) -> int | None:
    """Return the descriptor of a file that the shell has open, such as /dev/stdout, which must not be replaced."""
    from clparse.parse.text_files import stream_into

    if not path.exists():
        return None
    if path.parent.resolve() == Path("/dev/fd").resolve():
        return int(path.name)
    return stream_into(path)


class Outputs(NamedTuple):
    """Each format that was asked for, and its file."""

    targets: list[tuple[str, Path | None]]

    def write(self, subject: "Subject") -> None:
        """Render a result in each format, and add it to GitHub's job summary where that applies."""
        for format_name, path in self.targets:
            write_pieces([render(subject, format_name, colour=has_colour(path))], path)
        summary = os.environ.get("GITHUB_STEP_SUMMARY")
        if summary and any(format_name == "github" for format_name, _ in self.targets):
            with open(summary, "a", encoding="utf-8", errors="replace") as file:
                file.write(render(subject, "markdown"))


def plan_outputs(
    what: str, format_name: str, output: Path | None, extra: Sequence[str], inputs: Sequence[str]
) -> Outputs:
    """Check the formats and their files before any work is done, since live validation takes a while."""
    targets = [(format_name, output)]
    for request in extra:
        name, _, file = request.partition("=")
        if not file:
            raise ClparseError(f"--write {request}: expected FORMAT=FILE, such as json=report.json")
        targets.append((name, Path(file).expanduser()))
    files = [path.resolve() for _, path in targets if path]
    for name, path in targets:
        if name not in FORMATS[what]:
            raise ClparseError(not_among("format", name, FORMATS[what]))
        if path:
            check_target(path, inputs)
            if files.count(path.resolve()) > 1:
                raise ClparseError(f"{path}: is named for two outputs")
    return Outputs(targets)


class CommandLine(Caller):
    """A person or a script at the command line: remarks go to stderr, and bad input makes the exit status 2."""

    def __init__(self) -> None:
        self.has_bad_input = False
        self._show: Callable[[str], None] | None = None  # while a status line is open

    def warn(self, message: str) -> None:
        """Print a remark on stderr."""
        warn(message)

    def bad_input(self, message: str) -> None:
        """Print why a file cannot be read, and remember it for the exit status."""
        self.has_bad_input = True
        warn(message)

    @contextmanager
    def progress(self) -> Iterator[Callable[[str], None]]:
        """Show a status line on stderr, if that is a terminal. It appears with the first text. Nested uses share it."""
        if self._show or not sys.stderr.isatty():
            yield self._show or (lambda _: None)
            return
        lock, stack = Lock(), ExitStack()

        @cache
        def status_line() -> Callable[[str], None]:
            # rich is slow to load, and a short run shows nothing.
            from rich.console import Console
            from rich.live import Live
            from rich.spinner import Spinner
            from rich.text import Text

            spinner = Spinner("dots", style="status.spinner")
            # `parse` prints its result meanwhile, which must stay on stdout.
            stack.enter_context(Live(spinner, console=Console(stderr=True), transient=True, redirect_stdout=False))
            return lambda text: spinner.update(text=Text(printable(text)))

        def show(text: str) -> None:
            with lock:  # live mode calls it from several threads
                status_line()(text)

        with stack:
            self._show = show
            stack.callback(setattr, self, "_show", None)
            yield show

    def option(self, name: str, value: str = "") -> str:
        """Spell an option as the command line takes it."""
        return f"--{name.replace('_', '-')} {value}".rstrip()

    def exit(self, verdict: Verdict = "pass") -> NoReturn:
        """End the command with the exit status of a verdict."""
        raise typer.Exit(2 if self.has_bad_input else _EXIT_STATUS[verdict])
