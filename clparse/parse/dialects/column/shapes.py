"""The values that are particular to the column clinfo."""

from clparse.parse.dialects.shapes import N, Shape, as_numbers

SHAPES = {
    "precision": Shape(r"\((n/a|core|cl_\w+)\)", lambda m: (None, m[1].lower().replace("n/a", "none"))),
    "widths": Shape(rf"{N}\s?/\s?{N}(?:\s\((?:n/a|core|cl_\w+)\))?", as_numbers),
    "address": Shape(rf"{N},\s(?:(Little)|Big)-Endian", lambda m: (int(m[1]), bool(m[2]))),
    "loader-note": Shape(
        r"(?:declares|only)[a-z\s]{5,30}\d\.\d,\sbut[a-z\s]{10,60}\d\.\d(?:\sonly|\stoo)?\."
        r"(?:\sPrograms\susing[\w\s.]{10,60}?pectedly)?"
    ),
    "llvm-clash": Shape(r"CommandLine\sError:\sOption\s'[^'\n]{1,80}'\sregistered\smore\sthan\sonce!"),
}
