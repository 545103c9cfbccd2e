"""The values that are particular to the one-line listings."""

from clparse.parse.dialects.shapes import N, Shape, as_numbers, as_texts

SHAPES = {
    # nvidia-settings repeats a GPU's figure for its X screen, so only the first is a device.
    "adapter": Shape(
        r"\d{1,2}\.\s([0-9a-f]{2}:[0-9a-f]{2}\.\d)\s((?:AMD|ATI)\s(?:Radeon|Fire|Mobility)[^\n]{1,100})", as_texts
    ),
    "cuda-cores-query": Shape(rf"nvidia-settings\s(?:-t\s)?-q\s\S*CUDACores(?:\s-t)?\s{N}(?:\n\1(?!\S))*+", as_numbers),
}
