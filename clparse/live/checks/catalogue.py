"""The table of validation checks. A snapshot lists them in this order."""

from typing import Literal, NamedTuple

from clparse.live.checks.features import (
    Condition,
    advertised_standards,
    all_of,
    always,
    flag,
    has_byte_stores,
    has_c11_atomics,
    has_compiler,
    has_int32_atomics,
    has_int64,
    has_linker,
    has_local_memory,
    has_non_uniform_groups,
    has_printf,
    language_feature,
    lists,
    since,
    spirv_versions,
)
from clparse.model.defects import Grade
from clparse.model.facts import DeviceFacts
from clparse.model.hardware.capabilities import doubles, has_fp16, has_fp64, has_images, has_sub_groups, has_svm


class Precision(NamedTuple):
    """A floating-point type: its prefix in ids, its name in OpenCL C, its size, and the property with its flags."""

    name: str
    real: str
    bits: int
    config: str


FP16 = Precision("fp16", "half", 16, "CL_DEVICE_HALF_FP_CONFIG")
FP32 = Precision("fp32", "float", 32, "CL_DEVICE_SINGLE_FP_CONFIG")
FP64 = Precision("fp64", "double", 64, "CL_DEVICE_DOUBLE_FP_CONFIG")


class Check(NamedTuple):
    """One validation check."""

    # `module.function` in this package, or SWEEP. It takes a harness, and the `precision` if there is one.
    function: str
    tests: str
    specification: str  # the section that demands it
    cts: str  # the group of the Khronos conformance test suite that tests it, if one is known to
    advertised: Condition = always
    # Where it is not advertised, "try" still calls a wrong answer `fail`. "optional" calls it `unsupported`, since
    # flushing denormals, say, is what such a device is meant to do.
    if_hidden: Literal["skip", "try", "optional"] = "skip"
    precision: Precision | None = None
    # Its file in `kernels/`, if it takes no build options and so can be built in one program with others.
    kernel: str = ""
    # Where it is not advertised and the kernel of this other check does not build, neither will its own.
    builds_on: str = ""
    grade: Grade = "ordinary"  # of a wrong result, unless the function yields a `Part`
    thorough: bool = False
    has_reproducer: bool = True  # False where its data is too large for a C source
    timed: bool = False  # it needs the device to itself

    def is_advertised(self, device: DeviceFacts) -> bool:
        """Return True if the device promises what this check tests."""
        return bool(has_compiler(device) and self.advertised(device))


SWEEP = "sweep"


def _language(section: str) -> str:
    return f'OpenCL C, "{section}"'


def _api(section: str) -> str:
    return f'OpenCL API, "{section}"'


_ULP_SECTION = "Relative Error as ULPs"
_ULPS = _language(_ULP_SECTION)
_QUEUES = "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES"
_IMAGE_FUNCTIONS = _language("Image Read and Write Functions")
_VECTOR_DATA = _language("Vector Data Load and Store Functions")
_WORK_ITEMS = _language("Work-Item Functions")


# fmt: off
def _floating_point(precision: Precision, supported: Condition) -> dict[str, Check]:
    name, real = precision.name, precision.real
    rows = {
        "arithmetic": Check("floats.arithmetic", f"+, -, * and / of {real}", _ULPS, "math_brute_force",
                            supported, "try", kernel="arithmetic"),
        "math": Check("floats.math", f"eight common math functions of {real}", _ULPS, "math_brute_force",
                      supported, "try", kernel="math"),
        "denormals": Check("floats.denormals", f"products with denormal {real} values",
                           _language("INF, NaN and Denormalized Numbers"), "math_brute_force",
                           all_of(supported, flag(precision.config, "CL_FP_DENORM")), "optional", kernel="denormals"),
        # CL_FP_FMA says only that it is done in hardware.
        "fma": Check("floats.fused_multiply_add", f"that fma of {real} rounds only once", _language("Math Functions"),
                     "math_brute_force", supported, "try", kernel="fma"),
        "inf-nan": Check("floats.special_values", f"arithmetic with infinities and NaNs of {real}",
                         _language("INF, NaN and Denormalized Numbers"), "math_brute_force",
                         all_of(supported, flag(precision.config, "CL_FP_INF_NAN")), "optional",
                         kernel="special_values", grade="edge"),
    }
    return {
        f"{name}-{suffix}": check._replace(precision=precision, builds_on=f"{name}-arithmetic")
        for suffix, check in rows.items()
    }


def _workload(name: str, tests: str) -> Check:
    return Check(f"workloads.{name}", f"{tests}, in double", _ULPS, "", has_fp64, "try", FP64, name, "fp64-arithmetic")


