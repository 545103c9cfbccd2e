"""`clparse` and `python -m clparse`: sets the process up, then runs the command line."""

import gc
import io
import os
import signal
import sys
from contextlib import suppress


def main() -> None:
    # deepdiff imports these whenever they are installed, which would double a diff's time. Only live mode's child
    # processes need numpy.
    for heavy in ("numpy", "pandas", "polars", "pydantic"):
        sys.modules.setdefault(heavy, None)  # type: ignore[arg-type]
    gc.set_threshold(200_000)
    # Unwinding, and not dying on the spot, is what stops the children and removes half-written files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        from clparse.cli import run

        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    # Files are closed and children stopped by now; taking the interpreter apart would only add a twentieth.
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    main()
