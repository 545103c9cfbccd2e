"""`doctor` on machines that are folders, and on this machine's PoCL with real faults beside it."""

import contextlib
import json
import os
import shutil
import subprocess
import textwrap
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest
from support import COMMAND, FIXTURES, gpu, machine, rules, run, run_json, write

import clparse
from clparse.live import shortages
from clparse.live.host import Host, examine
from clparse.live.host.access import Answer, Node
from clparse.live.host.stderr import stable
from clparse.model.facts import ReportFacts
from clparse.model.properties import KERNEL_MULTIPLE
from clparse.parse.paste.characters import clean_characters
from clparse.render import render
from clparse.render.views import Outcome

ROCM, POCL = "AMD Accelerated Parallel Processing", "Portable Computing Language"
AMD, INTEL, NVIDIA = ("1002", "73bf", "amdgpu"), ("8086", "9a49", "i915"), ("10de", "2504", "nvidia")
RENDER = "/dev/dri/renderD128"


@dataclass(frozen=True)
class FolderHost(Host):
    """Its libraries answer from a table, and its nodes are closed by name."""

    answers: dict = field(default_factory=dict)
    closed: tuple = ()
    login: tuple = ()

    def load(self, library, kind, without=""):
        if kind != "driver" and library not in self.answers:
            offered = {name: count for each in self.answers.values() for name, count in each.devices.items()}
            return Answer(path=f"/usr/lib/{library}", devices=offered)
        missing = Answer(error=f"{library}: cannot open shared object file: No such file or directory")
        return self.answers.get((library, without)) or self.answers.get(library, missing)

    def node(self, name):
        return Node("rw-rw----", "root", "render", "Permission denied" if str(name) in self.closed else "")

    def groups(self):
        return set(self.login)


def host(card=None, drivers=(), files=(), variables=(), **more):
    """`drivers` maps a library to its answer, or to None where it is registered and absent."""
    root = Path(f"machine{len(list(Path().glob('machine*')))}").absolute()
    contents = dict.fromkeys(files, "") | {"/proc/sys/kernel/osrelease": "6.5.0"}
    contents |= {
        f"/etc/OpenCL/vendors/{name[3:].split('.')[0]}.icd": f"{name}\n" for name in drivers if isinstance(name, str)
    }
    slot = "/sys/bus/pci/devices/0000:03:00.0"
    if card:
        contents |= {f"{slot}/class": "0x030000", f"{slot}/vendor": f"0x{card[0]}", f"{slot}/device": f"0x{card[1]}"}
    for name, text in contents.items():
        (root / name[1:]).parent.mkdir(parents=True, exist_ok=True)
        (root / name[1:]).write_text(text)
    if card and card[2]:
        (root / slot[1:] / "driver").symlink_to(f"../../drivers/{card[2]}")
    answers = {name: answer for name, answer in dict(drivers).items() if answer} | more.pop("answers", {})
    return FolderHost(root, dict(variables), "Linux", answers=answers, **more)


def live(subject, *platforms):
    environment = clparse.Environment(host="h", time="", system="", variables=subject.variables, links=examine(subject))
    return replace(machine(*platforms), environment=environment)


def causes(report):
    return [(cause.id, cause.message) for cause in clparse.diagnose(report).causes]


CPU = (POCL, [{"CL_DEVICE_NAME": "cpu", "CL_DEVICE_TYPE": ["CL_DEVICE_TYPE_CPU"]}])
WITH_POCL = {"libpocl.so.2": Answer(devices={POCL: 1})}
EMPTY_ROCM = {"libamdocl64.so": Answer(devices={ROCM: 0})}


def test_a_loader_that_offers_no_device_is_not_ok():
    other = "/usr/lib64/libOpenCL.so.1"
    for subject, kind in (
        (host(AMD, EMPTY_ROCM), "loader"),
        (host(None, WITH_POCL, [other], answers={other: Answer(path=other)}), "other-loader"),
    ):
        assert [link.status for link in examine(subject) if link.kind == kind] == ["warning"]


def test_a_healthy_gpu_machine():
    subject = host(AMD, {"libamdocl64.so": Answer(devices={ROCM: 1})}, ["/dev/kfd", RENDER])
    assert {link.status for link in examine(subject)} == {"ok"}
    assert clparse.diagnose(live(subject, (ROCM, [gpu("gfx1030")]))) == clparse.Result(verdict="pass", findings=[])


@pytest.mark.parametrize(("login", "words"), [((), "the user is not in it"), (("render",), "is in group render, but")])
def test_a_node_that_does_not_open(login, words):
    subject = host(AMD, EMPTY_ROCM, ["/dev/kfd", RENDER], closed=("/dev/kfd",), login=login)
    (cause, message), *_ = causes(live(subject, (ROCM, [])))
    assert cause == "permission-denied" and words in message


@pytest.mark.parametrize(
    ("card", "files", "cause"),
    [
        (AMD, ["/.dockerenv"], "device-not-passed"),
        (("1002", "73bf", ""), [], "kernel-driver-missing"),
        (("1002", "67df", "vfio-pci"), [], "kernel-driver-missing"),
    ],
)
def test_an_amd_card_that_rocm_does_not_list(card, files, cause):
    assert causes(live(host(card, EMPTY_ROCM, files), (ROCM, [])))[0][0] == cause


