"""The documented examples, the CI recipe and the action do what the manual says."""

import doctest
import os
import re
import subprocess
import sys
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt
from support import FIXTURES, POCL, ROOT, write

import clparse

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def shell(script, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path} | variables
    return subprocess.run(
        ["bash", "-ec", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment
    )


EXAMPLES = [example for page in PAGES for block in blocks(page, "console") for example in block.split("$ ")[1:]]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.partition("\n")[0])
def test_console_example(example):
    os.symlink(FIXTURES, "fixtures")
    command, _, shown = example.partition("\n")
    printed = shell(command).stdout
    assert doctest.OutputChecker().check_output(shown, re.sub(r"\n\n+", "\n\n", printed), doctest.ELLIPSIS), printed


def run_python_examples(page):
    source = "\n".join(blocks(page, "pycon"))
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(source, {}, page.name, None, 0))
    assert outcome.attempted and not outcome.failed


def test_the_api_examples():
    os.symlink(FIXTURES, "fixtures")
    run_python_examples(ROOT / "docs/api.md")


def test_the_pandas_example():
    pytest.importorskip("pandas")
    os.symlink(FIXTURES, "fixtures")
    assert shell(blocks(ROOT / "docs/values.md", "sh")[0]).returncode == 0
    run_python_examples(ROOT / "docs/values.md")


def test_the_pytest_example(pocl):
    write("test_driver.py", blocks(ROOT / "docs/values.md", "python")[0])
    assert shell(blocks(ROOT / "docs/ci.md", "sh")[0], **pocl).returncode == 0
    assert "2 passed" in shell("pytest test_driver.py", **pocl).stdout
    lowered = shell("pytest test_driver.py", **pocl, POCL_MAX_WORK_GROUP_SIZE="256").stdout
    assert "2 failed" in lowered and "4096 -> 256" in lowered


def test_every_public_name_is_documented():
    page = (ROOT / "docs/api.md").read_text()
    assert [name for name in clparse.__all__ if not re.search(rf"`{name}\b", page)] == []


def anchors(page):
    """The anchors that GitHub gives a page's headings."""
    tokens = MarkdownIt().parse(page.read_text())
    headings = [text.content for start, text in pairwise(tokens) if start.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)", page.read_text()):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_documented_policy_and_profile_load():
    write("clparse.toml", blocks(ROOT / "docs/policy.md", "toml")[0])
    write("renderer.toml", blocks(ROOT / "docs/check.md", "toml")[0])
    assert shell(f"clparse check {FIXTURES / 'nvidia-h100/clinfo.txt'} --profile renderer.toml").returncode == 0


def test_the_documented_run_of_a_kernel(pocl):
    Path("kernels").mkdir()
    Path("include").mkdir()
    write(
        "kernels/saxpy.cl",
        "kernel void saxpy(global float *y, global const float *x, float a)"
        "{ y[get_global_id(0)] += SCALE * a * x[get_global_id(0)]; }",
    )
    write("clparse.toml", blocks(ROOT / "docs/kernels.md", "toml")[0])
    done = shell("clparse live --no-validate -o baseline.json; clparse diff baseline.json --live", **pocl)
    assert done.returncode == 0 and "1 of 1 build and run" in done.stdout, done.stdout


def test_the_ci_recipe_on_pocl(pocl):
    record, gate = blocks(ROOT / "docs/ci.md", "sh")[:2]
    waiver = blocks(ROOT / "docs/ci.md", "toml")[0]
    lowered = pocl | {"POCL_MAX_WORK_GROUP_SIZE": "256"}

    def waive(days):
        write("clparse.toml", re.sub(r"\d{4}-\d\d-\d\d", str(date.today() + timedelta(days)), waiver))

    assert shell(record, **pocl).returncode == 0
    assert shell(gate, **pocl).returncode == 0
    assert shell(gate, **lowered).returncode == 1
    waive(1)
    assert shell(gate, **lowered).returncode == 0
    waive(-1)
    expired = shell(gate, **lowered)
    assert expired.returncode == 1 and "expired" in expired.stdout


def test_the_action_takes_its_inputs_as_data():
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    assert not [step for step in action["runs"]["steps"] if "${{" in step.get("run", "")]
    step = action["runs"]["steps"][-1]
    hostile = write("-x $(touch ran).txt", (FIXTURES / "pocl-3.1-wg256/clinfo.txt").read_text())
    inputs = dict.fromkeys(step["env"], "") | {
        "BASELINE": str(FIXTURES / POCL),
        "NEW": hostile,
        "REQUIRE": "fp64\nimages\n",
    }
    runner = {"CLPARSE": "clparse", "RUNNER_TEMP": ".", "GITHUB_STEP_SUMMARY": "summary.md", "GITHUB_OUTPUT": "output"}
    done = shell(step["run"], **(inputs | runner))
    assert (done.returncode, Path("output").read_text(), Path("ran").exists()) == (1, "verdict=fail\n", False)
    assert done.stdout.startswith("::error file=")
    assert "FAIL" in Path("summary.md").read_text()


# Like a Python that setup-python fetched to another tool cache, it starts only if told where its library is.
FETCHED_PYTHON = """#!/bin/sh
[ "$LD_LIBRARY_PATH" = "$PWD/cache/lib:/opt/driver" ] || exit 127
if [ "$2" = venv ]; then mkdir -p "$3/bin"; cp "$0" "$3/bin/python"; cp "$0" "$3/bin/clparse"; fi
"""


def test_the_action_starts_a_fetched_python_on_a_self_hosted_runner():
    *_, install, compare = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    Path("cache/bin").mkdir(parents=True)
    python = Path(write("cache/bin/python", FETCHED_PYTHON)).resolve()
    python.chmod(0o755)
    runner = {"RUNNER_OS": "Linux", "RUNNER_TEMP": ".", "GITHUB_OUTPUT": "output", "LD_LIBRARY_PATH": "/opt/driver"}
    assert shell(install["run"], PYTHON=str(python), FETCHED=str(python), **runner).returncode == 0
    outputs = dict(line.split("=", 1) for line in Path("output").read_text().splitlines())
    passed_on = {f"${{{{ steps.installed.outputs.{name} }}}}": value for name, value in outputs.items()}
    variables = {name: passed_on.get(expression, "") for name, expression in compare["env"].items()}
    assert shell(compare["run"], **variables, **runner).returncode == 0
