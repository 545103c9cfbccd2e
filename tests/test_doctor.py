"""`doctor` on machines that are folders, and on this machine's PoCL with real faults beside it."""

import os
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest
from support import gpu, machine, rules, run, run_json, write

import clparse
from clparse.host import Host, examine
from clparse.host.access import Answer, Node
from clparse.live.anonymity import anonymous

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
        if kind == "loader" and library not in self.answers:
            offered = {name: count for each in self.answers.values() for name, count in each.devices.items()}
            return Answer(path=f"/usr/lib/{library}", devices=offered)
        missing = Answer(error=f"{library}: cannot open shared object file: No such file or directory")
        return self.answers.get((library, without)) or self.answers.get(library, missing)

    def node(self, name):
        return Node("crw-rw----", "root", "render", "Permission denied" if str(name) in self.closed else "")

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


def test_a_healthy_gpu_machine():
    subject = host(AMD, {"libamdocl64.so": Answer(devices={ROCM: 1})}, ["/dev/kfd", RENDER])
    assert {link.status for link in examine(subject)} == {"ok"}
    assert clparse.diagnose(live(subject, (ROCM, [gpu("gfx1030")]))) == clparse.Result(verdict="pass", findings=[])


@pytest.mark.parametrize(("login", "words"), [((), "the user is not in it"), (("render",), "though in group render")])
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
    new = live(host(("1002", "73bf", ""), stale, ["/dev/kfd", RENDER], {"HSA_X": "1"}))
    result = clparse.compare(old, new)
    changed = [found.item for found in result.findings if found.rule == "setup-changed"]
    assert changed == ["HSA_X", "0000:03:00.0", "/etc/OpenCL/vendors/amdocl64.icd"]
    assert "libfoo" not in str(result.causes)


def test_a_driver_named_by_a_variable_too_is_not_blamed_on_files():
    twice = live(host(None, WITH_POCL, variables={"OCL_ICD_FILENAMES": "libpocl.so.2"}), CPU, CPU)
    (found,) = (each for each in clparse.diagnose(twice).findings if each.rule == "duplicate-icd")
    assert "OCL_ICD_FILENAMES" in found.advice


def test_an_anonymous_report(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    monkeypatch.setenv("LOGNAME", "ada")
    subject = host(None, WITH_POCL, variables={"LD_LIBRARY_PATH": "/home/ada/lib:/x/home/ada:/scratch/ada"})
    report = anonymous(live(subject, ("P", [gpu("card", UUID_KHR="0123-4567")])))
    assert report.environment.variables == {"LD_LIBRARY_PATH": "~/lib:/x/home/USER:/scratch/USER"}
    assert (report.environment.host, "CL_DEVICE_UUID_KHR" in report.devices[0].properties) == ("", False)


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
    assert clparse.compare(old, live(host(None, {"libfoo.so": None}))).causes == []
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
