"""What is read of a machine from untidy posts, and the cause and the advice that follow. All posts are written."""

import re
from pathlib import Path

import msgspec
import pytest
from cause_examples import PIECES
from support import FIXTURES, H100, run, text_of

import clparse
from clparse.causes import chain
from clparse.causes.advice import ADVICE
from clparse.causes.catalogue import case_named, cause_files, prints_by_case, symptoms
from clparse.causes.post import Post
from clparse.causes.signatures import find
from clparse.causes.support import support_of
from clparse.causes.system import Gpu
from clparse.model.hardware.families import families

HSA = "hsa api call failure at line 900, file: /w/compute-rocm-rel-RELEASE/rocminfo/rocminfo.cc. Call returned 4104"
AMD = "03:00.0 VGA compatible controller: Advanced Micro Devices, Inc. [AMD/ATI] "
CPU_AGENT = "$ rocminfo // HSA Agents // Agent 1 //   Name: AMD EPYC 7313 //   Device Type: CPU // *** Done ***"
PORT = "00:1c.4 PCI bridge: Intel Corporation Root Port // Bus: primary=00, secondary=BUS, subordinate=BUS"


def triage(text):
    text = re.sub(r"\{(.+?)\}", lambda name: PIECES[name[1]], text)
    return clparse.triage(text.replace(" // ", "\n") + "\n")


