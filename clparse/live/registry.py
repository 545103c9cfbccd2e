"""How a loader differs from others, and how to make it load one driver alone."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from clparse.live.host import Host
from clparse.live.host.vendors import vendors_of
from clparse.live.loader import pyopencl_libraries
from clparse.model import Link


class Registry:
    """The drivers that are registered with the loader in the file `loader`, which is known only on Linux."""

    def __init__(self, loader: str | None) -> None:
        self._loader = Path(loader) if loader else None

    def caveats(self) -> list[str]:
        """Say why another program on this machine may list other drivers."""
        caveats = []
        if self._own_folder:
            why = "a driver is installed into pyopencl" if self._own_files() else "the system has none that loads"
            caveats.append(f"pyopencl's own OpenCL loader is used, as {why}; other programs may see other drivers")
        if self._loader and os.environ.get("OCL_ICD_FILENAMES") and not self._setting("OCL_ICD_FILENAMES"):
            caveats.append(f"{self._loader} ignores OCL_ICD_FILENAMES; programs with a newer loader read it")
        return caveats

    def is_empty_for_applications(self, platform: str, links: Sequence[Link]) -> bool:
        """Return True if this same loader, under the user's own variables, offered the platform without a device."""
        own = (link for link in links if link.subject == "library" and Path(link.path or "").resolve() == self._loader)
        return any((link.platforms or {}).get(platform) == 0 for link in own)

    def single_drivers(self, scratch: Path) -> dict[str, dict[str, str]]:
        """Return, for each driver, the variables that load it alone. Only Linux's loaders allow that."""
        if not self._loader:
            return {}
        drivers = {}
        host = Host(variables={**os.environ, "OPENCL_VENDOR_PATH": self._setting("OPENCL_VENDOR_PATH")})
        named = filter(None, self._setting("OCL_ICD_FILENAMES").split(os.pathsep))
        registered: list[Path | str] = [*vendors_of(str(self._loader), host).files, *self._own_files(), *named]
        for number, driver in enumerate(registered):
            # A folder, since the Khronos loader takes no single file. Its older releases need the final slash.
            (folder := scratch / f"vendors-{number}").mkdir()
            if isinstance(driver, Path):
                (folder / driver.name).symlink_to(driver.absolute())
            drivers[str(driver)] = {
                "OCL_ICD_VENDORS": f"{folder}/",
                "OCL_ICD_FILENAMES": "" if isinstance(driver, Path) else driver,
                "PYOPENCL_HOME": "",
            }
        return drivers

    @cached_property
    def _code(self) -> bytes:
        with suppress(OSError):
            return self._loader.read_bytes() if self._loader else b""
        return b""

    def _setting(self, variable: str) -> str:
        """Return a variable's value, if this loader knows it. Asking for its version would load every driver."""
        return os.environ.get(variable, "") if variable.encode() in self._code else ""

    @cached_property
    def _own_folder(self) -> Path | None:
        folder = pyopencl_libraries()
        return folder if folder and self._loader and self._loader.parent == folder.resolve() else None

    def _own_files(self) -> list[Path]:
        return sorted(self._own_folder.glob("*.icd")) if self._own_folder else []
