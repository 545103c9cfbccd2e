"""Start-up is most of a run, so a plain diff loads nothing that it does not use."""

from support import FIXTURES, POCL, edited, run, write

UNUSED_BY_A_PLAIN_DIFF = """
    jinja2 msgspec numpy pydantic pyopencl rich tomllib tomli_w yaml csv html xml
    clparse.causes clparse.check.needs clparse.host clparse.live clparse.matrix clparse.show clparse.user_kernels
    clparse.cli.check clparse.cli.matrix clparse.fleet.split clparse.model.document
    clparse.diff.behaviour clparse.diff.loaders clparse.diff.setups clparse.parse.sieve
    clparse.parse.capsviewer clparse.parse.clinfo_json clparse.paste.html
    clparse.policy.file clparse.policy.losses clparse.policy.upgrade clparse.render.templating
    clparse.dialects.amd clparse.dialects.devicequery clparse.dialects.list clparse.dialects.simleb
"""


def imported_by(*arguments, status):
    done = run(*arguments, env={"PYTHONVERBOSE": "1"})
    assert done.returncode == status
    return {line.split("'")[1] for line in done.stderr.splitlines() if line.startswith("import '")}


def test_equal_logs_need_no_deepdiff():
    imported = imported_by("diff", FIXTURES / POCL, FIXTURES / POCL, status=0)
    assert "clparse.diff.differences" in imported and "deepdiff" not in imported


def test_a_plain_diff_imports_only_what_it_uses():
    smaller = write("smaller.txt", edited(POCL, {"Max work group size": 256}))
    imported = imported_by("diff", FIXTURES / POCL, smaller, status=1)
    assert {"deepdiff", "clparse.dialects.column"} <= imported
    assert not imported & set(UNUSED_BY_A_PLAIN_DIFF.split())
