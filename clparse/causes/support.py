"""Looks up which releases of a runtime support a GPU, in `data/support.table`."""

from functools import cache
from typing import NamedTuple

from clparse.causes.catalogue import DATA
from clparse.causes.system import Gpu, Release
from clparse.model.tables import anything, like, one_of, read_table


class Support(NamedTuple):
    """One row of the table, which describes the columns."""

    runtime: str
    gpus: str
    platform: str
    first: str
    last: str
    official: str
    source: str

    @property
    def is_never(self) -> bool:
        """Whether no release supports the GPU."""
        return self.first == "never"

    def allows(self, release: Release) -> bool:
        """Return True unless a release is surely outside the range."""
        return not (self.is_never or release.is_before(self.first) or release.is_after(self.last))


def support_of(runtime: str, gpu: Gpu, platform: str = "linux") -> Support | None:
    """Return the most exact row for a GPU, or None if the table says nothing of it."""
    keys = [gpu.pci_id, gpu.family.id, gpu.family.mesa, gpu.vendor] if gpu.family else [gpu.pci_id]
    rows = (_rows().get((runtime, key, each)) for each in (platform, "linux") for key in keys)
    return next(filter(None, rows), None)


@cache
def _rows() -> dict[tuple[str, str, str], Support]:
    columns = {
        "runtime": one_of("rocm", "intel", "nvidia", "rusticl"),
        "gpus": anything,
        "platform": one_of("linux", "wsl"),
        "first": like(r"never|[\d.]*"),
        "last": like(r"[\d.]*"),
        "official": like(r"no|[\d.]*"),
        "source": like(r"https://\S+"),
    }
    rows = [Support(**row) for row in read_table(DATA / "support.table", columns, ["runtime", "gpus", "platform"])]
    return {(row.runtime, key, row.platform): row for row in rows for key in row.gpus.split()}