def test_an_intel_gpu_whose_node_is_closed_beside_a_working_cpu():
    subject = host(INTEL, {"libigdrcl.so": Answer(), **WITH_POCL}, [RENDER], closed=(RENDER,))
    assert causes(live(subject, CPU))[0][0] == "permission-denied"


def test_a_gpu_without_a_driver_is_only_a_warning_where_the_cpu_computes():
    result = clparse.diagnose(live(host(INTEL, WITH_POCL, ["/.dockerenv"]), CPU))
    assert (result.verdict, rules(result), result.causes) == ("pass", ["gpu-not-offered"], [])


def test_nouveau_holds_the_card():
    subject = host(("10de", "2504", "nouveau"), {"libnvidia-opencl.so.1": Answer()})
    assert "nouveau" in causes(live(subject))[0][1]


@pytest.mark.parametrize(("shown", "found"), [(0, ["device-hidden"]), (1, [])])
def test_a_variable_is_a_cause_only_if_it_hides_every_device(shown, found):
    library = "libnvidia-opencl.so.1"
    drivers = {library: Answer(devices={"NVIDIA CUDA": shown}), **WITH_POCL}
    unset = {(library, "CUDA_VISIBLE_DEVICES"): Answer(devices={"NVIDIA CUDA": 2})}
    subject = host(NVIDIA, drivers, ["/dev/nvidiactl"], {"CUDA_VISIBLE_DEVICES": "0" * shown}, answers=unset)
    platforms = [CPU, *[("NVIDIA CUDA", [gpu("NVIDIA GeForce RTX 3060")])] * shown]
    assert [cause for cause, _ in causes(live(subject, *platforms))] == found


@pytest.mark.parametrize(
    ("library", "answer", "cause"),
    [
        ("libamdocl64.so", None, "icd-library-missing"),
        ("libamdocl32.so", None, None),
        ("libz.so.1", Answer(is_opencl=False), "icd-library-missing"),
        ("libx.so\r", None, "icd-library-missing"),
        ("libx.so", Answer(error="/opt/libx.so: undefined symbol: f"), "library-conflict"),
        ("libx.so", Answer(death="Segmentation fault"), "driver-bug"),
        ("libx.so", Answer(is_late=True), "driver-bug"),
        ("libx.so", Answer(), None),
    ],
)
def test_a_broken_driver_beside_a_working_one(library, answer, cause):
    found = causes(live(host(None, {library: answer, **WITH_POCL}), CPU))
    assert [name for name, _ in found] == ([cause] if cause else [])


def test_a_loader_that_does_not_find_what_is_registered():
    subject = host(None, WITH_POCL, answers={"libOpenCL.so.1": Answer(path="/opt/cuda/lib/libOpenCL.so.1")})
    assert causes(live(subject, CPU))[0][0] == "wrong-loader"


def test_condas_loader_reads_its_own_folder():
    loader = {"libOpenCL.so.1": Answer(path="/opt/env/lib/libOpenCL.so.1")}
    subject = host(None, WITH_POCL, ["/opt/env/conda-meta/history"], answers=loader)
    assert causes(live(subject)) == [("icd-missing", "no driver is registered in /opt/env/etc/OpenCL/vendors")]


def test_another_system_says_what_was_not_examined():
    (link,) = examine(Host(system="Windows"))
    assert link.status == "skipped" and "not examined on Windows" in link.text


def test_diff_names_what_changed_and_blames_no_fault_that_was_there_before():
    stale = {"libfoo.so": None}
    old = live(
        host(AMD, {"libamdocl64.so": Answer(devices={ROCM: 1}), **stale}, ["/dev/kfd", RENDER]),
        (ROCM, [gpu("gfx1030")]),
    )
    new = live(host(("1002", "73bf", ""), stale, ["/dev/kfd", RENDER], {"HSA_XNACK": "1"}))
    result = clparse.compare(old, new)
    changed = [found.item for found in result.findings if found.rule == "setup-changed"]
    assert changed == ["HSA_XNACK", "0000:03:00.0", "/etc/OpenCL/vendors/amdocl64.icd"]
    assert "libfoo" not in str(result.causes)


def test_a_driver_named_by_a_variable_too_is_not_blamed_on_files():
    twice = live(host(None, WITH_POCL, variables={"OCL_ICD_FILENAMES": "libpocl.so.2"}), CPU, CPU)
    (found,) = (each for each in clparse.diagnose(twice).findings if each.rule == "duplicate-icd")
    assert "OCL_ICD_FILENAMES" in found.advice
    (count,) = (link.text for link in twice.environment.links if link.subject == "folder")
    assert count == "2 drivers registered in /etc/OpenCL/vendors and OCL_ICD_FILENAMES"


