import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")

VENDORS = Path("/etc/OpenCL/vendors")

# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every driver and browser, so there a skip means that something was not tested."""
    report = yield
    if report.skipped and os.environ.get("CLPARSE_FORBID_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped, which CLPARSE_FORBID_SKIPS forbids: {report.longrepr}"
    return report


def pytest_collection_modifyitems(items):
    """Mark each test by the fixtures that it uses, so that `-m "not driver and not browser"` leaves it out."""
    for item in items:
        if {"pocl", "clover", "rusticl", "oclgrind"} & {*item.fixturenames, *map(str, _parameters(item))}:
            item.add_marker(pytest.mark.driver)
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


def _parameters(item):
    """A test may take a driver's fixture by name, as a parameter."""
    return [
        value for value in getattr(getattr(item, "callspec", None), "params", {}).values() if isinstance(value, str)
    ]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("OCL_ICD_FILENAMES", raising=False)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)


def _driver(icd, package, **variables):
    if not (VENDORS / icd).exists():
        pytest.skip(f"needs the OpenCL driver in Debian's {package}")
    return {"OCL_ICD_VENDORS": str(VENDORS / icd), **variables}


@pytest.fixture(scope="session")
def pocl():
    return _driver("pocl.icd", "pocl-opencl-icd", POCL_MEMORY_LIMIT="2")


@pytest.fixture(scope="session")
def clover():
    return _driver("mesa.icd", "mesa-opencl-icd", LP_CL="1")


@pytest.fixture(scope="session")
def rusticl():
    return _driver("rusticl.icd", "mesa-opencl-icd", RUSTICL_ENABLE="llvmpipe")


@pytest.fixture(scope="session")
def oclgrind(tmp_path_factory):
    library = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
    if not library.exists():
        pytest.skip("needs the OpenCL driver in Debian's oclgrind")
    icd = tmp_path_factory.mktemp("oclgrind") / "oclgrind.icd"
    icd.write_text(f"{library}\n")
    return {"OCL_ICD_VENDORS": str(icd)}


@pytest.fixture(scope="session")
def faulty(pocl, tmp_path_factory):
    """The variables that select PoCL with one fault injected; see faulty_icd.c."""
    if not (shutil.which("cc") and Path("/usr/include/CL/cl_icd.h").exists()):
        pytest.skip("needs a C compiler and Debian's opencl-headers")
    folder = tmp_path_factory.mktemp("faulty")
    source = Path(__file__).with_name("faulty_icd.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", folder / "faulty.so", source, "-ldl"], check=True)
    (folder / "faulty.icd").write_text(f"{folder / 'faulty.so'}\n")
    real = Path(pocl["OCL_ICD_VENDORS"]).read_text().strip()
    return lambda fault: pocl | {"OCL_ICD_VENDORS": str(folder / "faulty.icd"), "REAL_ICD": real, "FAULT": fault}
