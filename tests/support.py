"""What the tests share."""

import json
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import clparse

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "fixtures"
LOGS = sorted(
    str(path.relative_to(FIXTURES))
    for path in FIXTURES.glob("*/*")
    if path.parent.name != "snapshots" and not path.name.endswith(".expected.json")
)
POCL, H100, H100_AMD = "pocl-3.1/clinfo.txt", "nvidia-h100/clinfo.txt", "nvidia-h100/amd.txt"
HOSTILE = "=1+1 <script>document.title='run'</script> [a](b) *c* _d_ e|f %0A ::error::g ##[error]h @team &amp;"
COMMAND = [sys.executable, "-m", "clparse"]
# conda environments that each hold a driver; docs/extending.md says how to make them.
CONDA_RUNTIMES = [Path(each) for each in os.environ.get("CLPARSE_CONDA_RUNTIMES", "").split(os.pathsep) if each]


def text_of(name):
    return (FIXTURES / name).read_text(errors="replace")


def edited(name, changes=(), text=None):
    """A fixture in which each label's first line has another value."""
    text = text or text_of(name)
    for label, value in dict(changes).items():
        pattern = rf"(?m)^( *{re.escape(label)}:?(?:  |\t)[ \t]*).*$"
        text, count = re.subn(pattern, lambda found, value=value: f"{found[1]}{value}", text, count=1)
        assert count, label
    return text


def report(text, name="log.txt"):
    (single,) = clparse.loads(text, name=name)
    return single


@cache
def clean(log):
    return report(text_of(log))


def reports_of(text):
    try:
        return clparse.loads(text)
    except clparse.ClparseError:
        return []


def device(text):
    (single,) = report(text).devices
    return single


def column(fields):
    """A fragment of a column log."""
    return "".join(f"  {label:<46}  {value}\n" for label, value in fields.items())


def machine(*platforms):
    """A complete report, from (platform name, [device properties]) pairs."""
    built = [
        clparse.Platform(
            properties={"CL_PLATFORM_NAME": name},
            device_count=len(devices),
            devices=[clparse.Device(properties=each, complete=True) for each in devices],
        )
        for name, devices in platforms
    ]
    source = clparse.Source(name="made.txt", dialect="clinfo")
    return clparse.Report(source=source, complete=True, platform_count=len(built), platforms=built)


def gpu(name, **properties):
    """Keyword arguments are property names without CL_DEVICE_."""
    return {"CL_DEVICE_NAME": name, "CL_DEVICE_TYPE": ["CL_DEVICE_TYPE_GPU"]} | {
        f"CL_DEVICE_{key}": value for key, value in properties.items()
    }


def values(reports):
    return [[block.properties for each in one.platforms for block in (each, *each.devices)] for one in reports]


def rules(result, kind=None):
    return [found.rule for found in result.findings if kind in (None, found.kind)]


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def run(*arguments, env=None, stdin=""):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
    )
    assert "Traceback" not in done.stderr
    assert "internal error" not in done.stderr
    return done


def run_json(*arguments, **options):
    return json.loads(run(*arguments, **options).stdout)


def live(variables, *arguments):
    done = run("live", *arguments, env=variables)
    return done.returncode, clparse.loads(done.stdout)[0]


def statuses(report):
    return {name: outcome.status for name, outcome in report.devices[0].validation.items()}


def only(*checks):
    return [word for check in checks for word in ("--only", check)]
