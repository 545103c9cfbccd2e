"""Builds the paste page into a folder that holds all it needs. It takes pip, Node and npm; see docs/web.md."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from importlib.metadata import Distribution, distributions
from pathlib import Path

WEB = Path(__file__).resolve().parent
ROOT = WEB.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))

PYODIDE_VERSION = "314.0.8"
PYODIDE_FILES = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip"]
# The first three serve live mode. The others are large, and serve features of libraries that clparse does not use.
LEFT_OUT = {"mpmath", "numpy", "pyopencl", "markdown-it-py", "mdurl", "pygments", "pyyaml"}
COMPILED = {".so", ".pyd"}


def build(scratch: Path) -> Path:
    """Return a folder in `scratch` with the page, Pyodide, and an archive of clparse and its libraries."""
    site = shutil.copytree(WEB / "site", scratch / "site")
    write_examples(site / "examples.json")

    print(f"Fetching Pyodide {PYODIDE_VERSION}")
    pyodide = fetch_pyodide(scratch)

    print("Installing clparse and its libraries")
    packages = scratch / "home/packages"
    install_libraries(packages, json.loads((pyodide / "pyodide-lock.json").read_text(encoding="utf-8"))["info"])
    install_clparse(packages, scratch / "source")
    shutil.copy(WEB / "answers.py", packages)
    for commands_and_manuals in ("bin", "share"):
        shutil.rmtree(packages / commands_and_manuals, ignore_errors=True)
    write_licences(packages, site / "licences.txt")

    print("Running the examples, and compiling what they import")
    subprocess.run(["node", WEB / "precompile.mjs", scratch], check=True)
    shutil.make_archive(str(site / "clparse"), "zip", scratch / "home")
    (site / "pyodide").mkdir()
    for name in PYODIDE_FILES:
        shutil.copyfile(pyodide / name, site / "pyodide" / name)

    # The progress bar needs these, since a server that compresses does not send a file's real length.
    downloads = ["clparse.zip", "pyodide/pyodide.asm.wasm", "pyodide/python_stdlib.zip"]
    (site / "sizes.json").write_text(json.dumps({name: (site / name).stat().st_size for name in downloads}))
    return site


def write_examples(target: Path) -> None:
    """Write the examples as JSON, each with its fixtures' text."""
    examples = tomllib.loads((WEB / "examples.toml").read_text(encoding="utf-8"))["example"]
    for example in examples:
        files = example["files"].items()
        example["files"] = {name: (ROOT / "fixtures" / path).read_text(encoding="utf-8") for name, path in files}
    target.write_text(json.dumps(examples))


def fetch_pyodide(scratch: Path) -> Path:
    """Download Pyodide with npm, and return the folder that holds its files."""
    subprocess.run(
        ["npm", "pack", "--loglevel=error", f"pyodide@{PYODIDE_VERSION}"],
        cwd=scratch,
        check=True,
        stdout=subprocess.DEVNULL,
    )
    with tarfile.open(scratch / f"pyodide-{PYODIDE_VERSION}.tgz") as archive:
        archive.extractall(scratch, filter="data")
    return scratch / "package"


def install_libraries(packages: Path, runtime: dict[str, str]) -> None:
    """Install clparse's dependencies in a form that runs in a browser.

    A library with compiled code is replaced by its WebAssembly wheel. One that has none keeps only its Python files,
    which serve where the compiled code is just for speed, as in MarkupSafe.
    """
    wanted = [each for each in PROJECT["project"]["dependencies"] if re.split(r"[^\w-]", each)[0] not in LEFT_OUT]
    subprocess.run(pip_install(packages, *wanted), check=True)
    for_wasm = ["--no-deps", "--upgrade", "--only-binary=:all:", f"--python-version={runtime['python']}"]
    for_wasm.append(f"--platform=pyemscripten_{runtime['abi_version']}_wasm32")
    for library in list(distributions(path=[str(packages)])):
        name, version = library.name, library.version
        files = [packages / file for file in library.files or () if ".." not in file.parts]
        compiled = [file for file in files if file.suffix in COMPILED]
        for file in files if name.lower() in LEFT_OUT else compiled:
            file.unlink()
        if compiled and name.lower() not in LEFT_OUT:
            tried = subprocess.run(pip_install(packages, *for_wasm, f"{name}=={version}"), capture_output=True)
            print(f"  {name} {version}: {'its Python files only' if tried.returncode else 'its WebAssembly wheel'}")
    # Python would import an empty folder as a package.
    for folder in sorted(packages.rglob("*"), reverse=True):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def install_clparse(packages: Path, copy: Path) -> None:
    """Install clparse from a copy of its source, since setuptools would add an earlier build's files from build/."""
    for folder in ("clparse", *PROJECT["tool"]["setuptools"]["package-dir"].values()):
        shutil.copytree(ROOT / folder, copy / folder)
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, copy)
    subprocess.run(pip_install(packages, "--no-deps", "--upgrade", str(copy)), check=True)
    # pip records there where it installed from, and a local path is not for publishing.
    next(packages.glob("clparse-*.dist-info/direct_url.json")).unlink()


def pip_install(target: Path, *arguments: str) -> list[str]:
    """Return the command that installs into a folder."""
    options = ["--quiet", "--no-compile", "--no-warn-conflicts", "--root-user-action=ignore", f"--target={target}"]
    return [sys.executable, "-m", "pip", "install", *options, *arguments]


def write_licences(packages: Path, target: Path) -> None:
    """Write the licence of everything that the page distributes into one file."""
    parts = [
        f"Pyodide {PYODIDE_VERSION}\n\nMozilla Public License 2.0. Source: https://github.com/pyodide/pyodide\n"
        "It includes Python, under the PSF License: https://docs.python.org/3/license.html\n"
    ]
    for library in sorted(distributions(path=[str(packages)]), key=lambda each: each.name.lower()):
        parts.append(f"{library.name} {library.version}\n\n{licence_of(library)}")
    target.write_text(f"\n{'=' * 80}\n".join(parts), encoding="utf-8")


def licence_of(library: Distribution) -> str:
    """Return the text of a library's licence files."""
    files = [file for file in library.files or () if file.name.upper().startswith(("LICEN", "COPYING"))]
    return "\n".join(file.read_text() for file in files)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=WEB / "dist", help="default: web/dist")
    site = parser.parse_args().folder
    if not (shutil.which("node") and shutil.which("npm")):
        sys.exit("web/build.py needs Node 20 or later, with npm")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            shutil.copytree(build(Path(scratch)), site, dirs_exist_ok=True)
        except subprocess.CalledProcessError as error:
            sys.exit(f"web/build.py: {error.cmd[0]} failed with exit status {error.returncode}")
    size = sum(file.stat().st_size for file in site.rglob("*") if file.is_file())
    print(f"Built {site} ({size / 1e6:.1f} MB). To try it: python3 -m http.server --bind 127.0.0.1 --directory {site}")


if __name__ == "__main__":
    main()