def test_doctor_on_pocl(pocl):
    result = run_json("doctor", "-f", "json", env=pocl)
    assert (result["verdict"], result["causes"]) == ("pass", [])
    assert [link["status"] for link in result["links"] if link["step"] in ("driver", "device")] == ["ok", "ok"]
    hidden = run("doctor", env=pocl | {"POCL_DEVICES": "none"})
    assert hidden.returncode == 1 and "Cause: POCL_DEVICES=none hides every device" in hidden.stdout


def test_a_snapshot_carries_the_linkers_error_to_another_machine(pocl):
    write("needy.c", "int gone(void); void *clGetExtensionFunctionAddress(char *name) { gone(); return 0; }")
    write("gone.c", "int gone(void) { return 0; }")
    subprocess.run(
        "cc -shared -fPIC -o libgone.so gone.c && cc -shared -fPIC -o needy.so needy.c -L. -lgone",
        shell=True,
        check=True,
    )
    os.remove("libgone.so")
    icd = os.path.abspath(write("needy.icd", f"{os.path.abspath('needy.so')}\n"))
    snapshot = write("snapshot.json", run("live", "--no-validate", env={"OCL_ICD_VENDORS": icd}).stdout)
    (cause,) = run_json("check", snapshot, "-f", "json", env=pocl)["causes"]
    assert cause["id"] == "icd-library-missing" and "libgone.so is missing" in cause["message"]


def test_a_closed_node_that_no_failing_driver_needs_is_no_fault():
    subject = host(AMD, WITH_POCL, ["/dev/kfd", RENDER], closed=("/dev/kfd", RENDER))
    assert clparse.diagnose(live(subject, CPU)).verdict == "pass"
    nvidia = host(
        NVIDIA, {"libnvidia-opencl.so.1": Answer()}, ["/dev/nvidiactl", "/dev/nvidia-uvm", RENDER], closed=(RENDER,)
    )
    assert causes(live(nvidia)) == []


def test_one_drivers_fault_explains_no_other_drivers_loss():
    old = live(host(None, WITH_POCL), CPU)
    empty = {"libpocl.so.2": Answer(), "libfoo.so": None}
    assert clparse.compare(old, live(host(None, empty))).causes == []
    assert [cause.id for cause in clparse.compare(old, live(host(None, {"libpocl.so.2": None}))).causes] == [
        "icd-library-missing"
    ]


def test_a_driver_that_the_others_keep_from_loading_is_not_the_loaders_fault():
    loader = {"libOpenCL.so.1": Answer(path="/lib/libOpenCL.so.1", devices={POCL: 1})}
    subject = host(None, {"libintelocl.so": Answer(devices={"Intel(R) OpenCL": 1}), **WITH_POCL}, answers=loader)
    assert [cause for cause, _ in causes(live(subject, CPU))] == ["library-conflict"]


def test_a_lost_platform_is_given_only_its_own_cause():
    old = live(host(None, WITH_POCL), CPU, ("Other", [gpu("card")]))
    findings = clparse.compare(old, live(host(None, {"libpocl.so.2": None}))).findings
    whys = {found.message: found.why for found in findings if found.rule == "platform-removed"}
    assert "libpocl" in whys[f"platform {POCL} is gone"] and "libpocl" not in whys["platform Other is gone"]


def test_nvidias_compute_module_is_not_loaded():
    subject = host(NVIDIA, {"libnvidia-opencl.so.1": Answer()}, ["/dev/nvidiactl"])
    assert "nvidia_uvm is not loaded" in causes(live(subject))[0][1]


INTEL_GPU = ("Intel(R) OpenCL Graphics", [gpu("Intel(R) Iris(R) Xe Graphics")])
SYSTEM, CONDA = "/usr/lib/x86_64-linux-gnu/libOpenCL.so.1", "/opt/env/lib/libOpenCL.so.1"


def under(release, report):
    name, _, version = release.rpartition(" ")
    return replace(report, loader={"CL_ICDL_NAME": name, "CL_ICDL_VERSION": version})


def without_the_gpu(release, others=(), drivers=(), variables=()):
    """Under a loader that offers only PoCL. `others` maps a loader's file to its release and whether it has the GPU."""
    answers = {"libOpenCL.so.1": Answer(path="/own/lib/libOpenCL.so.1", release=release, devices={POCL: 1})}
    for path, (other, has_it) in dict(others).items():
        answers[path] = Answer(path=path, release=other, devices={INTEL_GPU[0]: 1} if has_it else {})
    files = [*dict(others), "/opt/env/bin/clinfo"]
    return under(release, live(host(None, WITH_POCL | dict(drivers), files, variables, answers=answers), CPU))