def hsa(release):
    return HSA.replace("RELEASE", release)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        # A GPU by its id, chip, name or CPU, against a release from a path, a form or a sentence.
        (f"$ lspci -n // 04:00.0 0380: 1002:6900 // {hsa('1.9')}", "gpu-unsupported"),
        (f"My laptop has a Ryzen 5 2500U. // {hsa('1.7')}", "gpu-unsupported"),
        (f"Is the RX 5700 meant to work? // {hsa('2.6')}", "gpu-unsupported"),
        (f"### GPU // RX 9070 XT // ### ROCm Version // 6.1.2 // {CPU_AGENT}", "gpu-unsupported"),
        (f"My RX 7800 XT under WSL2, ROCm 6.3: // WSL environment detected. // {CPU_AGENT}", "gpu-unsupported"),
        ("A Celeron N3050 with intel-opencl-icd. // {zero}", "gpu-unsupported"),
        ("{zero} // {kaby lake} // Name : intel-compute-runtime // Version : 25.13.33276.16-1", "gpu-unsupported"),
        ("{zero} // {kaby lake} // i+ | intel-opencl | package | 25.13.33276.16-1.1 | x86_64", "gpu-unsupported"),
        (
            "{zero} // {kaby lake} // $ dpkg -l | grep icd // ii intel-opencl-icd 25.13.33276.16 amd64",
            "gpu-unsupported",
        ),
        ("Do you have an RX 580? // {rocm 6.1}", None),
        ("This is not an RX 580. // {rocm 6.1}", None),
        ("My friend has an RX 580. // {rocm 6.1}", None),
        ("{rocm 6.1} // {navi} // I had an RX 580 in mind.", None),
        ("$ clinfo -l // {nvidia list} // The secondary GPU gives // LogicError: PLATFORM_NOT_FOUND_KHR", None),
        # PCIe atomics from the CPU, the port, or more cards than agents.
        (f"An RX 480 and an FX-8350. // {hsa('1.9')}", "pcie-atomics"),
        (f"An RX 480 and a Ryzen 5 1600. // {hsa('1.9')}", None),
        (f"{PORT.replace('BUS', '03')} // LnkCap: Port #5, Speed 5GT/s // {AMD}Fiji // {hsa('1.9')}", "pcie-atomics"),
        (f"{PORT.replace('BUS', '07')} // LnkCap: Port #5, Speed 5GT/s // {AMD}Fiji // {hsa('1.9')}", None),
        (f"{AMD}Fiji // {AMD.replace('03', '04')}Fiji // $ rocminfo // Name: gfx803", "pcie-atomics"),
        # The module that runs, against the one that is needed.
        (
            "{rocm 6.1} // amdgpu/6.7.0, 6.5.0-41-generic, x86_64: installed // 6.8.0-44-generic",
            "kernel-driver-missing",
        ),
        ("{rocm 6.1} // amdgpu/6.7.0, 6.8.0-44-generic, x86_64: installed // 6.8.0-44-generic", None),
        ("dpkg: error processing package amdgpu-dkms (--configure):", "kernel-driver-missing"),
        (f"{hsa('2.2')} // I don't have a kfd device in /dev.", "kernel-driver-missing"),
        # The place outranks what follows from it.
        ("Can it work inside WSL2? // ROCk module is NOT loaded, possibly no GPU devices", "device-not-passed"),
        ("I run it in a virtual machine. // ROCk module is NOT loaded, possibly no GPU devices", "device-not-passed"),
        # Absence, where the text shows it.
        ("A GTX 1050. // [CODE]$ ls /etc/OpenCL/vendors // mesa.icd // {zero}[/CODE]", "icd-missing"),
        ("{zero} // $ cat /etc/OpenCL/vendors/amdocl64.icd // libamdocl64.so // Name: gfx1030", "icd-library-missing"),
        ("{zero} // $ lsmod | grep pan // panthor 122880 6 // I installed libmali.", "kernel-driver-missing"),
        # Facts in prose.
        ("clinfo finds no GPU. It works when I run it with sudo.", "permission-denied"),
        ("clinfo segfaults on ROCm 6.3. Going back to 6.2 fixes it.", "driver-bug"),
        ("rocminfo fails unless I use sudo.", "permission-denied"),
        ("rocminfo hangs with kernel 6.14. It works on 6.13.", "driver-bug"),
        ("amdgpu-dkms fails to build on kernel 6.11.", "kernel-driver-missing"),
        ("My /etc/OpenCL/vendors is empty. // {zero}", "icd-missing"),
        ("Is your /etc/OpenCL/vendors empty? // {zero}", None),
        ("Only pocl.icd is in /etc/OpenCL/vendors. My Arc A380 is not listed by clinfo.", "icd-missing"),
        ("I set CUDA_VISIBLE_DEVICES=-1 for TensorFlow. // {zero}", "device-hidden"),
        ("Core Ultra 7 258V, Ubuntu 24.04, and intel-opencl-icd. // {zero}", "gpu-unsupported"),
        # Other systems, and the job's own needs.
        ("The code execution cannot proceed because OpenCL.dll was not found.", "icd-library-missing"),
        ("The procedure entry point clSVMAlloc could not be located in OpenCL.dll", "wrong-loader"),
        ('dlopen failed: library "libOpenCL.so" not found', "icd-library-missing"),
        ("error: use of type 'double' requires cl_khr_fp64 support", "feature-missing"),
        ("clEnqueueNDRangeKernel failed: MEM_OBJECT_ALLOCATION_FAILURE", "out-of-memory"),
        ("clCreateContext failed: INVALID_DEVICE // | 0% 40C P8 | 200MiB | 0% E. Process |", "device-busy"),
        ("* Device #1: Unstable OpenCL driver detected! // No devices found/left.", "application-refuses"),
        # Another person's machine.
        ("ann commented on May 2 // {zero} // bob commented on May 3 // {kfd} Permission denied", None),
        ("ann commented on May 2 // {zero} // ann commented on May 3 // {kfd} Permission denied", "permission-denied"),
        ("Hello. // {rocm 6.1} //  // Same here, and I get // {kfd} Permission denied", None),
        ("{zero} //  // On my other machine: // ``` // {kfd} Permission denied // ```", None),
    ],
)
def test_the_first_cause(text, cause):
    result = triage(text)
    assert ([each.id for each in result.causes[:1]] or [None]) == [cause] and result.verdict != "pass"


def test_the_release_that_was_moved_to_counts():
    result = triage("My RX 580 is not detected by ROCm 6.1. I went back to ROCm 5.7, and clinfo still lists no GPU.")
    assert "ROCm 5.7 does not offer" in result.causes[0].message


@pytest.mark.parametrize(
    ("between", "verdict"),
    [("EDIT: solved. Now:", "pass"), ("$ sudo usermod -aG render kim", "pass"), ("Elsewhere:", "fail")],
)
def test_a_later_run_shows_the_cure(between, verdict):
    result = triage(f"{{kfd}} Permission denied // {{rocm 6.1}} //  // {between} // $ clinfo -l // {{amd list}}")
    assert result.verdict == verdict and ("failure-cured" in [each.rule for each in result.findings]) == bool(result)