def _sweep(precision: Precision | None, supported: Condition = always) -> dict[str, Check]:
    conversions = _language("Explicit Conversions")
    if precision is None:
        rows = {
            "builtins-integer": ("the integer built-ins", _language("Integer Functions"), "integer_ops"),
            "builtins-conversion": ("conversions between integer types", conversions, "conversions"),
        }
    else:
        name, real = f"{precision.name}-builtins", precision.real
        rows = {
            f"{name}-common": (f"the common, geometric and relational built-ins of {real}",
                               _language("Built-in Functions"), "commonfns, geometrics and relationals"),
            f"{name}-conversion": (f"conversions to and from {real}", conversions, "conversions"),
            f"{name}-math": (f"the math built-ins of {real}", f'{_language("Math Functions")} and "{_ULP_SECTION}"',
                             "math_brute_force"),
        }
    return {name: Check(SWEEP, *texts, all_of(advertised_standards, supported)) for name, texts in rows.items()}


_DEFAULT = {
    "compiler": Check("programs.compiler", "that a small kernel builds and runs", _api("Building Program Executables"),
                      "compiler", kernel="compiler"),
    "cl-std": Check("programs.language_standards", "each version of OpenCL C that the device lists",
                    _api("Options Controlling the OpenCL C Version"), "compiler", advertised_standards),
    "int32": Check("integers.int32", "32-bit integer arithmetic", _language("Operators"), "integer_ops"),
    "int64": Check("integers.int64", "64-bit integer arithmetic", _language("Operators"), "integer_ops", has_int64),
    "vectors": Check("integers.vectors", "swizzles, select and conversions of vectors", _language("Vector Components"),
                     "basic, select and conversions", kernel="vectors"),
    "vload-vstore": Check("language.vload_vstore", "vload and vstore at unaligned addresses", _VECTOR_DATA, "basic",
                          kernel="vload_vstore"),
    "struct-arguments": Check("language.struct_arguments", "that a struct which is passed by value is copied",
                              'C99, "Function calls"', "", kernel="struct_arguments"),
    "byte-stores": Check("integers.byte_stores", "that storing a byte leaves its neighbours alone",
                         "cl_khr_byte_addressable_store, which is core from OpenCL 1.1", "", has_byte_stores,
                         kernel="byte_stores"),
    **_floating_point(FP32, always),
    **_floating_point(FP64, has_fp64),
    "fp64-black-scholes": _workload("black_scholes", "option prices"),
    "fp64-matrix-product": _workload("matrix_product", "a matrix product"),
    "fp64-mandelbrot": _workload("mandelbrot", "a deep zoom into the Mandelbrot set"),
    "fp64-monte-carlo": _workload("monte_carlo", "a Monte Carlo integral"),
    **_floating_point(FP16, has_fp16),
    "atomics-32": Check("groups.atomics32", "32-bit atomics in global and local memory", _language("Atomic Functions"),
                        "atomics", has_int32_atomics, kernel="atomics32"),
    "atomics-64": Check("groups.atomics64", "64-bit atomics", "cl_khr_int64_base_atomics", "atomics",
                        lists("cl_khr_int64_base_atomics"), kernel="atomics64"),
    # These three ask what their kernel may use, which other kernels in its program could change.
    "local-memory": Check("groups.local_memory", "all the local memory that is advertised",
                          _api("Querying Devices"), "api", has_local_memory),
    "barriers": Check("groups.barriers", "a reduction with barriers, in the largest work-group",
                      _language("Synchronization Functions"), "basic", has_local_memory),
    "work-group-size": Check("groups.work_group_size", "a launch with the largest work-group that is advertised",
                             _api("Executing Kernels"), "api"),
    "global-offset": Check("groups.global_offset", "get_global_offset and get_global_id in a launch with offsets",
                           _WORK_ITEMS, "basic", since(1, 1), kernel="global_offset"),
    "sub-groups": Check("groups.sub_groups", "the ids, sizes and sums of sub-groups", _language("Sub-Group Functions"),
                        "subgroups", has_sub_groups),
    "constant-memory": Check("memory.constant_memory", "a constant buffer of up to 64 KiB", _api("Querying Devices"),
                             "api", kernel="constant_memory"),
    "image-read": Check("images.image_read", "reading an 8-bit RGBA image", _IMAGE_FUNCTIONS, "images", has_images,
                        kernel="image_read"),
    "image-write": Check("images.image_write", "writing an 8-bit RGBA image", _IMAGE_FUNCTIONS, "images", has_images,
                         kernel="image_write"),
    "svm-coarse": Check("memory.svm_coarse", "coarse-grained shared virtual memory", _api("Shared Virtual Memory"),
                        "SVM", has_svm, kernel="svm"),
    "large-allocation": Check("memory.large_allocation", "the largest buffer, up to --max-allocation",
                              _api("Querying Devices"), "allocations", has_reproducer=False),
    "profiling": Check("timer.profiling", "the device's timer, against the host's clock",
                       _api("Profiling Operations on Memory Objects and Kernels"), "profiling",
                       flag(_QUEUES, "CL_QUEUE_PROFILING_ENABLE"), timed=True),
}