@pytest.mark.parametrize(
    ("now", "machine_has", "verdict"),
    [
        ("ocl-icd 2.3.2", {}, "fail"),
        ("ocl-icd 2.3.10", {}, "fail"),
        ("ocl-icd 2.3.1", {}, "inconclusive"),
        ("Khronos 3.0.6", {}, "inconclusive"),
        ("Khronos 3.0.6", {"drivers": {"libigdrcl.so": None}}, "fail"),
        ("Khronos 3.0.6", {"drivers": {"libigdrcl.so": Answer()}}, "fail"),
        ("Khronos 3.0.6", {"drivers": {"libamdocl64.so": None}}, "inconclusive"),
        ("Khronos 3.0.6", {"others": {SYSTEM: ("ocl-icd 2.3.2", False)}}, "fail"),
        ("ocl-icd 2.3.4", {"others": {SYSTEM: ("ocl-icd 2.3.2", True)}}, "inconclusive"),
        ("ocl-icd 2.3.4", {"others": {SYSTEM: ("ocl-icd 2.3.3", True)}}, "inconclusive"),
        ("ocl-icd 2.3.2", {"others": {SYSTEM: ("ocl-icd 2.3.4", True)}}, "fail"),
        *(
            ("ocl-icd 2.3.2", {"others": {CONDA: ("ocl-icd 2.3.2", True)}, "variables": found_by}, "inconclusive")
            for found_by in ({"CONDA_PREFIX": "/opt/env"}, {"PATH": "/bin:/opt/env/bin"})
        ),
    ],
)
def test_only_the_old_logs_loader_can_show_that_a_platform_is_gone(now, machine_has, verdict):
    result = clparse.compare(under("ocl-icd 2.3.2", machine(CPU, INTEL_GPU)), without_the_gpu(now, **machine_has))
    assert result.verdict == verdict
    assert rules(result, "regression") == (["platform-removed", "device-removed"] if verdict == "fail" else [])
    assert verdict == "fail" or "loader" in result.findings[0].why


def pocl_of(release, device, units):
    report = machine((POCL, [gpu(device, MAX_COMPUTE_UNITS=units)]))
    report.platforms[0].properties["CL_PLATFORM_VERSION"] = f"OpenCL 3.0 PoCL {release}"
    return report


@pytest.mark.parametrize(
    ("was", "the_old_loader_offers", "verdict"),
    [
        ("7.1", None, "inconclusive"),
        ("1.8", None, "fail"),
        ("3.1", None, "fail"),
        ("1.8", "1.8", "inconclusive"),
        ("7.1", "3.1", "fail"),
    ],
)
def test_a_second_installation_of_a_driver_is_no_regression_of_the_first(was, the_old_loader_offers, verdict):
    old_loader = Answer(path=SYSTEM, release="ocl-icd 2.3.2", versions=[f"OpenCL 3.0 PoCL {the_old_loader_offers}"])
    subject = host(None, WITH_POCL, [SYSTEM] * bool(the_old_loader_offers), answers={SYSTEM: old_loader})
    new = under("Khronos 3.0.6", replace(pocl_of("3.1", "card", 4), environment=live(subject).environment))
    assert clparse.compare(under("ocl-icd 2.3.2", pocl_of(was, "card", 8)), new).verdict == verdict


def test_the_same_chip_under_another_driver_stands_in_only_when_paired_by_hand():
    old = under("ocl-icd 2.3.2", machine(("Intel(R) OpenCL", [gpu("card", MAX_COMPUTE_UNITS=8)])))
    new = under(
        "Khronos 3.0.6", replace(pocl_of("3.1", "card", 4), environment=live(host(None, WITH_POCL)).environment)
    )
    assert [clparse.compare(old, new, pairs=pairs).verdict for pairs in ({}, {1: 1})] == ["inconclusive", "fail"]


def test_another_loader_excuses_no_other_loss_and_breaks_no_requirement():
    new = without_the_gpu("Khronos 3.0.6")
    two_cpus = (POCL, [*CPU[1], gpu("other")])
    assert clparse.compare(under("ocl-icd 2.3.2", machine(two_cpus, INTEL_GPU)), new).verdict == "fail"
    result = clparse.compare(under("ocl-icd 2.3.2", machine(CPU, INTEL_GPU)), new, require=["type == GPU"])
    assert result.verdict == "inconclusive" and {"requirement-unknown", "setup-changed"} <= set(rules(result))


def stored(report):
    return clparse.load(write("stored.json", clparse.dumps([report])))


def test_a_snapshot_of_the_first_release_shows_a_loss_though_its_loader_was_pyopencls():
    environment = clparse.Environment(host="h", time="", system="", variables={})
    old = stored(under("ocl-icd 2.3.5", replace(machine(CPU, INTEL_GPU), environment=environment)))
    assert clparse.compare(old, without_the_gpu("ocl-icd 2.3.1")).verdict == "fail"
    loads_alone = {"libigdrcl.so": Answer(devices={INTEL_GPU[0]: 1})}
    assert clparse.compare(old, without_the_gpu("ocl-icd 2.3.1", drivers=loads_alone)).verdict == "fail"
    assert clparse.compare(old, without_the_gpu("Khronos 3.0.6", drivers=loads_alone)).verdict == "inconclusive"


def test_a_malformed_registration_is_a_loss_under_any_loader():
    new = under("Khronos 3.0.6", live(host(None, {"libpocl.so.2\r": None})))
    assert clparse.compare(under("ocl-icd 2.3.2", machine(CPU)), new).verdict == "fail"


