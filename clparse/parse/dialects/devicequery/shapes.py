"""The values that are particular to CUDA's deviceQuery."""

import re

from clparse.parse.dialects.shapes import N, Parts, Shape, as_list, as_numbers, as_texts

_CUDA_VERSION = r"(\d{1,2})\.(\d{1,2})"
# Digits on both sides of a line's end are one number, which a terminal broke.
_UNBROKEN = r"(?![^\n]{0,120}\d\n\d)"


def _cuda_version(major: str, minor: str) -> str:
    """Return a CUDA version. Until CUDA 5, deviceQuery printed 3.2 as 3.20."""
    return f"{major}.{minor[0] if int(major) < 5 else minor}"


def _cuda_clock(found: re.Match[str]) -> Parts:
    return (int(found[1]), None) if found[1] else (None, round(float(found[2]) * 1000))


def _cuda_memory(found: re.Match[str]) -> Parts:
    exact = found[2] or found[3]
    return (int(exact), None) if exact else (None, int(found[1]) << 20)


SHAPES = {
    "cuda-count": Shape(
        rf"(?:Detected|Found|There\s(?:is|are))\s{N}\s(?:CUDA\sCapable\sdevice\(s\)|devices?\ssupporting\sCUDA)",
        as_numbers,
    ),
    "cuda-no-device": Shape(
        r"There\s(?:are\sno\savailable\sdevice\(s\)\sthat\ssupport|is\sno\sdevice\ssupporting)\sCUDA\.?", lambda _: (0,)
    ),
    "cuda-cannot-count": Shape(r"cudaGetDeviceCount\sreturned\s[1-9]\d{0,3}\s->\s[^\n]{1,120}"),
    "cuda-abort": Shape(r"CUDA\serror\sat\s[^\n]{1,300}?\scode=\d{1,4}[^\n]{0,300}"),
    "cuda-name": Shape(r'Device\s\d+:\s["\u201c]([^"\u201d]{1,200})["\u201d]', as_texts),
    "cuda-version": Shape(_CUDA_VERSION, lambda m: (_cuda_version(m[1], m[2]),)),
    "cuda-versions": Shape(
        rf"CUDA\sDriver\sVersion\s/\sRuntime\sVersion:?\s{_CUDA_VERSION}\s/\s{_CUDA_VERSION}",
        lambda m: (_cuda_version(m[1], m[2]), _cuda_version(m[3], m[4])),
    ),
    "cuda-memory": Shape(rf"{N}\sMBytes(?:\s\({N}\sbytes\s?\)|(?!\s\(\d*+(?!\))))|{N}\sbytes", _cuda_memory),
    "cuda-cores": Shape(
        rf"\(\s?{N}\)\sMultiprocessors(?:,|\sx)\s\(\s?(?:{N}|-1)\)\sCUDA\sCores/MP:\s(?:{N}|-\d+)\sCUDA\sCores",
        as_numbers,
    ),
    "cuda-cores-2010": Shape(rf"{N}\s\(MP\)\sx\s{N}\s\(Cores/MP\)\s=\s{N}\s\(Cores\)", as_numbers),
    "cuda-clock": Shape(rf"{N}\sMHz(?:\s\([\d.]+\sGHz\))?|(\d{{1,2}}\.\d{{1,6}})\sGHz", _cuda_clock),
    "cuda-memory-clock": Shape(rf"{N}(?:\.\d+)?\sMhz", as_numbers),
    "cuda-textures": Shape(
        rf"{_UNBROKEN}Max(?:imum)?\sTexture\sDimension\sSize\s\(x,y,z\)"
        r"\s1D=\(\d{1,9}\),\s2D=\(\d{1,9},\s?\d{1,9}\),\s3D=\(\d{1,9}(?:,\s?\d{1,9}){2}\)",
        as_list,
    ),
    "cuda-layered": Shape(
        rf"{_UNBROKEN}Max\sLayered\sTexture\sSize\s\(dim\)\sx\slayers"
        r"\s1D=[\d(),x\s]{9,24}2D=\([\d,]{3,20}\)\sx\s\d{1,9}",
        as_list,
    ),
    "cuda-layered-1d": Shape(
        rf"{_UNBROKEN}Maximum\sLayered\s1D\sTexture\sSize,\s\(num\)\slayers\s1D=\(\d+\),\s\d+\slayers", as_list
    ),
    "cuda-layered-2d": Shape(
        rf"{_UNBROKEN}Maximum\sLayered\s2D\sTexture\sSize,\s\(num\)\slayers\s2D=\(\d+,\s?\d+\),\s\d+\slayers", as_list
    ),
    "cuda-copy": Shape(
        rf"(?:(Yes)|No)(?:\swith\s{N}\scopy\sengine\(s\))?", lambda m: (bool(m[1]), int(m[2]) if m[2] else None)
    ),
    "cuda-driver-mode": Shape(r"(?:(TCC)|WDDM)\s\([\w\s]{5,40}\)", lambda m: (bool(m[1]),)),
    "cuda-compute-mode": Shape(
        r"(?:<\s)?(Default|Exclusive(?:\sProcess)?|Prohibited|Unknown)(?:\s\((?:[^()]|\(\)){1,200}\))?(?:\s>)?",
        as_texts,
    ),
    "cuda-peer": Shape(r"Peer\saccess\sfrom\s[^:]{1,200}:\s(?:Yes|No)"),
}