_THOROUGH = {
    "private-initialiser": Check("language.private_initialiser", "a private array that is only partly initialised",
                                 'C99, "Initialization"', ""),
    "math-through-pointers": Check("language.math_through_pointers", "math built-ins that return through a pointer",
                                   _language("Math Functions"), "math_brute_force"),
    "unused-dimensions": Check("groups.unused_dimensions", "work-item functions beyond the dimensions of the launch",
                               _WORK_ITEMS, "basic"),
    "async-copy": Check("groups.async_copy", "asynchronous copies to and from local memory",
                        _language("Async Copies From Global to Local Memory, Local to Global Memory, and Prefetch"),
                        "basic", has_local_memory),
    "sampler-argument": Check("images.sampler_argument", "a sampler as a kernel's argument", _api("Sampler Objects"),
                              "basic", has_images),
    "image-write-3d": Check("images.image_write_3d", "writing a 3D image", "cl_khr_3d_image_writes", "images",
                            all_of(has_images, lists("cl_khr_3d_image_writes"))),
    "svm-fine": Check("memory.svm_fine", "fine-grained shared virtual memory", _api("Shared Virtual Memory"), "SVM",
                      flag("CL_DEVICE_SVM_CAPABILITIES", "CL_DEVICE_SVM_FINE_GRAIN_BUFFER")),
    "pipes": Check("memory.pipes", "a pipe between two kernels", _language("Pipe Functions"), "pipes",
                   language_feature("__opencl_c_pipes")),
    "generic-address-space": Check("language.generic_address_space", "pointers that may point to any memory",
                                   _language("Address Space Qualifiers"), "generic_address_space",
                                   language_feature("__opencl_c_generic_address_space")),
    "program-scope-variables": Check("language.program_scope_variables", "a global variable, over two launches",
                                     _language("Address Space Qualifiers"), "basic",
                                     language_feature("__opencl_c_program_scope_global_variables")),
    "printf": Check("language.printf", "printf of numbers, a string and a vector", _language("printf"), "printf",
                    has_printf),
    "linker": Check("programs.linker", "compiling two sources separately, and linking them",
                    _api("Separate Compilation and Linking of Programs"), "compiler", has_linker),
    "program-binary": Check("programs.binary", "loading a program's own binary", _api("Creating Program Objects"),
                            "api"),
    "blank-source": Check("programs.blank_source", "building a source that has no code",
                          "C99 wants at least one declaration in a source, so a compiler may refuse", "",
                          grade="not-demanded"),
    "spir-v": Check("programs.spirv", "a kernel from SPIR-V", _api("Creating Program Objects"), "spirv_new",
                    all_of(since(2, 1), spirv_versions)),
    "relaxed-math": Check("relaxed_math.built", "math functions that are built with -cl-fast-relaxed-math",
                          _api("Optimization Options"), "math_brute_force"),
    "relaxed-math-linked": Check("relaxed_math.linked", "-cl-fast-relaxed-math in a separate compile and link",
                                 _api("Program Linking Options"), "", has_linker),
    "image-float": Check("images.image_float", "reading and writing images of float, with four channels and with one",
                         _IMAGE_FUNCTIONS, "images", has_images),
    "image-half": Check("images.image_half", "reading and writing images of half, with four channels and with one",
                        _IMAGE_FUNCTIONS, "images", has_images),
    "vstore-half": Check("language.vstore_half", "storing floats as halves, in each rounding mode", _VECTOR_DATA,
                         "half"),
    "buffer-map": Check("buffers.mapping", "mapping buffers, with each way of allocating them",
                        _api("Mapping Buffer Objects"), "buffers"),
    "buffer-copy": Check("buffers.copying", "copying ranges and rectangles, and sub-buffers",
                         _api("Reading, Writing and Copying Buffer Objects"), "buffers and basic", since(1, 1)),
    "buffer-fill": Check("buffers.filling", "filling part of a buffer, with patterns of each size",
                         _api("Filling Buffer Objects"), "buffers", since(1, 2)),
    "events": Check("queues.events", "user events, and waiting for events across two queues", _api("Event Objects"),
                    "events", since(1, 1)),
    "out-of-order-queue": Check("queues.out_of_order", "wait lists and a barrier in an out-of-order queue",
                                _api("Out-of-order Execution of Kernels and Memory Object Commands"), "events",
                                all_of(since(1, 2), flag(_QUEUES, "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE"))),
    "c11-atomics": Check("groups.c11_atomics", "the atomics of OpenCL C 2.0, in the scopes and orders that are listed",
                         _language("Atomic Functions"), "c11_atomics", has_c11_atomics),
    "work-group-collectives": Check("groups.collectives", "reductions, scans and votes over a work-group",
                                    _language("Work-group Collective Functions"), "workgroups",
                                    language_feature("__opencl_c_work_group_collective_functions")),
    "non-uniform-groups": Check("groups.non_uniform_groups", "a launch whose last work-group is smaller",
                                _api("Executing Kernels"), "non_uniform_work_group", has_non_uniform_groups),
    **_sweep(None),
    **_sweep(FP32),
    **_sweep(FP64, lambda device: doubles(device) == "khr"),
    **_sweep(FP16, has_fp16),
}
# fmt: on

CHECKS = _DEFAULT | {name: check._replace(thorough=True) for name, check in _THOROUGH.items()}