def test_words_alone_show_no_cure():
    assert triage("{kfd} Permission denied // EDIT: solved.").causes[0].id == "permission-denied"


def test_a_fault_of_one_card_is_not_cleared_by_its_twin_but_by_a_later_boot():
    skipped, added = "kfd kfd: skipped device 1002:67df, PCI rejects atomics", "kfd kfd: added device 1002:67df"
    assert triage(f"{{rocm 4.3}} // $ dmesg // {skipped} // {added}").causes[0].id == "pcie-atomics"
    assert triage(f"{{rocm 4.3}} // $ dmesg // {skipped} // $ dmesg // {added}").causes == []


@pytest.mark.parametrize(
    ("text", "advised", "not_advised"),
    [
        (f"Debian 12. // {AMD}Bonaire XTX // {{rocm 6.1}}", "from Mesa 23.1, and this system has 22.3", "RUSTICL_EN"),
        (f"Fedora 42. // {AMD}Bonaire // Kernel driver in use: radeon // {{rocm 6.1}}", "mesa-libOpenCL", "cik_"),
        (f"{AMD}RV770 [Radeon HD 4850] // {{rocm 6.1}}", "PoCL", "RUSTICL_ENABLE"),
        (f"{AMD}Cypress // {{rocm 6.1}}", "experimental", "radeonsi"),
        ("{navi} // {rusticl} // ii mesa-opencl-icd:amd64 22.3.6-1+deb12u1 amd64", "Update Mesa", "=radeonsi"),
        ("My Tesla M2090 is not found with NVIDIA driver 590.48.01 // {zero}", "390", "580"),
        ("xe 0000:03:00.0: [drm] GT0: Engine reset: engine_class=ccs", "shorter", "i915"),
        ("Debian 13. // {navi} // {zero} // $ ls /etc/OpenCL/vendors // $", "rocm-opencl-icd", "runtime"),
        ("Debian 13. // {tiger lake} // {zero} // $ ls /etc/OpenCL/vendors // $", "compute-runtime/releases", "Debian"),
        ("Debian 12, an Arc B580. // {zero} // $ ls /etc/OpenCL/vendors // $", "compute-runtime/releases", "Debian"),
        ("Arch Linux. // {tiger lake} // {zero} // $ ls /etc/OpenCL/vendors // $", "intel-compute-runtime", "icd"),
        ("Ubuntu 24.04, driver 550, a GTX 1650. // {zero} // $ ls /etc/OpenCL/vendors // $", "compute-550", "Debian"),
        ("Debian 13. // {zero} // GuC firmware i915/dg2_guc_70.bin: fetch failed", "firmware-intel-gr", "linux-firm"),
        ("Windows 11: OpenCL.dll was not found.", "display driver", "ocl-icd"),
    ],
)
def test_the_advice_works_there(text, advised, not_advised):
    fixes = " ".join(cause.fix for cause in triage(text).causes)
    assert advised in fixes and not_advised not in fixes


@pytest.mark.parametrize(
    ("where", "first", "never"),
    [("", "clparse doctor", "adb"), ("On Windows 11.", "clparse doctor", "lspci"), ("My Android app.", "adb", "sudo")],
)
def test_the_commands_to_run_next_suit_the_system(where, first, never):
    steps = triage(f"{where} // clGetPlatformIDs failed: PLATFORM_NOT_FOUND_KHR").next
    assert steps[0].startswith(first) and never not in " ".join(steps)


@pytest.mark.parametrize(
    "listing",
    [
        "Platform #0 name: NVIDIA CUDA, version: OpenCL 3.0 //     Device #0 (1) name:     NVIDIA GeForce GTX 1650",
        "| Device ID      | 0     | // | Device Name    | NVIDIA GeForce GTX 1650    |",
        "Enumerated 1 platforms. // Device[0]: // \tType:  GPU // \tName:  NVIDIA GeForce GTX 1650",
        '"BackendDevices": [ "DeviceID": "01", "Type": "GPU", "Name": "NVIDIA GeForce GTX 1650", "Version": "3"',
    ],
)
def test_another_programs_listing_shows_a_device_that_works(listing):
    result = triage(listing)
    assert result.verdict == "pass" and "GTX 1650" in result.render()


