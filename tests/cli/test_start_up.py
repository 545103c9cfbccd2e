"""Start-up is most of a run, so a plain diff loads nothing that it does not use."""

from support import FIXTURES, POCL, edited, run, write

HEAVY = {"jinja2", "numpy", "pydantic", "pyopencl", "rich", "clparse.causes", "clparse.matrix"}


def imported_by(*arguments, status):
    done = run(*arguments, env={"PYTHONVERBOSE": "1"})
    assert done.returncode == status
    return {line.split("'")[1] for line in done.stderr.splitlines() if line.startswith("import '")}


def test_equal_logs_need_no_deepdiff():
    imported = imported_by("diff", FIXTURES / POCL, FIXTURES / POCL, status=0)
    assert "lark" in imported and "deepdiff" not in imported


def test_a_plain_diff_imports_only_what_it_uses():
    smaller = write("smaller.txt", edited(POCL, {"Max work group size": 256}).replace("cl_khr_spir", "cl_khr_icd"))
    imported = imported_by("diff", FIXTURES / POCL, smaller, status=1)
    assert "deepdiff" in imported
    assert not imported & HEAVY