def test_an_older_nvidia_driver_is_compared_under_any_loader():
    def cuda(release, units):
        report = machine(("NVIDIA CUDA", [gpu("card", MAX_COMPUTE_UNITS=units)]))
        report.platforms[0].properties["CL_PLATFORM_VERSION"] = f"OpenCL 3.0 CUDA {release}"
        return report

    new = under("ocl-icd 2.2.14", replace(cuda("12.2.1", 4), environment=live(host(None, WITH_POCL)).environment))
    assert "limit-lowered" in rules(clparse.compare(under("ocl-icd 2.3.2", cuda("12.8.9", 8)), new), "regression")


def going_down(answer, *platforms):
    """One driver takes the loader with it, and live mode reads the others alone."""
    subject = host(None, {"libamdocl64.so": None, "libx.so": answer, **WITH_POCL}, answers={"libOpenCL.so.1": answer})
    fault = clparse.Remark(text="loading the OpenCL drivers: it went down")
    return replace(live(subject, *platforms), complete=False, platform_count=None, aborted=fault, messages=[fault])


@pytest.mark.parametrize("still_listed", [[CPU], []])
@pytest.mark.parametrize(("answer", "verb"), [(Answer(death="Aborted"), "crashes"), (Answer(is_late=True), "gives no")])
def test_drivers_that_now_go_down_together_are_a_regression(answer, verb, still_listed):
    new = going_down(answer, *still_listed)
    for old in (machine(CPU), live(host(None, WITH_POCL), CPU)):
        for options in ({}, {"require": "type == CPU", "gate": "needs"}):
            result = clparse.compare(old, new, **options)
            assert (result.verdict, result.findings[0].rule) == ("fail", "loading-failed")
            assert f"libx.so {verb}" in result.causes[0].message


def test_drivers_that_went_down_before_are_no_regression():
    new = going_down(Answer(death="Aborted"), CPU)
    of_the_first_release = stored(replace(new, environment=replace(new.environment, links=None)))
    assert not any(rules(clparse.compare(old, new), "regression") for old in (new, of_the_first_release))


