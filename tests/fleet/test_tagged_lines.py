"""Tagged lines are nodes, whatever tagged them. Interleaving never mixes two, and none is dropped.

CLPARSE_ROUNDS runs more trials than CI does.
"""

import json
import os
import random
import re
import tracemalloc
from functools import cache
from textwrap import indent

import pytest
from damage import DAMAGES
from support import H100, H100_AMD, POCL, report, text_of, values, write
from tags import interleaved, names, tagger

import clparse
from clparse.api.check import check_fleet
from clparse.fleet.nodes import is_fleet
from clparse.fleet.reading import nodes_in
from clparse.fleet.split.node_texts import split
from clparse.policy import Policy

ROUNDS = int(os.environ.get("CLPARSE_ROUNDS", 4))
GPU, CPU, NO_PLATFORM = text_of(H100), text_of(POCL), text_of("no-platform/clinfo.txt")
LOGS = [GPU, CPU, text_of(H100_AMD), text_of("nvidia-h100/devicequery.txt"), text_of("multi-platform/clinfo.txt")]
FAILURES = [NO_PLATFORM, "sh: 1: clinfo: not found\n", "Segmentation fault (core dumped)\n", "Error: no runtime\n"]
FORMS = {
    "kubectl": ("[pod/clinfo-x2k4{n}/main] ", "clinfo-x2k4{n}"),
    "stern": ("clinfo-x2k4{n} main ", "clinfo-x2k4{n}"),
    "compose": ("gpu-{n}  | ", "gpu-{n}"),
    "srun": (" {n}: ", "{n}"),
    "mpirun": ("[1,{n}]<stdout>:", "{n}"),
    "mpiexec": ("[{n}] ", "{n}"),
    "torchrun": ("[rank{n}]:", "rank{n}"),
    "syslog": ("Mar  4 10:11:1{n} gpu0{n} clinfo[424{n}]: ", "gpu0{n}"),
    "grep": ("logs/n{n}.txt:", "n{n}.txt"),
}


@cache
def clean(log):
    return values([report(log)])


def tagged(form, logs, seed=0):
    own = {str(number): log for number, log in enumerate(logs)}
    return interleaved(own, lambda name, *_: form.format(n=name), random.Random(seed))


def verdicts(text):
    return check_fleet(nodes_in(text, "run.txt"), Policy()).verdicts


@pytest.mark.parametrize("group", range(10))
def test_any_tag_keeps_each_source_whole_and_apart(group):
    for number in range(ROUNDS * 2):
        rng = random.Random(seed := f"tags {group} {number}")
        logs = {name: rng.choice(LOGS) for name in names(rng, rng.randint(2, 4))}
        text = interleaved(logs, tagger(rng), rng)
        found = {node.name: values(node.reports) for node in nodes_in(text, "run.txt")}
        assert found == {name: clean(log) for name, log in logs.items()}, (seed, text[:150])


@pytest.mark.parametrize("group", range(10))
def test_no_tag_loses_a_short_or_failed_source(group):
    for number in range(ROUNDS * 2):
        rng = random.Random(seed := f"failures {group} {number}")
        logs = dict.fromkeys(names(rng, rng.randint(3, 4)), GPU)
        logs[failed := rng.choice(list(logs))] = rng.choice(FAILURES)
        text = interleaved(logs, tagger(rng), rng)
        assert verdicts(text) == dict.fromkeys(logs, "pass") | {failed: "fail"}, (seed, text[:150])


@pytest.mark.parametrize("group", range(5))
def test_one_source_is_no_fleet_whatever_else_its_tag_holds(group):
    for number in range(ROUNDS * 2):
        rng = random.Random(seed := f"one {group} {number}")
        text = interleaved({names(rng, 1)[0]: rng.choice(LOGS)}, tagger(rng), rng)
        assert not is_fleet(nodes_in(text, "run.txt")), (seed, text[:150])