@pytest.mark.parametrize(
    "text",
    [
        "$ clinfo -l // {amd list} // My OpenCL program segfaults at once.",
        "My RX 7900 XTX under ROCm 6.2 gives an error when I build rocBLAS.",
        "[render] OpenCL is unavailable, using the CPU",
    ],
)
def test_trouble_without_proof_is_neither_passed_nor_refused(text):
    result = triage(text)
    assert (result.verdict, result.causes) == ("inconclusive", []) and result.next


def test_the_reply_names_the_device_and_verbose_shows_what_was_read():
    assert re.search(r"Device: NVIDIA H100.*driver\s+580\.178\.04", run("check", FIXTURES / H100).stdout)
    result = triage("I have an RX 580 on Debian 12. // {rocm 6.1}")
    assert "GPU: RX 580 [amd-gfx803] (line 1, from the prose)" in result.render(verbose=True)
    assert "amd-gfx803" not in result.render()


def test_a_fault_deep_in_a_long_kernel_log_is_found_at_its_line():
    noise = [f"[{number / 100:12.6f}] usb 1-4: new device number {number}" for number in range(20_000)]
    noise[12_345] = "[  123.450000] NVRM: GPU 0000:01:00.0: GPU has fallen off the bus."
    (cause,) = clparse.triage("\n".join([*noise, text_of(H100)])).causes
    assert (cause.id, cause.evidence[0].line) == ("gpu-fault", 12_346)


CASES = {name: case for file in cause_files().values() for name, case in file.case.items()}


def test_the_data_files_have_the_right_types():
    for record in (*CASES.values(), *symptoms().symptom):
        msgspec.convert(list(record), type(record))


def test_a_case_that_is_read_alone_is_as_its_whole_file_has_it():
    assert sum(len(file.case) for file in cause_files().values()) == len(CASES)
    assert {name: case_named(name) for name in CASES} == CASES
    assert prints_by_case() == {name: case.prints for name, case in CASES.items() if case.prints}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_each_case_can_be_reached_and_worded(case):
    code = "".join(path.read_text() for path in Path(chain.__file__).parent.parent.rglob("*.py"))
    assert case.prints or f'"{case.name}"' in code or re.fullmatch(r"(rocm|intel|nvidia)-(never|dropped)", case.name)
    for signature in case.prints:
        printed = re.sub(r"\{\w+\}", "ab12", signature).replace("…", " and so on ")
        (found,) = find(signature, Post([(1, f"[    1.000000] {printed}")]))
        assert set(re.findall(r"\{(\w+)\}", case.message + case.fix)) <= {*found.values, *ADVICE, "gpu"}


def test_the_table_of_support_covers_every_family_of_amd_and_intel():
    runtimes = {"AMD": "rocm", "Intel": "intel"}
    gpus = [Gpu(family.vendor, family.id, family=family) for family in families() if family.vendor in runtimes]
    assert [gpu.name for gpu in gpus if not support_of(runtimes[gpu.vendor], gpu)] == []