@pytest.mark.parametrize(
    ("drivers", "variables", "message"),
    [
        (WITH_POCL, {}, f"/etc/OpenCL/vendors/igdrcl.icd, which registered {INTEL_GPU[0]}, was removed"),
        ({}, {}, f"/etc/OpenCL/vendors/igdrcl.icd, which registered {INTEL_GPU[0]}, was removed"),
        (WITH_POCL, {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd"}, "no longer reads /etc/OpenCL/vendors/igdrcl"),
        ({"libigdrcl_legacy1.so": Answer(), **WITH_POCL}, {}, None),
    ],
)
def test_a_removed_registration_is_the_cause_unless_another_took_its_place(drivers, variables, message):
    old = live(host(None, {"libigdrcl.so": Answer(devices={INTEL_GPU[0]: 1}), **WITH_POCL}), INTEL_GPU, CPU)
    result = clparse.compare(old, live(host(None, drivers, (), variables), *[CPU] * bool(drivers)))
    (gone,) = (each for each in result.findings if each.platform == INTEL_GPU[0])
    assert [cause.id for cause in result.causes] == ["icd-missing"] * bool(message)
    assert message is None or message in gone.why


def with_release(card, library, file, content=b"", files=()):
    """A driver that offers nothing, and whose library is a link to that file."""
    subject = host(card, {library: Answer(path=f"/usr/lib/{library}")}, [f"/usr/lib/{file}", *files])
    subject.path(f"/usr/lib/{file}").write_bytes(content)
    if file != library:
        subject.path(f"/usr/lib/{library}").symlink_to(file)
    return subject


@pytest.mark.parametrize(
    ("chip", "content", "found"),
    [
        ("5917", b"\x0025.13.033276\x00", "runtime 25.13.33276 does not support Intel GPU [8086:5917]"),
        ("5917", b"\x0022.43.24595\x00", None),
        ("5917", b"\x0025.13.33276\x0022.43.24595\x00", None),
        ("9a49", b"\x0025.13.33276\x00", None),
        (
            "e20b",
            b"\x0022.43.24595\x00",
            "runtime 22.43.24595 is older than Intel GPU [8086:e20b], which needs 24.31 or later",
        ),
    ],
)
def test_intels_release_is_set_against_the_gpu(chip, content, found):
    subject = with_release(("8086", chip, "i915"), "libigdrcl.so", "libigdrcl.so", content, [RENDER])
    named = [(cause, message.partition(": ")[0]) for cause, message in causes(live(subject))]
    assert named == ([("gpu-unsupported", f"Intel's {found}")] if found else [])


def test_intels_release_is_not_blamed_where_there_is_no_gpu():
    subject = with_release(None, "libigdrcl.so", "libigdrcl.so", b"\x0022.43.24595\x00")
    subject.path("/proc/sys/kernel/osrelease").write_text("6.8.0")
    assert causes(live(subject)) == []


@pytest.mark.parametrize(
    ("chip", "release", "last_branch"),
    [("1180", "550.120", 470), ("1b80", "590.48.01", 580), ("1180", "470.256.02", None), ("2504", "590.48.01", None)],
)
def test_nvidias_release_is_set_against_the_gpu(chip, release, last_branch):
    subject = with_release(("10de", chip, ""), "libnvidia-opencl.so.1", f"libnvidia-opencl.so.{release}")
    unsupported = [message for cause, message in causes(live(subject)) if cause == "gpu-unsupported"]
    expected = f"driver {release} does not support NVIDIA GPU [10de:{chip}];"
    expected += f" the last branch that does is {last_branch}"
    assert unsupported == [expected] * bool(last_branch)


@pytest.mark.parametrize(("module", "found"), [("535.183.01", ["kernel-driver-mismatch"]), ("550.120", [])])
def test_nvidias_library_is_set_against_its_module(module, found):
    files = ["/dev/nvidiactl", "/dev/nvidia-uvm", "/proc/driver/nvidia/version"]
    subject = with_release(NVIDIA, "libnvidia-opencl.so.1", "libnvidia-opencl.so.550.120", files=files)
    subject.path(files[2]).write_text(f"NVRM version: NVIDIA UNIX x86_64 Kernel Module  {module}  Sun May 12 2024\n")
    assert [cause for cause, _ in causes(live(subject))] == found


def beside_pocl(pocl, **libraries):
    Path("vendors").mkdir()
    shutil.copy(pocl["OCL_ICD_VENDORS"], "vendors")
    for name, library in libraries.items():
        write(f"vendors/{name}.icd", f"{library}\n")
    return pocl | {"OCL_ICD_VENDORS": os.path.abspath("vendors")}


def test_live_mentions_a_driver_that_does_not_load(pocl):
    done = run("live", "--no-validate", "-o", "new.json", env=beside_pocl(pocl, amd="libamdocl64.so"))
    assert done.returncode == 0 and "amd.icd: does not load: libamdocl64.so" in done.stderr


def test_a_driver_that_hangs_is_waited_for_once_and_hides_no_other(pocl, faulty):
    hanging = faulty("hang-on-load")
    variables = hanging | beside_pocl(pocl, hanging=Path(hanging["OCL_ICD_VENDORS"]).read_text().strip())
    start = time.monotonic()
    result = run_json("doctor", "--timeout", 20, "-f", "json", env=variables)
    assert time.monotonic() - start < 40
    assert "no answer in time, even when it is loaded alone" in result["causes"][0]["message"]
    assert [link["status"] for link in result["links"] if link["step"] == "device"] == ["ok"]


def test_a_hang_under_a_short_timeout_blames_no_driver(faulty):
    done = run("doctor", "--timeout", 1, env=faulty("hang-on-load"))
    assert (done.returncode, done.stdout) == (2, "") and "--timeout 1" in done.stderr


@pytest.mark.parametrize("limit", ["-v 250000", "-d 40000"])
def test_a_driver_that_does_not_fit_under_a_ulimit_is_not_at_fault(pocl, limit):
    command = ["sh", "-c", f'ulimit {limit}; exec "$@"', "sh", *COMMAND, "doctor"]
    done = subprocess.run(command, env=os.environ | pocl, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "") and "ulimit" in done.stderr


def test_an_empty_driver_under_a_ulimit_is_no_proof_of_a_loss(monkeypatch):
    old = live(host(None, {"libamdocl64.so": Answer(devices={ROCM: 1}), **WITH_POCL}), CPU, (ROCM, [gpu("gfx1030")]))
    new = live(host(None, EMPTY_ROCM | WITH_POCL), CPU, (ROCM, []))
    assert clparse.compare(old, shortages.allow_for_limits(new, 60)).verdict == "fail"
    monkeypatch.setattr(shortages, "tight_limit", lambda: "`ulimit -v`")
    assert clparse.compare(old, shortages.allow_for_limits(new, 60)).verdict == "inconclusive"
    with pytest.raises(clparse.ClparseError, match="no device was found under `ulimit -v`"):
        shortages.allow_for_limits(live(host(None, EMPTY_ROCM), (ROCM, [])), 60)


@pytest.mark.parametrize("variable", ["POCL_CACHE_DIR", "XDG_CACHE_HOME", "HOME"])
def test_an_unwritable_cache_is_a_cause(variable):
    subject = host(None, {"libpocl.so.2": Answer(devices={POCL: 0})}, ["/file"], {variable: "/file/folder"})
    ((cause, message),) = causes(live(subject, (POCL, [])))
    assert cause == "cache-unwritable" and "/file/folder" in message
    assert causes(live(host(None, WITH_POCL, variables={variable: "/not/made/yet"}), CPU)) == []


THIRTY_TWO = {"libx.so": Answer(error="libx.so: wrong ELF class: ELFCLASS32")}


def test_a_32_bit_driver_is_the_cause_only_where_it_is_the_only_one():
    ((cause, message),) = causes(live(host(None, THIRTY_TWO)))
    assert cause == "icd-library-missing" and "32-bit" in message
    assert causes(live(host(None, THIRTY_TWO | WITH_POCL), CPU)) == []


def test_a_loader_is_judged_by_its_device_counts():
    two = {"libpocl7.so": Answer(devices={POCL: 1}), **WITH_POCL}
    loader = {"libOpenCL.so.1": Answer(path=SYSTEM, devices={POCL: 1})}
    assert [cause for cause, _ in causes(live(host(None, two, answers=loader), CPU))] == ["library-conflict"]
    one_file = {name: answer._replace(path="/lib/libpocl.so.2") for name, answer in two.items()}
    assert causes(live(host(None, one_file, answers=loader), CPU)) == []


@pytest.mark.parametrize(("now", "verdict"), [("a", "fail"), ("b", "inconclusive")])
def test_another_conda_environment_with_the_same_loader_shows_no_loss(now, verdict):
    def within(name, release, units):
        loader = Answer(path=f"/envs/{name}/lib/libOpenCL.so.1", release="ocl-icd 2.3.2", versions=[release])
        subject = host(None, files=[f"/envs/{name}/conda-meta/history"], answers={"libOpenCL.so.1": loader})
        return under("ocl-icd 2.3.2", replace(pocl_of(release, "card", units), environment=live(subject).environment))

    assert clparse.compare(within("a", "7.1", 8), within(now, "3.1", 4)).verdict == verdict


def test_a_snapshot_of_0_2_gets_typed_failures():
    links = clparse.load(FIXTURES / "snapshots/v1-0.2-live-crash.json").environment.links
    failures = {link.subject: link.failure for link in links if link.failure}
    assert failures == {"library": "crash", "/home/builder/vendors/faulty.icd": "crash"}


def test_a_rate_from_a_wrong_timer_is_no_baseline():
    document = json.loads((path := FIXTURES / "snapshots/v1-nvidia-live.json").read_text())
    document["reports"][0]["platforms"][0]["devices"][0]["benchmark"]["fp64 GFLOPS"] = 68_720_000_000
    old = clparse.load(write("old.json", json.dumps(document)))
    assert clparse.compare(old, path).verdict == "pass" and "68720000000" in old.notes[-1]


@pytest.mark.parametrize(
    "form",
    [
        "[2027-01-02 06:44:{0}.1{0}] POCL: in fn pocl_init_devices",
        ":1:rocdevice.cpp :419 : 1234{0} us: [pid:7{0} tid:0x7f3a5c{0}] hsa_init failed",
        "==4{0}==ERROR at 0x7ffd12{0}",
        "[node:1{0}] cannot write /tmp/x{0}/a.so",
    ],
)
def test_a_drivers_stderr_is_the_same_in_every_run(form):
    assert stable(form.format(11)) == stable(form.format(22))
    assert stable("0000:03:00.0 [1002:73bf] ROCm 6.1.2") == "0000:03:00.0 [1002:73bf] ROCm 6.1.2"


def answer_of(result):
    return result.verdict, [(cause.id, cause.certainty, cause.message) for cause in result.causes], result.next


def printed(report, form):
    view = Outcome("doctor", clparse.diagnose(report), [ReportFacts(report)])
    return render(view, form)


def rocm_6():
    report = live(host(("1002", "67df", "amdgpu"), EMPTY_ROCM, ["/dev/kfd", RENDER]), (ROCM, []))
    report.platforms[0].properties["CL_PLATFORM_VERSION"] = "OpenCL 2.1 AMD-APP (3614.0)"
    return report


def no_kernel():
    report = live(host(None, WITH_POCL), CPU)
    report.devices[0].properties.pop(KERNEL_MULTIPLE, None)
    report.devices[0].failed[KERNEL_MULTIPLE] = "error: unknown target CPU 'generic'"
    return report


def at_home(report):
    return clparse.load(write("home.json", clparse.dumps([report]).replace("/etc/OpenCL", "~/my_$USER [x]")))


SET_UPS = {
    "healthy": lambda: live(host(AMD, {"libamdocl64.so": Answer(devices={ROCM: 1})}), (ROCM, [gpu("gfx1030")])),
    "no driver for the GPU": lambda: live(host(INTEL, WITH_POCL), CPU),
    "an idle GPU": lambda: live(host(AMD, EMPTY_ROCM | WITH_POCL, ["/dev/kfd", RENDER]), CPU, (ROCM, [])),
    "only a symptom": lambda: live(host(None, {"libx.so": Answer()})),
    "nothing registered": lambda: live(host()),
    "a closed node": lambda: live(host(AMD, EMPTY_ROCM, ["/dev/kfd", RENDER], closed=("/dev/kfd",)), (ROCM, [])),
    "nouveau": lambda: live(host(("10de", "2504", "nouveau"), {"libnvidia-opencl.so.1": Answer()})),
    "a missing library": lambda: at_home(live(host(None, {"libamdocl64.so": None, **WITH_POCL}), CPU)),
    "a malformed file": lambda: live(host(None, {"libx.so\r": None})),
    "32-bit": lambda: live(host(None, THIRTY_TWO)),
    "a crash": lambda: going_down(Answer(death="Aborted"), CPU),
    "an old GPU": rocm_6,
    "no kernel": no_kernel,
}


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
@pytest.mark.parametrize("name", SET_UPS)
def test_check_reads_what_doctor_printed(name, form, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    report = SET_UPS[name]()
    text, expected = printed(report, form), answer_of(clparse.diagnose(report))
    assert answer_of(clparse.triage(text)) == expected
    quoted = textwrap.indent(f"Hello,\n\n````\n$ clparse doctor\n{text}````\nThanks\n", "> ").replace("\n", "\r\n")
    assert answer_of(clparse.triage(quoted)) == expected


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_cut_never_turns_doctors_fail_into_a_pass(form):
    lines = printed(SET_UPS["a missing library"](), form).splitlines()
    for kept in (part for at in range(len(lines)) for part in (lines[:at], lines[at:], lines[:at] + lines[at + 1 :])):
        with contextlib.suppress(clparse.ClparseError):
            assert clparse.triage("\n".join(kept)).verdict != "pass", kept


def test_the_commands_that_doctor_asked_for_count():
    text = printed(live(host(AMD, EMPTY_ROCM, ["/dev/kfd", RENDER]), (ROCM, [])), "text")
    dmesg = "$ sudo dmesg\n[ 4.1] kfd kfd: amdgpu: skipped device 1002:73bf, PCI rejects atomics\n"
    assert [[cause.id for cause in clparse.triage(each).causes] for each in (text, text + dmesg)] == [
        [],
        ["pcie-atomics"],
    ]


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_doctor_shows_a_fault_once_and_explains_it_once(form):
    text = " ".join(clean_characters(printed(live(host(None, {"libgone.so": None, **WITH_POCL}), CPU), form)).split())
    assert (text.count("No such file"), text.count("is missing")) == (1, 1)


each_form = pytest.mark.parametrize("form", ["text", "markdown", "json"])


@each_form
@pytest.mark.parametrize("name", ["healthy", "no driver for the GPU"])
@pytest.mark.parametrize("error", ["\n```\nclGetPlatformIDs failed: PLATFORM_NOT_FOUND_KHR\n```", "Segmentation fault"])
def test_the_users_own_error_below_a_healthy_run_is_no_pass(form, name, error):
    assert clparse.triage(f"{printed(SET_UPS[name](), form)}{error}\n").verdict != "pass"


@each_form
def test_a_failed_run_above_a_healthy_one_is_named(form):
    failed, healthy = (printed(SET_UPS[name](), form) for name in ("nothing registered", "healthy"))
    result = clparse.triage(f"Mine:\n{failed}\nAnd on the other machine:\n{healthy}")
    assert result.verdict == "inconclusive" and result.findings[0].location.line == 2


def test_doctors_json_may_have_its_keys_sorted():
    report = SET_UPS["a closed node"]()
    text = json.dumps(json.loads(printed(report, "json")), sort_keys=True, indent=1)
    assert answer_of(clparse.triage(text)) == answer_of(clparse.diagnose(report))


@each_form
def test_doctor_behind_a_remote_shell_is_a_fleet(form):
    nodes = {"n1": "healthy", "n2": "nothing registered", "n3": "healthy"}
    text = "".join(textwrap.indent(printed(SET_UPS[name](), form), f"{node}: ", bool) for node, name in nodes.items())
    result = clparse.triage(text)
    assert (result.verdict, [(cause.host, cause.id) for cause in result.causes]) == ("fail", [("n2", "icd-missing")])
    assert {found.host for found in result.findings if found.severity == "error"} == {"n2"}


def test_a_folder_that_even_root_cannot_write():
    assert not Host().can_write("/proc/nope") and Host().can_write(os.path.abspath("not/made/yet"))


def test_doctor_tests_requirements(pocl):
    result = run_json("doctor", "--require", "type == GPU", "--profile", "hashcat", "-f", "json", env=pocl)
    assert result["verdict"] == "fail" and "requirement-unmet" in [each["rule"] for each in result["findings"]]


def test_a_closed_node_in_a_snapshot_of_0_2_is_still_the_cause():
    subject = host(AMD, EMPTY_ROCM, ["/dev/kfd", RENDER], closed=("/dev/kfd",))
    document = json.loads(clparse.dumps([live(subject, (ROCM, []))]))
    for link in document["reports"][0]["environment"]["links"]:
        link.pop("values", None)
        if link.pop("kind") == "node-closed":
            link["text"] = (
                "Unable to open /dev/kfd read-write: Permission denied\n"
                "crw-rw---- 1 root render 0, 0 /dev/kfd\nlogin groups: others"
            )
    old = clparse.load(write("old.json", json.dumps(document)))
    assert causes(old) == [("permission-denied", "/dev/kfd belongs to group render, and the user is not in it")]


def test_diff_compares_what_a_link_means_and_not_its_words():
    new = live(host(None, {**WITH_POCL, "libfoo.so": None}), CPU)

    def as_stored(link):
        values = {name: value for name, value in (link.values or {}).items() if name != "library"}
        return replace(link, text="other words", values=values)

    links = [as_stored(link) if link.step == "driver" else link for link in new.environment.links]
    old = replace(new, environment=replace(new.environment, links=links))
    assert "setup-changed" not in [found.rule for found in clparse.compare(old, new).findings]
