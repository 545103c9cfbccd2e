"""Does at build time what would slow the page's start. It runs in Pyodide, with the build's folder at /build.

It answers each example, which proves that no library is missing and leaves the grammars' tables in the home folder's
cache. Then it compiles each module that was imported. The others stay as source, which is smaller.
"""

import json
import marshal
import os
import sys
from importlib import import_module
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

BUILD = Path("/build")
PACKAGES = BUILD / "home/packages"
# The magic number, then the flag of bytecode that is never checked against its source, then an unused hash (PEP 552).
PYC_HEADER = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


def answer_the_examples() -> None:
    """Run the page's own code on each example, and raise if one fails."""
    os.environ["HOME"] = str(BUILD / "home")
    os.chdir("/tmp")
    sys.path.append(str(PACKAGES))
    sys.dont_write_bytecode = True
    for example in json.loads((BUILD / "site/examples.json").read_text()):
        for name, text in example["files"].items():
            Path(name).write_text(text)
        inputs = [{"name": name, "log": None, "newLog": None} for name in example["files"]]
        answer = json.loads(import_module("answers").answer(json.dumps({"command": None, "inputs": inputs})))
        if "error" in answer:
            raise RuntimeError(answer["error"])


def bytecode(source: bytes, name: str) -> bytes:
    """Return the content of a module's .pyc file."""
    return PYC_HEADER + marshal.dumps(compile(source, name, "exec", dont_inherit=True))


def compile_packages(imported: set[Path]) -> None:
    """Write bytecode beside the source, as an ordinary install has it."""
    for file in imported:
        if file.suffix == ".py" and file.is_relative_to(PACKAGES):
            cached = Path(cache_from_source(file))
            cached.parent.mkdir(exist_ok=True)
            cached.write_bytes(bytecode(file.read_bytes(), str(file.relative_to(PACKAGES))))


def compile_standard_library(imported: set[Path]) -> None:
    """Replace source by bytecode in Pyodide's archive."""
    archive = Path(json.__file__).parents[1]
    with ZipFile(archive) as old, ZipFile(BUILD / "package/python_stdlib.zip", "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            if archive / name in imported:
                new.writestr(f"{name}c", bytecode(old.read(name), name))
            else:
                new.writestr(name, old.read(name))


if __name__ == "__main__":
    answer_the_examples()
    files = {Path(file) for module in list(sys.modules.values()) if (file := getattr(module, "__file__", None))}
    compile_packages(files)
    compile_standard_library(files)