NO_PLATFORM = "clGetPlatformIDs(): CL_PLATFORM_NOT_FOUND_KHR"
DENIED = "Unable to open /dev/kfd read-write: Permission denied"
ON_A_LIST = "$ groups // kim users // crw-rw----+ 1 root render 226, 128 May 5 08:00 renderD128"
WATCHDOG = '"Display driver igfx stopped responding and has successfully recovered"'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"When it runs for long, the desktop flashes {WATCHDOG}.", "gpu-fault"),
        (f"{NO_PLATFORM} // It was late, and I googled {WATCHDOG}.", None),
        (
            'Since it was installed, my RX 6600 gives "Number of devices: 0". I boot with nomodeset.',
            "kernel-driver-missing",
        ),
        (f"{NO_PLATFORM} // I have an RX 6600, and tried to boot with nomodeset once.", None),
        (f"{NO_PLATFORM} // I have an Arc A380, and I am not in the render group.", "permission-denied"),
        ('My GTX 1070 gives "No usable GPUs found" after each suspend.', "driver-bug"),
        (f"kim wrote: // {NO_PLATFORM} // lee wrote: // {DENIED}", None),
        (f'{NO_PLATFORM} // The wiki says "{DENIED}" is common on a new system.', None),
        (f"{NO_PLATFORM} // I am on Windows 10 with a GTX 1070, and clinfo shows nothing.", None),
        ("With ROCm 6.1 my RX 580 has disappeared from clinfo.", "gpu-unsupported"),
        ("OpenCL stopped working on my RX 580 with ROCm 6.1.", "gpu-unsupported"),
        ("My RX 6600 is on Fedora, and there I see rusticl with no devices.", "device-hidden"),
        ("{zero} // I run it in docker, and /dev/dri is not present there.", "device-not-passed"),
        ("{zero} // {navi} // $ find /etc/OpenCL // /etc/OpenCL/vendors/pocl.icd", "icd-missing"),
        (f"I log in via ssh. // {{zero}} // {{kaby lake}} // {ON_A_LIST}", "permission-denied"),
        (f"{{zero}} // {{kaby lake}} // {ON_A_LIST}", None),
        ("{zero} // I have an Arc A380, and /etc/OpenCL/vendors is not empty.", None),
        ("{zero} // I have an RX 6600. At night I thought /dev/kfd is missing.", None),
        ("{zero} // I have a 2080 Ti. My .profile sets CUDA_VISIBLE_DEVICES=-1 for a test.", "device-hidden"),
        ("The platform count is 0 with my RX 6600. With sudo it is listed.", "permission-denied"),
        (f"kim wrote: // {NO_PLATFORM} // lee wrote: // Run rocminfo. // kim wrote: // {DENIED}", "permission-denied"),
        (f"kim wrote: // My card is not found. // {DENIED}", "permission-denied"),
        ("{zero} // {navi} // $ pacman -Qs opencl // local/clinfo 3.0.25-1 // local/ocl-icd 2.3.3-1", "icd-missing"),
    ],
)
def test_who_says_what_decides_the_cause(text, cause):
    assert next((each.id for each in triage(text).causes), None) == cause


@pytest.mark.parametrize(
    "text",
    [
        "My 4060 is not listed: // $ clinfo -l // Platform #0: Portable Computing Language //  `-- Device #0: cpu",
        "My OpenCL kernel draws stripes on my RX 6800.",
        "I have an RX 6800. // $ clinfo -l // Platform #0: Portable Computing Language //  `-- Device #0: cpu",
        'I have an RX 6800, and the editor quits with "Unable to initialise GPU".',
        "[opencl_init] device 0 `Oland' supports image sizes of 8 x 8 // [opencl_init] no suitable devices found.",
    ],
)
def test_a_complaint_is_neither_passed_nor_refused(text):
    assert triage(text).verdict != "pass"


def test_advice_for_windows_names_nothing_of_linux():
    assert "where OpenCL.dll" in triage("There is no OpenCL option on Windows 11 with my Arc B580.").render("text")
    (cause,) = triage("I am on Windows 11. // error: use of type 'double' requires cl_khr_fp64 support").causes
    assert "Intel's CPU Runtime" in cause.fix and "Debian" not in cause.fix


def test_an_image_s_name_shows_a_container():
    (cause,) = triage(f"{NO_PLATFORM} // I use nvidia/cuda:12.4.0-base, and there is no /etc/OpenCL folder.").causes
    assert "nvidia.icd" in cause.fix


def test_a_mali_of_the_tenth_generation_needs_a_newer_mesa():
    (cause,) = triage("I have a Mali-G610 with libmali. // {zero} // $ lsmod | grep pan // panthor 118784 2").causes
    assert "Mesa 24.1" in cause.fix


def test_the_release_that_cures_it_is_not_the_one_that_is_blamed():
    (cause,) = triage("{zero} // I have an RX 580 and ROCm 6.1. Going back to ROCm 5.7 fixes it.").causes
    assert "ROCm 6.1" in cause.message