@pytest.mark.parametrize("damage", DAMAGES, ids=lambda damage: damage.__name__)
def test_damage_to_one_source_changes_no_answer_and_spares_the_others(damage):
    for number in range(ROUNDS):
        rng = random.Random(seed := f"{damage.__name__} {number}")
        *others, last = names(rng, 3)
        logs = dict.fromkeys(others, CPU) | {last: damage(GPU, rng) or GPU}
        nodes = {node.name: node for node in nodes_in(interleaved(logs, tagger(rng), rng), "run.txt")}
        assert [values(nodes[name].reports) for name in others] == [clean(CPU), clean(CPU)], seed
        for damaged in nodes[last].reports:
            assert clparse.compare(report(GPU), damaged).verdict != "fail", seed


@pytest.mark.parametrize(("form", "name"), FORMS.values(), ids=FORMS)
def test_the_usual_tags(form, name):
    text = tagged(form, [GPU, NO_PLATFORM, CPU, FAILURES[1]])
    assert verdicts(text) == {name.format(n=n): verdict for n, verdict in enumerate(["pass", "fail", "pass", "fail"])}
    assert verdicts(tagged(form, [GPU, FAILURES[2]])) == {name.format(n=0): "pass", name.format(n=1): "fail"}


@pytest.mark.parametrize(
    ("tool", "line", "failed"),
    [
        ("srun", "srun: error: gpu03: task 2: Exited with exit code 2", "2"),
        ("srun", "srun: error: gpu01: task 1: Segmentation fault", "1"),
        ("mpirun", "mpirun noticed that process rank 1 with PID 0 on node a exited on signal 11 (Segfault).", "1"),
        ("mpirun", "[1,2]<stderr>:cannot allocate memory", "2"),
        ("mpirun", "mpirun was unable to find the specified executable file, and therefore", "unnamed"),
        ("mpiexec", "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES", "unnamed"),
        ("torchrun", "E0304 api.py:826] failed (exitcode: -11) local_rank: 1 (pid: 12)", "rank1"),
        ("compose", "gpu-1 exited with code 139", "gpu-1"),
        ("compose", "gpu-2 exited with code 127", "gpu-2"),
        ("compose", "gpu-1 exited with code 0", None),
        ("compose", "\n".join(f"db-1   | checkpoint {n}" for n in range(9)), None),
        (
            "kubectl",
            'Error from server (BadRequest): container "main" in pod "clinfo-9zzzz" is waiting',
            "clinfo-9zzzz",
        ),
        ("kubectl", "[pod/clinfo-x2k41/proxy] listening", None),
        ("syslog", "Mar  4 10:12:00 gpu01 kernel: clinfo[4241]: segfault at 0 ip 0 sp 0 error 4", "gpu01"),
        ("syslog", "Mar  4 10:12:00 gpu01 sshd[812]: Connection closed by 10.0.0.1 port 22", None),
        ("syslog", "Mar  4 10:12:00 gpu07 cron[812]: (root) CMD (run-parts)", None),
        ("syslog", "Mar  4 10:12:00 big1 clinfo[812]: no such luck", "big1"),
        ("compose", "Segmentation fault (core dumped)", "unnamed"),
        ("compose", "$ ./mine\nSegmentation fault", None),
        ("compose", "And the app gives Segmentation fault there", None),
        ("srun", "slurmstepd: error: *** STEP 12.0 ON gpu01 CANCELLED ***", "unnamed"),
        ("compose", 'big-1  | CUDA error at a.cpp:1 code=999(cudaErrorUnknown) "f()"', "big-1"),
        ("kubectl", "error: timed out waiting for the condition", "unnamed"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_line_beside_the_logs_fails_only_the_node_that_it_is_about(tool, line, failed):
    form, name = FORMS[tool]
    expected = {name.format(n=n): "pass" for n in (0, 1)} | ({failed: "fail"} if failed else {})
    assert verdicts(f"{tagged(form, [GPU, GPU])}{line}\n") == expected


def test_a_rank_that_printed_nothing_withholds_the_pass():
    assert verdicts(tagged("{n}: ", [GPU, "", GPU])) == {"0": "pass", "1": "inconclusive", "2": "pass"}


def test_a_long_source_that_ends_in_an_error_withholds_the_pass():
    traceback = "".join(f"big-1 | {line}\n" for line in [*['  File "probe.py", line 1'] * 8, "RuntimeError: no"])
    assert verdicts(tagged("gpu-{n} | ", [GPU, GPU]) + traceback)["big-1"] == "inconclusive"


def test_a_short_source_that_may_be_no_node_withholds_the_pass():
    text = tagged("gpu-{n} | ", [GPU, GPU]) + "big-1 | Closed for maintenance\n"
    assert verdicts(text) == {"big-1": "inconclusive", "gpu-0": "pass", "gpu-1": "pass"}


@pytest.mark.parametrize(
    "line",
    [
        "pdsh@head: gpu03: ssh exited with exit code 255",
        "srun: error: gpu03: task 2: Killed",
        "[3] 10:11:13 [FAILURE] gpu03 Timed out",
    ],
)
def test_a_node_that_is_lost_beside_logs_without_tags(line):
    assert verdicts(f"{GPU}{GPU}{line}\n") == {"gpu03": "fail", "run.txt": "pass"}


def test_the_steps_of_a_build_are_no_nodes():
    steps = "#5 [2/3] RUN apt-get install\n#5 0.412 Setting up clinfo\n#5 DONE 1.2s\n#6 [3/3] RUN clinfo\n"
    assert not is_fleet(nodes_in(steps + tagged("#6 0.301 ", [GPU]) + "#7 0.100 exporting\n", "build.txt"))


def test_processes_on_one_host_are_runs_unless_they_overlap():
    form = "Mar  4 10:11:12 gpu01 clinfo[424{n}]: "
    assert not is_fleet(nodes_in(tagged(form, [GPU]) + tagged(form.replace("424", "525"), [CPU]), "run.txt"))
    assert [values(node.reports) for node in nodes_in(tagged(form, [GPU, CPU], 1), "run.txt")] == [
        clean(GPU),
        clean(CPU),
    ]


def test_a_host_and_a_rank_name_a_node_together():
    logs = {"a1:0": GPU, "a1:1": CPU, "b2:0": NO_PLATFORM, "b2:1": FAILURES[1]}
    text = interleaved(logs, lambda name, *_: f"[{name}] ", random.Random(1))
    assert verdicts(text) == {"a1/0": "pass", "a1/1": "pass", "b2/0": "fail", "b2/1": "fail"}


@pytest.mark.parametrize("size", [1000, 1024, 4096])
def test_ranks_that_take_turns_within_lines(size):
    def piece(rank, log, at):
        return "".join(f"[1,{rank}]<stdout>:{line}" for line in log[at : at + size].splitlines(keepends=True))

    text = "".join(piece(rank, log, at) for at in range(0, 30_000, size) for rank, log in enumerate([GPU, CPU]))
    assert [values(node.reports) for node in nodes_in(text, "run.txt")] == [clean(GPU), clean(CPU)]


@pytest.mark.parametrize(
    "record",
    [
        lambda name, line, text: json.dumps({"log": f"{text}\n", "seq": line, "kubernetes": {"pod": name}}),
        lambda name, line, text: f"level=info msg={json.dumps(text)} host={name}",
        lambda name, line, text: f'{name},"{text}",{line}' if "," in text else f"{name},{text},{line}",
        lambda name, line, text: json.dumps({"log": f"{name} | {text}\n", "stream": "stdout"}),
        lambda name, line, text: f"    {f'{name}: {text}'!r},",
        lambda name, line, text: f"{text}  [{name}]",
    ],
    ids=["json", "logfmt", "csv", "tagged-json", "list", "at-the-end"],
)
def test_a_collectors_records(record):
    logs = {"gpu1": GPU, "gpu2": CPU, "gpu3": FAILURES[1]}
    lines = interleaved(logs, lambda name, *_: f"{name} ", random.Random(1)).splitlines()
    text = "".join(f"{record(line[:4], at, line[5:])}\n" for at, line in enumerate(lines))
    nodes = nodes_in(text, "run.txt")
    assert [(node.name, values(node.reports)) for node in nodes] == [
        ("gpu1", clean(GPU)),
        ("gpu2", clean(CPU)),
        ("gpu3", []),
    ]


def playbook(shown, verbose=False):
    def result(log):
        return {"cmd": ["clinfo"], "rc": 0, "stdout": log.rstrip(), "stdout_lines": log.splitlines()}

    logs = {"gpu01": GPU, "gpu02": NO_PLATFORM}
    failed = {"cmd": "clinfo", "msg": "[Errno 2] No such file or directory: b'clinfo'", "rc": 2}
    return "\n".join(
        [
            "PLAY [all] ****\n\nTASK [nvidia-smi] ****\nok: [localhost]",
            f"fatal: [gpu01]: FAILED! => {json.dumps({'cmd': 'nvidia-smi', 'rc': 9, 'msg': 'non-zero return code'})}",
            "...ignoring\n\nTASK [clinfo] ****",
            *(
                f"changed: [{name}]" + (f" => {json.dumps(result(log))}" if verbose else "")
                for name, log in logs.items()
            ),
            'fatal: [gpu03]: UNREACHABLE! => {"changed": false, "msg": "No route to host", "unreachable": true}',
            f"fatal: [big1]: FAILED! => {json.dumps(failed)}\n\nTASK [debug] ****",
            *(f"ok: [{name}] => {shown(result(log))}" for name, log in logs.items()),
            "\nPLAY RECAP ****\ngpu01   : ok=2 unreachable=0 failed=0\ngpu03   : ok=0 unreachable=1 failed=0\n",
        ]
    )


@pytest.mark.parametrize("verbose", [False, True])
@pytest.mark.parametrize(
    "shown",
    [
        lambda result: json.dumps({"out.stdout_lines": result["stdout_lines"]}, indent=4),
        lambda result: json.dumps({"msg": result["stdout"]}, indent=4),
        lambda result: json.dumps({"out": result}, indent=4),
        lambda result: "\n  msg: |-\n" + re.sub(r"(?m)^(?=.)", "    ", result["stdout"]),
        lambda result: "\n  out.stdout_lines:\n" + "\n".join(f"  - '{line}'" for line in result["stdout_lines"]),
    ],
    ids=["lines", "message", "result", "yaml", "yaml-list"],
)
def test_a_playbook(shown, verbose):
    text = playbook(shown, verbose)
    assert verdicts(text) == {"big1": "fail", "gpu01": "pass", "gpu02": "fail", "gpu03": "fail"}
    assert values(nodes_in(text, "run.txt")[1].reports) == clean(GPU)


@pytest.mark.parametrize("ending", ["gpu1: Segmentation fault\n", "pdsh@head: gpu1: ssh exited with exit code 1\n"])
def test_no_command_passes_a_node_that_failed_after_its_whole_log(ending):
    before = write("before.txt", tagged("gpu{n}: ", [GPU, GPU]))
    after = write("after.txt", tagged("gpu{n}: ", [GPU, GPU]) + ending)
    stored = write("stored.json", clparse.dumps(clparse.load_all(after)))
    for each in (after, stored):
        assert clparse.diagnose(each).verdict == "fail"
        assert clparse.compare(before, each).verdict == clparse.compare_all([each]).verdict == "inconclusive"


@pytest.mark.parametrize(("form", "name"), FORMS.values(), ids=FORMS)
def test_the_only_source_that_is_left_is_no_pass(form, name):
    result = clparse.compare(write("old.txt", tagged(form, [GPU, GPU])), write("new.txt", tagged(form, [GPU])))
    assert [(found.rule, found.host) for found in result.findings] == [("node-absent", name.format(n=1))]


@pytest.mark.parametrize("heading", ["=== {} ===", "==> {} <==", "{}:", "Host: {}"])
@pytest.mark.parametrize(
    ("second", "verdict"),
    [("\n", "inconclusive"), (FAILURES[2], "fail"), ("ssh: connect to host n2 port 22: No route to host\n", "fail")],
)
def test_a_loops_heading_with_no_log_below_it(heading, second, verdict):
    text = "".join(f"{heading.format(f'n{n}')}\n{log}" for n, log in enumerate([GPU, second, CPU], 1))
    assert verdicts(text) == {"n1": "pass", "n2": verdict, "n3": "pass"}
    assert values(nodes_in(text, "run.txt")[2].reports) == clean(CPU)


@pytest.mark.parametrize(
    "text",
    [
        f"mesa22:\n{GPU}mesa23:\n{CPU}",
        f"run1:\n{FAILURES[2]}run2:\n{GPU}",
        f"rocm5.7:\n{FAILURES[2]}rocm6.0:\n{GPU}",
        f"{GPU}$ ssh box clinfo\nssh: connect to host box port 22: No route to host\n$ ssh box clinfo\n{CPU}",
    ],
    ids=["drivers", "runs", "versions", "ssh"],
)
def test_one_machines_logs_are_no_fleet(text):
    assert not is_fleet(nodes_in(text, "post.txt"))


def test_a_host_that_ssh_lost_between_logs_without_tags():
    text = f"{GPU}ssh: connect to host beta port 22: No route to host\n{GPU}"
    assert verdicts(text) == {"beta": "fail", "run.txt": "pass"}


@pytest.mark.parametrize(
    ("above", "form", "silent"),
    [
        ("$ srun -l -n3 clinfo", "{n}: ", {"2": "inconclusive"}),
        ("$ mpirun -np 2 --tag-output clinfo", "[1,{n}]<stdout>:", {}),
        ("Attaching to gpu-0, gpu-1, gpu-2, db-1", "gpu-{n} | ", {"gpu-2": "inconclusive"}),
        ("I ran it on gpu-0 and gpu-1, but not on gpu-2", "gpu-{n} | ", {}),
    ],
)
def test_a_node_that_was_announced_and_printed_nothing(above, form, silent):
    found = verdicts(f"{above}\n{tagged(form, [GPU, GPU])}")
    assert len(found) == 2 + len(silent)
    assert {name: verdict for name, verdict in found.items() if verdict != "pass"} == silent


def test_ranks_below_a_hosts_heading_are_nodes():
    ranks = tagged("{n}: ", [GPU, CPU])
    text = f"n1 | CHANGED | rc=0 >>\n{ranks}n2 | FAILED | rc=1 >>\n{ranks}srun: error: n2: task 1: Killed\n"
    assert verdicts(text)["n1/0"] == verdicts(text)["n1/1"] == "pass"
    assert "fail" in verdicts(text).values()
    nodes = {node.name: node for node in nodes_in(text, "run.txt")}
    assert [values(nodes[name].reports) for name in ("n1/0", "n1/1")] == [clean(GPU), clean(CPU)]
    line = nodes["n2/1"].reports[0].devices[0].lines["CL_DEVICE_NAME"]
    assert line > ranks.count("\n")
    assert text.splitlines()[line - 1].startswith("1:   Device Name")


def with_threads(log, form, seed, burst=1):
    rng, lines = random.Random(seed), log.splitlines()
    threads = [rng.randint(1, 4) for _ in lines]
    return "".join(f"{form.format(threads[row // burst])}{line}\n" for row, line in enumerate(lines))


THREADS = ["10:11:12.345 [pool-1-thread-{}] INFO  com.example.Probe - ", "[Thread-{}] ", "10:11:12 [io-{}] "]


@pytest.mark.parametrize("form", THREADS)
@pytest.mark.parametrize("log", [GPU, CPU, text_of(H100_AMD)], ids=["gpu", "cpu", "amd"])
def test_threads_that_take_turns_within_one_log_are_no_nodes(form, log):
    for seed in range(ROUNDS):
        nodes = nodes_in(with_threads(log, form, seed), "run.txt")
        assert not is_fleet(nodes) and values(nodes[0].reports) == clean(log), seed


@pytest.mark.parametrize("burst", [1, 40])
def test_each_host_keeps_the_lines_of_all_its_threads(burst):
    logs = [with_threads(log, THREADS[0], seed, burst) for seed, log in enumerate([GPU, CPU, GPU])]
    found = {node.name: values(node.reports) for node in nodes_in(tagged("gpu{n}: ", logs), "run.txt")}
    assert found == {"gpu0": clean(GPU), "gpu1": clean(CPU), "gpu2": clean(GPU)}


def test_threads_that_each_print_a_log_stay_apart():
    nodes = nodes_in(tagged("[pool-1-thread-{n}] ", [GPU, CPU]), "run.txt")
    assert [values(node.reports) for node in nodes] == [clean(GPU), clean(CPU)]


def test_nodes_that_lost_their_first_lines_are_not_taken_for_threads():
    lines = [f"gpu{n}: {line}\n" for line in GPU.splitlines() for n in range(3)]
    assert [node.name for node in nodes_in("".join(lines[2:]), "run.txt")] == ["gpu0", "gpu1", "gpu2"]


def by_pssh(logs):
    return "".join(f"[{n}] 10:11:12 [SUCCESS] {name}\n{log}" for n, (name, log) in enumerate(logs.items(), 1))


def by_salt(logs):
    return "".join(f"{name}:\n{indent(log, '    ')}" for name, log in logs.items())


@pytest.mark.parametrize("launcher", [by_pssh, by_salt])
@pytest.mark.parametrize(
    "hosts", ["gpu01 gpu02", "deneb rigel vega", "n1.example.org n2.example.org", "10.0.0.1 10.0.0.2"]
)
def test_pssh_and_salt_name_the_nodes_that_answer(launcher, hosts):
    logs = dict(zip(hosts.split(), [LOGS[3], GPU, LOGS[2]], strict=False))
    found = {node.name: values(node.reports) for node in nodes_in(f"$ ./survey\n{launcher(logs)}$ \n", "run.txt")}
    assert found == {name: clean(log) for name, log in logs.items()}


@pytest.mark.parametrize(
    "text",
    [
        by_salt({"vega": GPU, "rigel": "Minion did not return. [No response]\n"}),
        by_salt({"rigel": "/bin/sh: 1: clinfo: not found\n", "vega": GPU}),
        by_pssh({"vega": GPU})
        + "[2] 10:11:13 [FAILURE] rigel Exited with error code 127\nStderr: sh: clinfo: not found\n",
        f"[1] 10:11:11 [FAILURE] rigel Exited with error code 139\n{GPU}" + by_pssh({"vega": GPU}),
    ],
    ids=["silent minion", "no program", "pssh without the program", "pssh after a crash"],
)
def test_pssh_and_salt_name_the_node_that_fails(text):
    assert verdicts(text) == {"vega": "pass", "rigel": "fail"}


@pytest.mark.parametrize(
    "text",
    [
        by_salt({"before": GPU, "after": CPU}),
        by_salt({"mesa22": GPU, "mesa23": CPU}),
        by_pssh({"n1": "", "n2": ""}) + f"$ cat out/n1\n{GPU}",
        f"n1: {GPU}{by_pssh({'n1': ''})}n2: {CPU}{by_pssh({'n2': ''})}",
    ],
    ids=["sides", "releases", "pssh -o", "pssh -P"],
)
def test_a_log_is_not_given_to_a_heading_that_is_not_its_own(text):
    assert {node.host for node in nodes_in(text, "run.txt") for log in node.reports if log.devices} == {None}


@pytest.mark.parametrize("ending", ["[pod/x{n}/main] ", "gpu9{n}: [rank0] "])
def test_a_tag_that_first_shows_late_in_a_large_fleet(ending):
    start = "".join(tagged(f"gpu{number}: ", [CPU]) for number in range(40))
    nodes = nodes_in(start + tagged(ending, [GPU, GPU]), "run.txt")
    assert sum(values(node.reports) == clean(GPU) for node in nodes) == 2 and len(nodes) == 42


@pytest.mark.parametrize("line", ["n1: {}\n", "make: {}\n", "{}\n"])
def test_short_lines_are_split_in_a_few_times_their_size(line):
    logs = tagged("n{n}: ", [GPU, GPU])
    text = logs + "".join(map(line.format, range(10_000, 110_000)))
    split(logs, "run.txt")  # which loads and compiles what is needed
    tracemalloc.start()
    parts = split(text, "run.txt")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(parts.nodes) == 2 and peak < 8 * len(text)


@pytest.mark.parametrize("form", [*THREADS, "worker-{}: ", "t{} "])
@pytest.mark.parametrize("neighbour", [GPU, text_of(H100_AMD)], ids=["gpu", "amd"])
def test_the_names_of_threads_are_taken_from_their_own_log_alone(form, neighbour):
    nodes = nodes_in(f"```\n{with_threads(CPU, form, 0)}```\nAnd on my laptop:\n```\n{neighbour}```\n", "run.txt")
    assert clean(neighbour) in [values([each]) for node in nodes for each in node.reports]
