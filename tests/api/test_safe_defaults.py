"""With no option given, nothing private is written, a baseline is safe, and the gate blames only the driver."""

import json
import os
import platform
from dataclasses import replace
from pathlib import Path

import pytest
from support import FIXTURES, POCL, gpu, machine, only, rules, run, run_json, write

import clparse
from clparse.live.privacy import PrivateNames, without_uuids

NAMES = PrivateNames(["/home/ada"], ["ada", "al"], ["box7.example.org", "box7"])
SECRETS = dict.fromkeys(("NEO4J_AUTH", "LP_API_PASS", "POCL_REMOTE0_PARAMETERS", "HSA_DATABASE_URL"), "hunter2")
UUID = "8932f937-1111-2222-3333-444455556666"


def snapshot(*devices, variables=None, timeout=60, **checks):
    report = machine(("P", devices or [gpu("card")]))
    if checks:
        report.platforms[0].devices[0] = replace(report.devices[0], validation=checks)
    environment = clparse.Environment(host="", time="", system="", variables=variables or {}, timeout=timeout)
    return replace(report, environment=environment)


def outcome(status, **fields):
    return clparse.Validation(status=status, advertised=True, **fields)


@pytest.mark.parametrize(
    ("real", "hidden"),
    [
        ("/home/ada/lib:/x/home/ada:/scratch/ada_1", "~/lib:/x/home/$USER:/scratch/$USER_1"),
        ("-I/home/ada/include -I /home/ada", "-I~/include -I ~"),
        ("uid=1000(ada) ada@box7.example.org", "uid=1000($USER) $USER@$HOST"),
        ("/home/adam/canada, al, 1.2~rc1 ~3", "/home/adam/canada, al, 1.2~rc1 ~3"),
    ],
)
def test_names_are_hidden_and_read_back(real, hidden):
    report = snapshot(variables={"LD_LIBRARY_PATH": real})
    assert NAMES.hide(report).environment.variables == {"LD_LIBRARY_PATH": hidden}
    assert NAMES.restore(NAMES.hide(report)) == report


def test_a_folder_is_hidden_in_any_case_and_a_relative_path_if_it_enters_the_home(monkeypatch):
    assert NAMES.hide("/mnt/c/Users/Ada/x.icd, Ada Lovelace") == "/mnt/c/Users/$USER/x.icd, Ada Lovelace"
    assert NAMES.hide_in_path("ada/k.cl") == "ada/k.cl"
    monkeypatch.chdir("/")
    assert NAMES.hide_in_path("home/ada/k.cl") == "~/k.cl"


def test_an_error_of_live_mode_is_not_private_either(at_home):
    done = run("live", "--kernel", f"{at_home['HOME']}/absent.cl", env=at_home)
    assert done.returncode == 2 and "~/absent.cl" in done.stderr


def test_a_name_that_is_a_word_of_the_drivers_stays(monkeypatch):
    monkeypatch.setenv("LOGNAME", "tahiti")
    monkeypatch.setattr(platform, "node", lambda: "amd")
    names = PrivateNames.of_this_machine([snapshot(gpu("tahiti"))])
    assert names.hide("tahiti in amd.icd") == "tahiti in amd.icd"
    assert PrivateNames.of_this_machine([]).hide("/scratch/tahiti") == "/scratch/$USER"


def test_anonymous_drops_uuids_wherever_they_stand():
    variables = {
        "CUDA_VISIBLE_DEVICES": f"GPU-{UUID},GPU-8932f937,MIG-{UUID}",
        "ROCR_VISIBLE_DEVICES": "GPU-8932F937AB",
    }
    report = snapshot(gpu("card", UUID_KHR=UUID), variables=variables)
    assert "8932f937" not in clparse.dumps(without_uuids(report)).lower()


@pytest.fixture
def at_home(pocl, tmp_path):
    home = tmp_path / "home/grace.h"
    (vendors := home / "vendors").mkdir(parents=True)
    (vendors / "pocl.icd").write_text(Path(pocl["OCL_ICD_VENDORS"]).read_text())
    (vendors / "gone.icd").write_text(f"{home}/libgone.so\n")
    account = {"HOME": str(home), "USER": "grace.h", "LOGNAME": "grace.h"}
    return pocl | SECRETS | account | {"OCL_ICD_VENDORS": str(vendors), "LD_LIBRARY_PATH": "/scratch/grace.h"}


