"""The rules of `diff`."""

from typing import Any

from clparse.model.findings import CHECK_UNCONFIRMED, Finding, Kind, Rule
from clparse.model.hardware.capabilities import CAPABILITIES
from clparse.model.properties import TOPICS

_ROLL_BACK_OR_WAIVE = "Compare the driver packages and OpenCL variables. Roll back, or waive it if you do not need it."

_RULES = [
    Rule(
        "device-removed",
        "error",
        "The new log shows that a device is gone.",
        "Nothing can run on it any more.",
        "Run `clparse check` on the new log for the likely cause. If it was only renamed, pair it with --pair.",
        symptom=True,
        stops_use=True,
        priority=60,
    ),
    Rule(
        "device-added",
        "note",
        "The new log has a device that the old one does not.",
        "Device numbers may have shifted.",
    ),
    Rule(
        "device-moved",
        "note",
        "A device is now on another platform.",
        "Applications that choose a platform by name may not find it.",
    ),
    Rule(
        "paired-by-traits",
        "note",
        "Two devices with different names were compared, as their hardware is alike or both are one runtime's CPU.",
        "If they are different GPUs, the differences are not the driver's doing.",
        "Pair devices by hand with --pair OLD=NEW.",
    ),
    Rule(
        "duplicate-removed",
        "note",
        "A device that was listed twice by one runtime is now listed once.",
        "A duplicate ICD file was removed; nothing is lost.",
    ),
    Rule(
        "duplicate-added",
        "note",
        "A device is now listed twice by one runtime.",
        "The driver is registered twice; there is no new device.",
        "Run `clparse check` on the new log.",
    ),
    Rule(
        "platform-removed",
        "error",
        "A platform is gone. It is a regression if it took a device with it, and otherwise a change.",
        "Its driver is no longer installed, or no longer loads.",
        "Look for its .icd file in /etc/OpenCL/vendors, and check that the library it names exists.",
        symptom=True,
        priority=70,
    ),
    Rule("platform-added", "note", "The new log has another platform.", "Platform numbers may have shifted."),
    *(
        Rule(
            f"{capability.topic}-lost",
            "error" if capability.topic in ("fp64", "fp16", "images") else "warning",
            f"The device lost {capability.title}. Its extensions, flags and limits are listed beneath.",
            TOPICS[capability.topic].matters,
            _ROLL_BACK_OR_WAIVE,
            priority={"fp64": 35, "images": 30}.get(capability.topic, 0),
        )
        for capability in CAPABILITIES
    ),
    Rule(
        "capability-gained",
        "note",
        "The device gained a whole capability, such as double precision.",
        "More can run on it.",
    ),
    Rule(
        "fp64-downgraded",
        "error",
        "cl_khr_fp64 is gone, and doubles remain through cl_amd_fp64.",
        "Programs that test for cl_khr_fp64 will see no doubles.",
        "Accept either extension, and enable it with `#pragma OPENCL EXTENSION cl_amd_fp64 : enable`.",
    ),
    Rule(
        "extension-removed",
        "warning",
        "An extension is no longer listed.",
        "Programs that ask for it will refuse the device or take a slower path.",
        _ROLL_BACK_OR_WAIVE,
        priority=10,
    ),
    Rule("extension-added", "note", "An extension is newly listed.", "Programs may start to use it."),
    Rule(
        "feature-removed",
        "warning",
        "A flag, an OpenCL C feature or a member of a list is gone, or a property went from true to false.",
        "Programs that rely on it may fail.",
        _ROLL_BACK_OR_WAIVE,
    ),
    Rule("feature-added", "note", "A flag, a feature or a member of a list is new.", "Programs may start to use it."),
    Rule(
        "limit-lowered",
        "warning",
        "A limit fell by more than the tolerance. The severity depends on the property.",
        "Work that reached the old limit no longer fits.",
        _ROLL_BACK_OR_WAIVE,
    ),
    Rule(
        "size-unconfirmed",
        "warning",
        "A CPU device's size fell, and a log does not show the driver's version. The verdict is inconclusive.",
        "The host may be smaller, or a new driver may offer less.",
        "Compare whole clinfo logs or snapshots.",
        inconclusive=True,
    ),
    Rule("limit-raised", "note", "A limit rose by more than the tolerance.", "Larger work fits."),
    Rule(
        "demand-raised",
        "warning",
        "The device now requires a stricter alignment, a queue property or another byte order.",
        "A call that was valid is now refused, or its data is misread.",
        _ROLL_BACK_OR_WAIVE,
    ),
    Rule(
        "demand-lowered",
        "note",
        "The device requires less of programs, such as a looser alignment.",
        "More calls are valid.",
    ),
    Rule(
        "version-lowered",
        "error",
        "The version of OpenCL, OpenCL C or an extension fell, or OpenCL C 2.0 is no longer accepted.",
        TOPICS["version"].matters,
        _ROLL_BACK_OR_WAIVE,
        priority=20,
    ),
    Rule(
        "version-raised",
        "note",
        "The version of OpenCL, OpenCL C or an extension rose.",
        "OpenCL 3.0 makes the 2.x features optional; any that went are reported on their own.",
    ),
    Rule(
        "value-changed",
        "note",
        "A name or a hint differs, a figure moved within the tolerance, or two drivers report one thing differently.",
        "It is neither better nor worse.",
    ),
    Rule(
        "loading-failed",
        "error",
        "Loading this machine's drivers now crashes or hangs.",
        "The loader loads every registered driver, so one that crashes or hangs stops applications on every device.",
        "Run `clparse doctor`: it loads each driver alone.",
        symptom=True,
        always_gated=True,
        priority=80,
    ),
    Rule(
        "kernel-build-failed",
        "error",
        "A test kernel that built before does not build now.",
        "The device is listed, but no program can be compiled for it.",
        "Run `clparse check` on the new log: it reads the build log.",
        symptom=True,
        stops_use=True,
        priority=50,
    ),
    Rule("kernel-build-fixed", "note", "A test kernel that did not build now does.", "The compiler works again."),
    Rule(
        "validation-regressed",
        "error",
        "The live check of an advertised feature passed, and now fails, crashes, hangs or is unsupported. "
        "It is a warning if only edge cases fail, or the specification does not require the behaviour.",
        "Kernels that use the feature may give wrong results, crash or not build.",
        "For most checks, `clparse live --only NAME --reproducers FOLDER` writes a C program for the driver's vendor.",
    ),
    Rule(
        "kernel-results-changed",
        "error",
        "A run of one of your own kernels gives other results, beyond its tolerance.",
        "The source, options and inputs are the same, so the driver computes something else.",
        "Rule out a race, give the run a `group`, and raise its `tolerance` if rounding matters. Otherwise report it.",
    ),
    Rule(
        "kernel-resources-worse",
        "note",
        "One of your own kernels takes smaller work-groups than before, or more local or private memory.",
        "It still fits the device. It may run slower, and a launch in large work-groups may be refused.",
        "Check the work-group sizes that your program asks for, and measure it.",
    ),
    Rule(
        "kernel-unconfirmed",
        "warning",
        "Your own kernel was not run, or it fails and the driver may not be to blame. The verdict is inconclusive.",
        "A driver can be judged only by the same code, run on both sides, with results that repeat.",
        "Name the same kernels as the baseline did, or take a new baseline with them on the old driver.",
        inconclusive=True,
    ),
    Rule(
        "kernel-still-failing",
        "note",
        "One of your own kernels fails, as it did in the baseline.",
        "It is not a regression, but this kernel tests neither driver.",
        notable=True,
    ),
    CHECK_UNCONFIRMED,
    Rule(
        "cl-std-lost",
        "note",
        "The compiler refuses a `-cl-std` value that it accepted before, though the device never promised it.",
        "A program that builds with this option now fails to.",
        "Name your kernels with `--kernel` and `--build-options`, and `diff` fails if they stop building.",
        notable=True,
    ),
    Rule(
        "image-formats-lost",
        "warning",
        "The device no longer has some image formats, for some kinds of image or access.",
        "A program that makes such an image gets an error.",
        _ROLL_BACK_OR_WAIVE,
    ),
    Rule(
        "setup-changed",
        "note",
        "A live report has another loader, variable, registered driver or GPU kernel module than the old one.",
        "It may be why something else changed.",
    ),
    Rule("validation-fixed", "note", "A live check that failed now passes.", "The driver got better."),
    Rule(
        "benchmark-slower",
        "warning",
        "A measured rate fell by more than the benchmark tolerance.",
        TOPICS["throughput"].matters,
        "Measure again on an idle machine before you blame the driver.",
    ),
    Rule(
        "benchmark-faster",
        "note",
        "A measured rate rose by more than the benchmark tolerance.",
        "The same work takes less time.",
    ),
    Rule(
        "value-unknown",
        "note",
        "The old log has a value; in the new one its query failed or its text is ambiguous.",
        "It cannot be compared.",
    ),
    Rule(
        "log-incomplete",
        "warning",
        "The new log is cut or filtered, and lacks something that the old one states. The verdict is inconclusive.",
        "What is not shown may or may not have been lost.",
        "Save the whole output: `clinfo > new.txt 2>&1`.",
        inconclusive=True,
    ),
    Rule(
        "run-aborted",
        "error",
        "The new run crashed, was interrupted or stopped with an error. The verdict is inconclusive.",
        "A driver that stops clinfo may stop an application too, even if every value is as it was.",
        "Run `clparse diff OLD --live`, which asks each driver in a process of its own, and look at `dmesg`.",
        inconclusive=True,
        always_gated=True,
    ),
    Rule(
        "device-unconfirmed",
        "warning",
        "An old device was not found, and the logs do not show that it is gone. The verdict is inconclusive.",
        "It may be in a part that was cut, or be one of the unnamed devices.",
        "Use whole logs, or pair it with --pair OLD=NEW.",
        inconclusive=True,
        stops_use=True,
    ),
    Rule(
        "nothing-compared",
        "warning",
        "The logs have no device, or no property, in common. The verdict is inconclusive.",
        "Nothing was compared, so a regression cannot be ruled out.",
        "Run `clparse check` on each log.",
        inconclusive=True,
    ),
    Rule(
        "node-lost",
        "error",
        "A node of the new fleet was named, and gave no log. The verdict is inconclusive.",
        "It may be switched off, or the upgrade may have broken it.",
        "Run clinfo on that node by itself. If the node is known to be down, add a waiver whose `item` is its name.",
        priority=90,
    ),
    Rule(
        "node-absent",
        "error",
        "A node of the old fleet is not named in the new one. The verdict is inconclusive.",
        "clinfo was not run on it, or its error went to stderr and was not saved.",
        "Save the run with `2>&1`. If the node is retired, add a waiver whose `item` is its name.",
    ),
    Rule("node-added", "note", "A node has a log only on the new side.", "There is no old log to compare it with."),
    Rule(
        "requirement-broken",
        "error",
        "A device met an application's profile or a requirement, and no longer does.",
        "The application will not use this device.",
        _ROLL_BACK_OR_WAIVE,
        always_gated=True,
        priority=40,
    ),
]
RULES = {rule.id: rule for rule in _RULES}


def finding(rule_id: str, kind: Kind, message: str, **fields: Any) -> Finding:
    """Make a finding of one of `diff`'s rules, with the rule's severity and reason."""
    rule = RULES[rule_id]
    is_bad = kind in ("regression", "unknown")
    defaults: dict[str, Any] = {
        "severity": rule.severity if is_bad else "note",
        "why": rule.why if is_bad or rule.notable else None,
    }
    return Finding(rule=rule_id, kind=kind, message=message, **(defaults | fields))
