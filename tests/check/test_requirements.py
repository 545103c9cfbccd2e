"""The language of --require."""

import pytest
from support import H100, column, gpu, machine, report, text_of

import clparse

VERDICTS = {True: "pass", False: "fail", None: "inconclusive"}
# On the H100's log.
ATOMS = {True: "fp64", False: "fp16", None: "CUDA_CORES>1"}


def result(requirement, subject=None):
    return clparse.diagnose(subject or report(text_of(H100)), require=[requirement])


@pytest.mark.parametrize("first", ATOMS)
@pytest.mark.parametrize("second", ATOMS)
def test_three_valued_logic(first, second):
    order = [False, None, True]
    a, b = ATOMS[first], ATOMS[second]
    assert result(f"{a} and {b}").verdict == VERDICTS[min(first, second, key=order.index)]
    assert result(f"{a} or {b}").verdict == VERDICTS[max(first, second, key=order.index)]
    assert result(f"not {a}").verdict == VERDICTS[None if first is None else not first]


@pytest.mark.parametrize(
    ("requirement", "holds"),
    [
        ("images", True),
        ("cl_khr_device_uuid", True),
        ("cl_khr_subgroups", False),
        ("__opencl_c_fp64", True),
        ("CL_DEVICE_GLOBAL_MEM_SIZE>=64GiB", True),
        ("CL_DEVICE_GLOBAL_MEM_SIZE >= 79.5 GB", False),
        ("CL_DEVICE_MAX_WORK_ITEM_SIZES[2]>=128", False),
        ("CL_DEVICE_SINGLE_FP_CONFIG.CL_FP_DENORM", True),
        ("CL_DEVICE_VERSION>=3.0", True),
        ("CL_DEVICE_NUMERIC_VERSION>=3.1", False),
        ("CL_DRIVER_VERSION>=580.200", False),
        ("CL_DRIVER_VERSION>=99", True),
        ("CL_DEVICE_MAX_PIPE_ARGS", False),
        ("CL_DEVICE_IMAGE_SUPPORT != no", True),
        ("CL_PLATFORM_NAME~cuda", True),
        ("vendor==AMD", False),
        ("vendor!=NVIDIA Corporation", False),
        ("CL_DEVICE_WAVEFRONT_WIDTH_AMD==64", None),
        ("compute-capability>=8.6", True),
        ("vendor!=Intel and fp16", False),
        ("vendor != Intel AND fp16", False),
        ("fp64 or fp16 and pipes", True),
        ("(fp64 or fp16) and pipes", False),
        ("not fp64 or images", True),
        ("not (fp64 or images)", False),
        ("not not fp64", True),
        ("(vendor==AMD or vendor==NVIDIA)and(type=GPU)", True),
        ("CL_DEVICE_NAME=NVIDIA H100 80GB HBM3 and not fp16", True),
    ],
)
def test_requirement(requirement, holds):
    assert result(requirement).verdict == VERDICTS[holds]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("Intel(R) Arc(TM) A770", "Intel(R) Arc(TM) A770"),
        ("llvmpipe (LLVM 15, 256 bits)", "256 bits)"),
        ("llvmpipe (LLVM 15, 256 bits)", "(LLVM"),
        ("Research and Development", "Research and Development"),
        ("black and white", "'black and white'"),
        ("this or that", '"this or that"'),
        ("Android Oreo notebook", "android oreo notebook"),
    ],
)
def test_a_value_may_hold_spaces_parentheses_and_the_keywords(name, value):
    assert result(f"CL_DEVICE_NAME~{value}", machine(("P", [gpu(name)]))).verdict == "pass"


def test_a_value_in_parentheses_may_hold_its_own():
    assert result("(CL_DEVICE_NAME~Intel(R) Arc) and type=gpu", machine(("P", [gpu("Intel(R) Arc")]))).verdict == "pass"


@pytest.mark.parametrize(
    ("requirement", "complaint"),
    [
        ("fp46", "nearest is 'fp(64|16)'"),
        ("vendor!=Intel and fp46", "nearest is 'fp(64|16)'"),
        ("CL_DEVICE_GLOBAL_MEM_SIZ>=1", "nearest is 'CL_DEVICE_GLOBAL_MEM_SIZE'"),
        ("CL_DEVICE_GLOBAL_MEM_SIZE>=lots", "not a size"),
        ("CL_DEVICE_NAME>=3", "cannot be compared"),
        ("CL_DEVICE_LOCAL_MEM_TYPE==LOCAL", "nearest is 'CL_LOCAL'"),
        ("", "write a name"),
        ("fp64 and", "ends too soon"),
        ("vendor!=Intel and", "ends too soon"),
        ("(fp64", "ends too soon"),
        ("fp64 fp16", "need `and` between them"),
        ("vendor!=Intel && fp16", "another requirement"),
        ("vendor!=Intel, fp16", "another requirement"),
        ("vendor!=Intel and Images", "another requirement"),
        ("vendor!=Intel, type=CPU", "another requirement"),
        ("vendor!=Intel and Type=CPU", "another requirement"),
        ("CL_DEVICE_EXTENSIONS!~cl_khr_fp16, cl_khr_fp64", "another requirement"),
        ("vendor!=NVIDIA,AMD", "several vendors"),
        ("vendor!=NVIDIA)", "not open"),
        ("not " * 5000 + "fp64", "nested too deeply"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_requirement_is_refused(requirement, complaint):
    with pytest.raises(clparse.ClparseError, match=complaint):
        result(requirement)


@pytest.mark.parametrize(
    ("requirement", "words"),
    [
        ("compute-capability<7", "compute capability 9.0 is at least 7"),
        ("CL_DEVICE_GLOBAL_MEM_SIZE>=128GiB", "global memory 79.18 GiB is less than 128 GiB"),
        ("CL_DEVICE_GLOBAL_MEM_SIZE>85017493505", "global memory 85017493504 bytes is at most 85017493505 bytes"),
        ("fp16 or vendor=AMD", "lacks half precision; vendor is NVIDIA, not AMD"),
        ("images and not fp64", "has double precision"),
        ("CL_DEVICE_NAME~radeon", "device name 'NVIDIA H100 80GB HBM3' does not contain 'radeon'"),
    ],
)
def test_a_message_says_what_is_so(requirement, words):
    (found,) = result(requirement).findings
    assert (found.message, found.item) == (f"does not meet the requirement: {words}", requirement)


def test_an_unknown_gives_its_reason():
    (found,) = result("fp64", report(column({"Device Name": "A", "Device Extensions": "cl_khr_icd cl_khr_f"}))).findings
    assert found.message.endswith("double precision is unknown (the end of the line is missing)")