def test_no_output_of_a_live_run_is_private(at_home):
    write("clparse.toml", "")
    Path("below").mkdir()
    os.chdir("below")
    old = write("old.json", run("live", "--no-validate", env=at_home).stdout)
    printed = [Path(old).read_text()]
    for command in (["doctor"], ["check", "--live", "--no-validate"], ["diff", FIXTURES / POCL, "--live", "-v"]):
        done = run(*command, "--write", "json=a", "--write", "html=b", env=at_home)
        printed += [done.stdout + done.stderr, Path("a").read_text(), Path("b").read_text()]
    assert [text for text in printed if "grace.h" in text or "hunter2" in text] == []
    assert "~/libgone.so" in printed[0]
    assert json.loads(printed[0])["reports"][0]["environment"]["host"] == ""
    assert run_json("diff", old, "--live", "-f", "json", env=at_home)["findings"] == []
    assert [cause["id"] for cause in json.loads(printed[2])["causes"]] == ["icd-library-missing"]
    recorded = run_json("live", "--no-validate", "--record-host", env=at_home)["reports"][0]["environment"]
    assert recorded["host"] == platform.node() and recorded["time"]


def test_a_worse_run_does_not_replace_a_baseline(pocl, at_home, rusticl, tmp_path):
    def record(variables, *flags):
        done = run("live", "--no-validate", "-o", "old.json", *flags, env=variables)
        return done.returncode, Path("old.json").read_text()

    good = record(pocl)
    assert good[0] == 0 and record(pocl) == good
    assert record(at_home) == record(rusticl) == (1, good[1])
    assert record(rusticl, "--force")[1] != good[1]


def test_a_long_list_of_numbers_takes_one_line():
    text = clparse.dumps(snapshot(gpu("card", SUB_GROUP_SIZES_INTEL=list(range(1, 4097)))))
    assert text.count("\n") < 60 and "[1, 2, 3," in text


def test_a_timeout_is_the_drivers_only_if_the_baseline_had_no_longer():
    hung = snapshot(int32=outcome("timeout"))
    assert rules(clparse.compare(snapshot(int32=outcome("pass")), hung)) == ["validation-regressed"]
    patient = clparse.compare(snapshot(timeout=600, int32=outcome("pass")), hung)
    assert (patient.verdict, rules(patient)) == ("inconclusive", ["check-unconfirmed"])


def test_a_check_that_a_limit_stopped_is_neither_a_fault_nor_a_pass():
    stopped = snapshot(compiler=outcome("timeout", limit="--timeout 1"))
    assert rules(clparse.diagnose(stopped)) == ["check-unconfirmed"]
    assert clparse.diagnose(stopped).verdict == "inconclusive"
    assert clparse.compare(snapshot(compiler=outcome("pass")), stopped).verdict == "inconclusive"


def test_a_lost_language_standard_is_on_the_first_screen():
    old, new = (snapshot(**{"cl-std": outcome("pass", standards=each)}) for each in (["CL1.2", "CL2.0"], ["CL1.2"]))
    result = clparse.compare(old, new)
    assert rules(result) == ["cl-std-lost"] and result.verdict == "pass"
    assert "Worth knowing" in result.render() and "-cl-std=CL2.0" in result.render()


def test_losses_outside_the_gate_are_a_count_unless_verbose():
    old, new = FIXTURES / "clover-22.3.6/clinfo.txt", FIXTURES / "rusticl-22.3.6/clinfo.txt"
    result = clparse.compare(old, new, gate="needs", require="fp64")
    assert [found.rule for found in result.findings if found.fails] == ["requirement-broken"]
    assert result.render().startswith("FAIL: 1 regression, 4 outside the gate")
    for name in ("text", "markdown"):
        assert "double precision lost" not in result.render(name)
        assert "double precision lost" in result.render(name, verbose=True)


def test_a_chosen_device_that_is_gone_fails(pocl):
    two = pocl | {"POCL_DEVICES": "basic pthread"}
    old = write("old.json", run("live", "--no-validate", env=two).stdout)
    gate = ("diff", old, "--live", "--device")
    assert [run(*gate, name, env=pocl).returncode for name in ("basic", "pthread")] == [1, 0]


def test_the_api_gates_on_this_machine_as_the_command_does(pocl, monkeypatch):
    for name, value in pocl.items():
        monkeypatch.setenv(name, value)
    old = write("old.json", clparse.dumps(clparse.probe(only="compiler")))
    assert Path(old).read_text() == run("live", *only("compiler")).stdout
    broken = write("broken.cl", "nonsense")
    result = clparse.compare(old, clparse.Live(only="compiler", kernels=broken))
    assert result.verdict == "inconclusive"
    assert (
        result.render("json") == run("diff", old, "--live", *only("compiler"), "--kernel", broken, "-f", "json").stdout
    )
    assert clparse.doctor().render() == run("doctor").stdout
