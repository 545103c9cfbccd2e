"""Reads a kernel file for the compiler, and finds what it includes."""

import hashlib
import os
import re
from functools import partial
from pathlib import Path

from clparse.live.user_kernels import Compilation, KernelFile
from clparse.live.user_kernels.macros import FILE_NAME, Macros
from clparse.model.file_names import display_name
from clparse.parse.text_files import read_text

_FOLDER_OPTION = re.compile(r'(?<!\S)-I\s*(?:"([^"]*)"|(\S+))')
# A macro may hold the name of a header, or put quotes round it.
_DIRECTIVE = re.compile(r"#\s*(?:include|define)(?:\\\n|.)*")
_ATOMIC = re.compile(r"\batom(?:ic)?_")


def compilation_of(file: KernelFile) -> Compilation:
    """Return what the compiler is given for a file, with a digest of the file and its headers."""
    folder, text = file.path.absolute().parent.resolve(), _text_of(file.path)
    searched = [folder]

    def from_the_folder(option: re.Match[str], base: Path) -> str:
        searched.append(named := (base / (option[1] or option[2] or "")).resolve())
        path = os.path.relpath(named, folder)
        return f'-I "{path}"' if " " in path else f"-I {path}"

    given = ((file.options, file.base), (file.extra_options, Path()))
    options = [_FOLDER_OPTION.sub(partial(from_the_folder, base=base), words) for words, base in given]
    headers: dict[Path, str] = {}
    _gather(f"#define {file.all_options}\n{text}", folder, searched, headers)
    whole = "\0".join([text, *headers.values()])
    return Compilation(
        folder=str(folder),
        text=f'#line 1 "{name_in_errors(file.path)}"\n{text}\n',
        options=" ".join(["-I .", *options]).replace("\n", " ").strip(),
        digest=hashlib.sha256(whole.encode()).hexdigest()[:16],
        headers=tuple(map(str, headers)),
        has_atomics=bool(_ATOMIC.search(whole)),
        unfollowed=_unfollowed_include(Macros([text, *headers.values()], file.all_options), searched, headers),
    )


def name_in_errors(path: Path) -> str:
    """Return a file's name for `#line`, without what a C string cannot hold as it is."""
    return re.sub(r'["\\?\x00-\x1f]', "_", display_name(path.name))


def _text_of(path: Path) -> str:
    """Return a file's text, which is the same for a checkout with either kind of line ending."""
    return read_text(path).removeprefix("\ufeff").replace("\r\n", "\n")


def _gather(text: str, beside: Path, searched: list[Path], headers: dict[Path, str]) -> None:
    """Add each file that the text may include, under any conditions. An edit to a missed one would blame the driver."""
    for quoted, bare in FILE_NAME.findall("\n".join(_DIRECTIVE.findall(text))):
        # The folder of a bare name may be a macro.
        names = [quoted] if quoted else [bare, Path(bare).name]
        for header in (folder / name for name in names for folder in (beside, *searched)):
            if os.path.isfile(header) and header.resolve() not in headers:
                headers[header.resolve()] = inner = _text_of(header)
                _gather(inner, header.parent, searched, headers)


def _unfollowed_include(macros: Macros, searched: list[Path], headers: dict[Path, str]) -> str | None:
    """Return the first #include through a macro that is not sure to name one of `headers`."""
    folders = {*searched, *(header.parent for header in headers)}

    def is_gathered(spellings: list[str]) -> bool:
        paths = (folder / name for name in spellings for folder in folders)
        files = {path.resolve() for path in paths if os.path.isfile(path)}
        return bool(files) and files <= headers.keys()

    for operand in macros.computed_includes:
        if (files := macros.files_named_by(operand)) is None or not all(map(is_gathered, files)):
            return operand
    return None
