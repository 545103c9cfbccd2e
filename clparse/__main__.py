"""`clparse` and `python -m clparse`: sets the process up, then runs the command line."""

import gc
import io
import os
import signal
import sys
from contextlib import suppress


def main() -> None:
    """Run the command line, and exit with its status."""
    # deepdiff imports these whenever they are installed, which would double a diff's time. Only live mode's child
    # processes need numpy.
    for heavy in ("numpy", "pandas", "polars", "pydantic"):
        sys.modules.setdefault(heavy, None)  # type: ignore[arg-type]
    gc.set_threshold(200_000)
    _prepare_streams()
    # Unwinding, and not dying on the spot, is what stops the children and removes half-written files.
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    status = _status()
    # Files are closed and children stopped by now; taking the interpreter apart would only add a twentieth.
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)


def _prepare_streams() -> None:
    """Open the null device for a closed stream, or the next file to be opened would take its place."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")


def _status() -> int:
    """Run the command and return its exit status. An accident is 2, since 1 means a regression."""
    try:
        from clparse.cli import run

        return run(sys.argv[1:])
    except KeyboardInterrupt:
        return 130
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) and stop.code != 1 else 2
    except MemoryError:
        message = "out of memory"
    except BaseException as error:
        message = f"internal error, please report it with the input: {error!r}"[:500]
    with suppress(Exception):
        print("clparse:", message, file=sys.stderr)
    return 2


if __name__ == "__main__":
    main()
