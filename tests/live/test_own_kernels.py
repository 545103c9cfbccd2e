"""The user's own kernels, as the gate of a driver upgrade."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import CONDA_RUNTIMES, FIXTURES, live, run, statuses, write

import clparse
from clparse.diff.own_kernels import how_outputs_differ
from clparse.live.user_kernels import KernelFile, by_check
from clparse.live.user_kernels.arguments import parse_argument
from clparse.live.user_kernels.buffers import filled, summary
from clparse.live.user_kernels.build_log import compiler_errors
from clparse.live.user_kernels.sources import compilation_of

OWN = ("--only", "kernel:")
POLICY = """
[[kernels]]
file = "my kernels/saxpy.cl"

[[kernels.runs]]
kernel = "saxpy"
size = [1024]
args = ["float[1024]", "float[1024]", "float 3"]

[[kernels]]
file = "my kernels/tiled.cl"
options = "-DTILE=512"
"""


@pytest.fixture(autouse=True)
def kernels(in_an_empty_folder):
    return shutil.copytree(Path(__file__).with_name("kernels"), Path("my kernels"))


@pytest.fixture(scope="module")
def snapshots():
    return {}


@pytest.fixture
def baseline(pocl, snapshots):
    write("clparse.toml", POLICY)
    if not snapshots:
        snapshots["old"] = run("live", *OWN, env=pocl).stdout
    return write("old.json", snapshots["old"])


def gate(variables, *arguments):
    done = run("diff", "old.json", "--live", *OWN, "--format", "json", *arguments, env=variables)
    found = [each for each in json.loads(done.stdout)["findings"] if (each["item"] or "").startswith("kernel:")]
    return (
        done.returncode,
        [(each["item"], each["rule"]) for each in found],
        " ".join(each["message"] for each in found),
    )


def edit(path, old, new):
    write(path, Path(path).read_text().replace(old, new))


def test_naming_a_kernel_says_that_the_policys_are_left_out(baseline, pocl):
    done = run("live", *OWN, "--kernel", "my kernels/saxpy.cl", env=pocl)
    assert "--kernel replaces the policy's [[kernels]]" in done.stderr


def test_an_unchanged_driver_passes_whatever_the_line_endings(baseline, pocl, kernels):
    for file in kernels.iterdir():
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert gate(pocl) == (0, [], "")
    assert (
        len(
            json.dumps(json.loads(Path(baseline).read_text())["reports"][0]["platforms"][0]["devices"][0]["validation"])
        )
        < 4000
    )


@pytest.mark.parametrize(
    ("variables", "found"),
    [
        ({"POCL_EXTRA_BUILD_FLAGS": "-DSCALE=1.000001f"}, []),
        ({"POCL_EXTRA_BUILD_FLAGS": "-DSCALE=1.01f"}, [("kernel:saxpy.cl", "kernel-results-changed")]),
        ({"POCL_EXTRA_BUILD_FLAGS": "-DSCALE=@"}, [("kernel:saxpy.cl", "validation-regressed")]),
        ({"POCL_MAX_WORK_GROUP_SIZE": "256"}, [("kernel:tiled.cl", "validation-regressed")]),
    ],
)
def test_what_the_driver_breaks_is_named(baseline, pocl, variables, found):
    assert gate(pocl | variables, "--gate", "needs")[:2] == (int(bool(found)), found)


def test_a_crash_is_put_to_its_run_and_the_other_files_still_run(baseline, faulty):
    status, found, told = gate(faulty("crash"))
    assert (status, found) == (1, [("kernel:saxpy.cl", "validation-regressed")])
    assert "pass -> crash (saxpy(float[1024], float[1024], float 3) over 1024: " in told


def test_a_kernel_that_needs_more_is_named_unless_every_kernel_does(baseline, faulty):
    status, found, told = gate(faulty("greedy-saxpy"))
    assert (status, found) == (0, [("kernel:saxpy.cl", "kernel-resources-worse")] * 2)
    assert "work-group fell from 4096 to 2048" in told and "private memory rose" in told
    assert gate(faulty("counts-more"))[:2] == (0, [])


@pytest.mark.parametrize(
    ("file", "old", "new", "status", "words"),
    [
        ("my kernels/scale.h", "1.0f", "2.0f", 3, "its source changed"),
        ("my kernels/saxpy.cl", "size_t", "sise_t", 3, "its source changed"),
        ("my kernels/saxpy.cl", "size_t", "/* now */ size_t", 0, "its source changed"),
        ("clparse.toml", "TILE=512", "TILE=8192", 3, "its options ('-DTILE=512' -> '-DTILE=8192') changed"),
        ("clparse.toml", "float 3", "float 4", 3, "does not have this run"),
        ("clparse.toml", ', "float 3"', "", 3, "the kernel takes 3 arguments"),
    ],
)
def test_the_users_own_edit_is_not_blamed_on_the_driver(baseline, pocl, file, old, new, status, words):
    edit(file, old, new)
    got, _, told = gate(pocl)
    assert (got, words in told) == (status, True)


def test_a_run_that_only_the_baseline_has_is_no_pass(baseline, pocl):
    stored = clparse.load(baseline)
    new = write("new.json", run("live", *OWN, "--kernel", "my kernels", "--build-options=-DTILE=512", env=pocl).stdout)
    assert "was not made" in str(clparse.compare(stored, new).findings) and not clparse.compare(stored, new)
    assert run("live", "--no-validate", "--no-config", "-o", baseline, env=pocl).returncode == 1
    assert clparse.load(baseline) == stored


def test_a_users_name_among_the_options_changes_no_verdict(pocl):
    options = ("--no-validate", "--kernel", "my kernels/saxpy.cl", "--build-options=-DOP=max")
    old = write("old.json", run("live", *options, env=pocl | {"LOGNAME": "max"}).stdout)
    assert "-DOP=$USER" in Path(old).read_text()
    assert json.loads(run("diff", old, "--live", *options, "-f", "json", env=pocl).stdout)["findings"] == []


def test_kernels_that_were_not_run_are_no_pass(baseline, pocl):
    Path("new.json").write_text(run("live", "--only", "compiler", "--no-config", env=pocl).stdout)
    assert run("diff", baseline, "new.json", "--no-config").returncode == 3
    assert run("diff", baseline, "--live", "--no-config", env=pocl).returncode == 3
    assert run("diff", baseline, FIXTURES / "pocl-3.1/clinfo.txt", "--gate", "needs").returncode == 3
    # The policy names them, and neither snapshot has them.
    assert [run("diff", "new.json", "new.json", *flags).returncode for flags in ([], ["--no-config"])] == [3, 0]
    assert run("diff", baseline, "new.json", "--kernel", "my kernels").returncode == 2


def test_a_broken_kernel_passes_only_if_it_was_broken_in_the_baseline_and_is_always_shown(pocl):
    own = ("--no-validate", "--kernel", write("broken.cl", "nonsense"), "--kernel", "my kernels/saxpy.cl")
    write("without.json", run("live", "--no-validate", env=pocl).stdout)
    with_it = write("with.json", run("live", *own, env=pocl).stdout)
    assert run("live", *own, env=pocl).stdout == Path(with_it).read_text()
    for old, status in (("without.json", 3), (with_it, 0)):
        done = run("diff", old, "--live", *own, "--gate", "needs", env=pocl)
        assert (
            done.returncode == status
            and "broken.cl:1" in done.stdout
            and "your kernels: 1 of 2 build and run" in done.stdout
        )
    result = clparse.compare("without.json", with_it, gate="needs")
    assert [found.item for found in result.findings if found.inconclusive] == ["kernel:broken.cl"]


def test_another_order_of_atomics_is_not_blamed_on_the_driver(pocl):
    source = """kernel void k(global int *next, global int *out) {
        out[atomic_inc(next)] = ORDER; }"""
    write("k.cl", source)
    runs = 'kernel="k"\nsize=[8]\ngroup=[8]\nargs=["int[1] 0", "int[8]"]'
    write("clparse.toml", f'[[kernels]]\nfile="k.cl"\n[[kernels.runs]]\n{runs}')

    def storing(value):
        return pocl | {"POCL_EXTRA_BUILD_FLAGS": f"-DORDER={value}"}

    run("live", *OWN, "-o", "old.json", env=storing("get_global_id(0)"))
    assert gate(storing("7-get_global_id(0)"))[:2] == (3, [("kernel:k.cl", "kernel-unconfirmed")])
    assert gate(storing("8-get_global_id(0)"))[:2] == (1, [("kernel:k.cl", "kernel-results-changed")])


def test_a_run_with_too_much_local_memory_is_not_launched(pocl):
    write("k.cl", "kernel void k(global int *x, local int *room) { room[0] = 1; x[0] = room[0]; }")
    runs = 'kernel="k"\nsize=[1]\nargs=["int[1]", "local int[50000000]"]'
    write("clparse.toml", f'[[kernels]]\nfile="k.cl"\n[[kernels.runs]]\n{runs}')
    (outcome,) = live(pocl, *OWN)[1].devices[0].validation.values()
    assert (outcome.status, "of local memory, and the device has" in outcome.detail) == ("fail", True)


@pytest.mark.parametrize("driver", ["pocl", "rusticl", "clover"])
def test_errors_are_annotated_at_the_users_file_and_line(driver, request):
    Path("include").mkdir()
    write("include/part.h", "\n\nint f(void) { return first; }\n")
    write(
        "my kernels/main.cl",
        '#include "scale.h"\n#include "part.h"\nkernel void k(global int *x) {\n  *x = second;\n}\n',
    )
    arguments = ("--kernel", "my kernels/main.cl", "--build-options=-I include", "--format", "github")
    done = run("check", "--live", *OWN, *arguments, env=request.getfixturevalue(driver))
    places = [line.partition(",title")[0] for line in done.stdout.splitlines() if line.startswith("::error")]
    assert (done.returncode, places) == (
        1,
        ["::error file=include/part.h,line=3", "::error file=my kernels/main.cl,line=4"],
    )


def test_every_kind_of_argument_reaches_the_kernel(pocl, monkeypatch):
    source = """kernel void k(global int3 *out, global const uchar *in, local int *room, int3 add, long big) {
        room[get_local_id(0)] = in[get_global_id(0)];
        out[get_global_id(0)] = add * room[get_local_id(0)] + (int)(big >> 40) + (int)get_local_size(0); }"""
    write("k.cl", source)
    args = ["int3[8] 0", "uchar[8] 2", "local int[4]", "int3 1 2 3", "long 0x10000000000"]
    write(
        "p.toml",
        f'[[kernels]]\nfile="k.cl"\n[[kernels.runs]]\nkernel="k"\nsize=[8]\ngroup=[4]\nargs={json.dumps(args)}',
    )
    _, report = live(pocl, *OWN, "--config", "p.toml")
    ((output, _),) = report.devices[0].validation["kernel:k.cl"].program.runs.values()
    want = np.tile(np.array([7, 9, 11, -1], np.int32), 8)
    assert output == summary(1, parse_argument(args[0]), want, want, None)


SHIFT = """kernel void k(read_only image2d_t in, write_only image2d_t out, sampler_t sampler) {
    int x = get_global_id(0), y = get_global_id(1);
    write_imagef(out, (int2)(x, y), GAIN * read_imagef(in, sampler, (int2)(x + 1, y))); }"""


def run_on_images(*args):
    write("k.cl", SHIFT)
    write(
        "clparse.toml", f'[[kernels]]\nfile="k.cl"\n[[kernels.runs]]\nkernel="k"\nsize=[6, 4]\nargs={json.dumps(args)}'
    )


@pytest.mark.parametrize("pixel", ["float4", "float", "normalized uchar4"])
def test_images_and_samplers_reach_the_kernel(pixel, pocl):
    run_on_images(f"image {pixel}[6x4]", f"image {pixel}[6x4] 0", "sampler")
    _, report = live(pocl | {"POCL_EXTRA_BUILD_FLAGS": "-DGAIN=1"}, *OWN)
    ((_, output),) = report.devices[0].validation["kernel:k.cl"].program.runs.values()
    image = parse_argument(f"image {pixel}[6x4]")
    want = filled(image, 1)[:, [1, 2, 3, 4, 5, 5]]
    assert output == summary(2, image, want, want, None)


def test_other_pixels_are_a_regression(pocl):
    run_on_images("image float4[6x4]", "image float4[6x4] 0", "sampler clamp")
    run("live", *OWN, "-o", "old.json", env=pocl | {"POCL_EXTRA_BUILD_FLAGS": "-DGAIN=1"})
    assert gate(pocl | {"POCL_EXTRA_BUILD_FLAGS": "-DGAIN=1.1f"})[:2] == (
        1,
        [("kernel:k.cl", "kernel-results-changed")],
    )


def test_a_format_that_the_device_lacks_is_named(pocl):
    run_on_images("image float2[6x4]", "image float4[6x4] 0", "sampler")
    (outcome,) = live(pocl | {"POCL_EXTRA_BUILD_FLAGS": "-DGAIN=1"}, *OWN)[1].devices[0].validation.values()
    assert outcome.detail.endswith("the device has no 2D images of CL_RG CL_FLOAT")


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["float4[24]", "image float4[6x4]", "sampler"], "argument 1 is declared as image2d_t"),
        (["image float4[6x4]", "image float4[6x4x2]", "sampler"], "argument 2 is declared as image2d_t"),
        (["image float4[6x4]", "image float4[6x4]", "long 0"], "argument 3 is declared as sampler_t"),
    ],
)
def test_a_run_that_mixes_up_its_arguments_is_no_crash_and_no_pass(args, words, pocl):
    run_on_images(*args)
    (outcome,) = live(pocl | {"POCL_EXTRA_BUILD_FLAGS": "-DGAIN=1"}, *OWN)[1].devices[0].validation.values()
    assert outcome.status == "fail" and words in outcome.detail


def test_normalized_pixels_may_be_rounded_either_way():
    assert not differs("image normalized uchar4[32x32]", lambda values: values + 1)
    assert differs("image normalized uchar4[32x32]", lambda values: values + 16)
    assert differs("image uchar4[32x32]", lambda values: values + 1)


def test_too_much_local_memory_fails(oclgrind):
    write("k.cl", "kernel void k(global int *x) { local int big[1 << 20]; big[x[0]] = 1; x[1] = big[x[2]]; }")
    (outcome,) = live(oclgrind, *OWN, "--kernel", "k.cl")[1].devices[0].validation.values()
    assert outcome.detail == "k needs 4 MiB of local memory, and the device has 32 KiB"


def test_the_api_takes_kernels(pocl, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", pocl["OCL_ICD_VENDORS"])
    with pytest.raises(clparse.ClparseError, match=r"absent\.cl"):
        clparse.probe(kernels="absent.cl")


for prefix in (each for each in CONDA_RUNTIMES if "pocl" in each.name):

    def test_the_upgrade_to_pocl_7_breaks_two_files(pocl, prefix=prefix):
        arguments = ("--kernel", "my kernels", "--build-options=-DTILE=64")
        assert set(statuses(live(pocl, *OWN, *arguments)[1]).values()) == {"pass"}
        run("live", *OWN, *arguments, "-o", "old.json", env=pocl)
        _, found, _ = gate(pocl | {"OCL_ICD_VENDORS": str(prefix / "etc/OpenCL/vendors")}, *arguments)
        assert [item for item, _ in found] == ["kernel:address_space.cl", "kernel:polyfill.cl"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--kernel", "absent.cl"], "absent.cl: no such file"),
        (["--kernel", ".git"], "holds no .cl file"),
        (["--build-options=-DX"], "needs a kernel of yours"),
        (OWN, "no kernel is named"),
        (["--kernel", "my kernels/saxpy.cl", "-o", "my kernels/saxpy.cl"], "saxpy.cl"),
    ],
)
def test_bad_usage(arguments, words):
    done = run("live", *arguments)
    assert (done.returncode, words in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "text",
    [
        "float",
        "flaot[4]",
        "int[0]",
        "int 1.5",
        "uchar 256",
        "float[4] 2..1",
        "float4 1 2",
        "local int[4] 0",
        "half 1e9",
        "image float4[64]",
        "image float3[8x8]",
        "image double[8x8]",
        "image float4[0x8]",
        "image normalized float[8x8]",
        "sampler linaer",
        "sampler nearest linear",
        "sampler repeat",
    ],
)
def test_a_bad_argument_is_named(text):
    write("clparse.toml", POLICY.replace("float 3", text))
    done = run("live")
    assert (done.returncode, f"clparse.toml: argument {text!r}" in done.stderr) == (2, True)


def test_files_of_one_name_are_told_apart():
    shutil.copytree("my kernels", "other")
    entries = [KernelFile(path=Path("my kernels/saxpy.cl")), KernelFile(path=Path("other"))]
    special = KernelFile(path=Path("other/tiled.cl"), options="-DTILE=2")
    checks = by_check([*entries, special])
    assert {"kernel:my kernels/saxpy.cl", "kernel:other/saxpy.cl"} < checks.keys() and checks[
        "kernel:tiled.cl"
    ] == special
    with pytest.raises(clparse.ClparseError, match="give each a `name`"):
        by_check([special, KernelFile(path=special.path)])


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ('#include "a/one.h"', ""),
        ("#include <one.h>", "-Ia"),
        ('#define H "a/one.h"\n#include H', ""),
        ("", "-include a/one.h"),
        ("#define QUOTED(x) #x\n#include QUOTED(a/one.h)", ""),
        ("#include QUOTED(FOLDER/one.h)", "-Ia"),
    ],
)
def test_the_digest_follows_includes(source, options):
    Path("a").mkdir()
    write("a/one.h", '#include "two.h"')
    file = KernelFile(path=Path(write("k.cl", source)), options=options)
    digests = set()
    for text in ("1", '#include "one.h"'):
        write("a/two.h", text)
        digests.add(compilation_of(file).digest)
    assert len(digests) == 2


@pytest.mark.parametrize(
    ("log", "error"),
    [
        ("error: ./scale.h:2:9 <Spelling=/usr/include/x.h:1:2>: wrong", "my kernels/scale.h:2: wrong"),
        ("saxpy.cl:4:1: warning: odd\nsaxpy.cl:5:1: fatal error: wrong", "my kernels/saxpy.cl:5: wrong"),
        ("input.cl:7:1: error: wrong", "my kernels/saxpy.cl:5: wrong"),
        ("<kernel>:7:1: error: wrong", "my kernels/saxpy.cl:5: wrong"),
        ('"saxpy.cl", line 3: error: wrong', "my kernels/saxpy.cl:3: wrong"),
        ("/usr/include/opencl-c.h:900:1: error: wrong", "my kernels/saxpy.cl: wrong"),
    ],
)
def test_each_compilers_errors_are_placed(log, error):
    file = KernelFile(path=Path("my kernels/saxpy.cl"))
    assert list(map(str, compiler_errors(log, file.path, compilation_of(file)))) == [error]


def test_inputs_and_sums_never_change_since_snapshots_rest_on_them():
    reals, whole = parse_argument("float[4]"), parse_argument("short[4] -3..3")
    assert filled(reals, 1).tolist() == pytest.approx([0.6338662, 0.9628478, 0.3581197, 0.9614871])
    assert filled(whole, 2).tolist() == [-1, -1, 1, -3]
    assert summary(1, reals, np.ones(4, np.float32), np.ones(4, np.float32), None).sums == pytest.approx(
        [0.6369617, -0.7302133, -0.9590265, -0.9834724]
    )


def differs(argument, change):
    argument = parse_argument(argument)
    old = filled(argument, 1)
    new = np.asarray(change(old.copy()), old.dtype)
    return bool(how_outputs_differ(*(summary(1, argument, each, each, None) for each in (old, new))))


def one_element(value):
    return lambda values: np.where(np.arange(len(values)) == 5, value(values), values)


@pytest.mark.parametrize("count", [8, 1024, 1 << 20])
@pytest.mark.parametrize(("kind", "tolerance"), [("float", 1e-4), ("double", 1e-12)])
def test_differences_within_the_tolerance_pass_and_larger_ones_do_not(kind, tolerance, count):
    buffer = f"{kind}[{count}] -1..1"
    noise = np.random.default_rng(1).choice([-0.95, 0.95], count) * tolerance
    assert not differs(buffer, lambda values: values * (1 + noise))
    assert not differs(buffer, lambda values: values * (1 + 0.95 * tolerance))
    assert differs(buffer, lambda values: values * (1 + 10 * tolerance))
    assert differs(buffer, lambda values: values[np.arange(count) ^ 1])
    assert differs(buffer, one_element(lambda values: values + (0.01 if count <= 1024 else 0.25)))
    assert differs(buffer, one_element(lambda _: np.nan))


def test_whole_numbers_must_be_the_same_and_flushed_denormals_need_not():
    assert differs("long[4096] 0..0x7fffffffffffffff", one_element(lambda values: values ^ 1))
    assert not differs("float[64] 1e-42..1e-39", lambda values: values * 0)


def test_two_launches_that_differ_in_the_last_place_repeat():
    argument = parse_argument("float[64]")
    values = filled(argument, 1)
    assert summary(1, argument, values, np.nextafter(values, np.float32(2)), None).repeats
    assert not summary(1, argument, values, values * np.float32(1.0001), None).repeats


@pytest.mark.parametrize("options", [("--no-validate",), ("--only", "int32")])
def test_no_option_leaves_out_the_users_kernels(pocl, options):
    write("clparse.toml", POLICY)
    assert {"kernel:saxpy.cl", "kernel:tiled.cl"} <= statuses(live(pocl, *options)[1]).keys()


def test_a_kernel_that_does_not_build_replaces_no_baseline(pocl):
    write("good.json", "kept")
    options = (*OWN, "--kernel", "my kernels/saxpy.cl", "--build-options=-cl-nosuch", "-o", "good.json")
    assert "does not build; --force" in run("live", *options, env=pocl).stderr
    assert Path("good.json").read_text() == "kept"


QUOTE = "#define Q(x) #x\n#define QUOTED(x) Q(x)\n"


@pytest.mark.parametrize(
    ("source", "options", "is_followed"),
    [
        ('#define H "a/one.h"\n#include H', "", True),
        ("#include H", '-DH="a/one.h"', True),
        ("#ifdef H\n#include H\n#endif", "", True),
        (f"{QUOTE}#include QUOTED(a/one.h) // see b.h", "", True),
        (f"{QUOTE}#include QUOTED(FOLDER/one.h)", "-Ia -DFOLDER=a", True),
        (f"{QUOTE}#include QUOTED(FOLDER/one.h)", "-DFOLDER=a", False),
        (f"{QUOTE}#include QUOTED(NAME.h)", "-Ia -DNAME=one", False),
        (f"{QUOTE}#define H(name) QUOTED(name.h)\n#include H(one)", "-Ia", False),
        (f"{QUOTE}#define JOIN(a, b) a##b\n#include QUOTED(JOIN(n, one.h))", "-Ia", False),
    ],
)
def test_an_include_through_a_macro_is_followed_or_said_not_to_be(source, options, is_followed):
    Path("a").mkdir()
    header = Path(write("a/one.h", "")).resolve()
    compilation = compilation_of(KernelFile(path=Path(write("k.cl", source)), options=options))
    assert (compilation.unfollowed is None) == is_followed
    assert not is_followed or "#ifdef" in source or str(header) in compilation.headers


def test_an_edit_to_a_header_that_was_not_followed_is_not_put_to_the_driver(pocl):
    edit("my kernels/saxpy.cl", '#include "scale.h"', f"{QUOTE}#define H(name) QUOTED(name.h)\n#include H(scale)")
    write("clparse.toml", POLICY)
    write("old.json", run("live", *OWN, env=pocl).stdout)
    assert gate(pocl) == (0, [], "")
    edit("my kernels/scale.h", "1.0f", "2.0f")
    status, found, told = gate(pocl)
    assert (status, found) == (3, [("kernel:saxpy.cl", "kernel-unconfirmed")]) and "#include H(scale)" in told
