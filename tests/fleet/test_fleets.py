"""Every node keeps its name, none goes missing, and each is judged by its own lines."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from remote_shells import SHELLS, ansible, ansible_one_line, ansible_tree, clush, dshbak, parallel, pdsh
from support import H100, H100_AMD, POCL, edited, report, run, run_json, text_of, values, write

import clparse
from clparse.api.check import check_fleet
from clparse.api.diff_fleet import diff_fleet
from clparse.fleet.files import read_fleet, read_nodes
from clparse.fleet.grouping import grouped
from clparse.fleet.nodes import is_fleet
from clparse.fleet.pairs import paired_by_name
from clparse.fleet.reading import nodes_in
from clparse.matrix import build_matrix
from clparse.model.host_names import expand, fold
from clparse.policy import build_policy

GOOD = text_of(H100)
SMALL = edited(H100, {"Max work group size": 256})
NO_PLATFORM = text_of("no-platform/clinfo.txt")
CUT = GOOD[: re.search(r"Max compute units +13", GOOD).end()]
NOT_FOUND = "bash: line 1: clinfo: command not found"
UNITS = "CL_DEVICE_MAX_COMPUTE_UNITS"


def ran(text):
    return text, "", 0


def down(name):
    return "", f"ssh: connect to host {name} port 22: No route to host\n", 255


def all_ran(names, text=GOOD):
    return dict.fromkeys(expand(names), ran(text))


FLEET = all_ran("gpu[01-02]") | {
    "gpu03": ran(SMALL),
    "gpu04": ran(NO_PLATFORM),
    "gpu05": ("", f"{NOT_FOUND}\n", 127),
    "gpu06": down("gpu06"),
}


def read(text):
    return {node.name: node for node in nodes_in(text, "fleet.txt")}


def checked(text, *require, policy=None):
    return check_fleet(nodes_in(text, "fleet.txt"), build_policy(policy, require, ()))


def compared(old, new, *require, gate=None, policy=None):
    pairs = paired_by_name(nodes_in(pdsh(old), "old.txt"), nodes_in(pdsh(new), "new.txt"))
    return diff_fleet(pairs, build_policy(policy, require, ()).overridden(gate=gate))


def hosts_by_rule(findings):
    return {(found.rule, found.host) for found in findings}


def assert_is_the_fleet(nodes):
    assert list(nodes) == list(FLEET)
    for name in expand("gpu[01-04]"):
        (own,) = nodes[name].reports
        assert (own.source.host, own.complete) == (name, True)
        assert values([own]) == values([report(FLEET[name][0])])
    assert nodes["gpu05"].lost == NOT_FOUND
    assert nodes["gpu06"].lost.endswith("gpu06 port 22: No route to host")


@pytest.mark.parametrize("shell", SHELLS)
def test_each_shell(shell):
    assert_is_the_fleet(read(shell(FLEET)))


def test_ansibles_tree():
    nodes, unreadable = read_nodes([ansible_tree(FLEET, "tree")])
    assert_is_the_fleet({node.name: node for node in nodes})
    assert not unreadable


@pytest.mark.parametrize("shell", [pdsh, dshbak, ansible])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: re.sub(r"(?m)^(\S+ ?)", "\x1b[94m\\1\x1b[0m", text),
        lambda text: re.sub(r"(?m)^(?=.)", "2026-03-01T10:20:30.1234567Z ", text),
        lambda text: re.sub(r"(?m)^", "> ", text),
        lambda text: "It says:\n\n" + re.sub(r"(?m)^(.+)", r"    \1  ", text),
        lambda text: f"Note: this is what I got.\npython3: command not found\n```\n{text}```\nAny idea?\n",
    ],
)
def test_as_people_save_it(shell, saved):
    assert_is_the_fleet(read(saved(shell(FLEET))))


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("names", ["10.0.0.[9-11]", "n[1-3].dc2.example.org", "alpha,beta,gamma", "fe80::[1-3]"])
def test_kinds_of_names(shell, names):
    *up, last = expand(names)
    nodes = read(shell({up[0]: ran(GOOD), up[1]: ran(text_of(H100_AMD)), last: down(last)}))
    assert {name: bool(node.lost) for name, node in nodes.items()} == {up[0]: False, up[1]: False, last: True}


def test_lines_are_the_files():
    text = pdsh(FLEET)
    for each in clparse.loads(text)[:3]:
        line = text.split("\n")[each.devices[0].lines[UNITS] - 1]
        assert re.fullmatch(rf"{each.source.host}: +Max compute units +132", line)


def test_a_notes_line_is_the_files():
    lines = pdsh(all_ran("n[1-2]")).splitlines(keepends=True)
    reports = clparse.loads("".join([*lines[:300], "[...]\n", *lines[340:]]))
    assert [each.notes for each in reports] == [["text is left out at line 301"]] * 2


def with_uuid(number, text=GOOD):
    return ran(edited(H100, {"Device UUID": f"{number:08x}-2222-3333-4444-555555555555"}, text))


def test_equal_texts_are_parsed_once():
    assert len({node.output for node in read(pdsh(all_ran("gpu[01-20]"))).values()}) == 1


def test_each_node_keeps_its_uuids():
    fleet = {f"n{number}": with_uuid(number) for number in (1, 2, 3)}
    nodes = read(pdsh(fleet))
    assert [values(node.reports) for node in nodes.values()] == [values([report(run[0])]) for run in fleet.values()]
    swapped = compared(fleet, fleet | {"n2": with_uuid(8), "n3": with_uuid(9)}).result.findings
    assert [(found.host, found.old[7], found.new[7]) for found in swapped] == [("n2", "2", "8"), ("n3", "3", "9")]
    wanted = checked(pdsh(fleet), 'CL_DEVICE_UUID_KHR=="00000002-2222-3333-4444-555555555555"')
    assert wanted.verdicts == {"n1": "fail", "n2": "pass", "n3": "fail"}


@pytest.mark.parametrize(
    ("command", "silent"),
    [
        ("admin@login:~$ pdsh -w 'gpu[01-04]' clinfo", "gpu[03-04]"),
        ("$ pdsh -S -l root -w ssh:gpu[01-04] -x gpu03 clinfo | dshbak -c", "gpu04"),
        ("$ pdsh -w root@gpu[01-03].example.org clinfo", "gpu03.example.org"),
        ("# clush -bw gpu01,gpu02,login1 clinfo", "login1"),
        ("$ parallel --tag ssh {} clinfo ::: gpu{01..03} > out.txt", "gpu03"),
        ("$ parallel --tag --nonall -S 4/gpu01,gpu02,gpu09 clinfo", "gpu09"),
        ("$ clush -w @gpu clinfo", ""),
        ("$ pdsh -w ^hosts.txt clinfo", ""),
        ("$ pdsh -w gpu[01-09] modprobe nvidia\n$ pdsh -w gpu[01-02] clinfo", ""),
    ],
)
def test_a_command_names_nodes_that_say_nothing(command, silent):
    nodes = read(f"{command}\n{pdsh(all_ran('gpu[01-02]'))}")
    assert fold(name for name, node in nodes.items() if node.lost) == silent
    assert nodes["gpu01"].reports[0].complete


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("pdsh@login: gpu03: command timeout", "command timeout"),
        ('pdsh@login: gethostbyname("gpu03") failed', 'gethostbyname("gpu03") failed'),
        ("clush: gpu[03] (1): exited with exit code 1", "exited with exit code 1"),
        ("Keyboard interrupt (gpu03 did not complete).", "Keyboard interrupt"),
        ("ssh: Could not resolve hostname gpu03: Name or service not known", None),
        ("gpu03: root@gpu03: Permission denied (publickey).", "root@gpu03: Permission denied (publickey)."),
        ("gpu03: Host key verification failed.", "Host key verification failed."),
        ("gpu03 | SKIPPED", "Ansible skipped it"),
    ],
)
def test_a_lost_node_has_the_texts_reason(line, reason):
    assert read(f"{pdsh(all_ran('gpu[01-02]'))}{line}\n")["gpu03"].lost == (reason or line)


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("stderr", ["", "Killed\n"])
def test_a_node_that_stops_in_a_number_is_cut(shell, stderr):
    text = shell({"gpu01": (f"{CUT}\n", stderr, 137), "gpu02": ran(GOOD)})
    (own,) = read(text)["gpu01"].reports
    assert not own.complete
    assert UNITS not in own.devices[0].properties
    assert checked(text).verdicts["gpu01"] != "pass"


@pytest.mark.parametrize("shell", [pdsh, parallel])
@pytest.mark.parametrize("following", [ran(GOOD), down("gpu02")])
def test_the_next_node_runs_on_from_a_cut_line(shell, following):
    nodes = read(shell({"gpu01": ran(CUT)}).removesuffix("\n") + shell({"gpu02": following}))
    assert UNITS not in nodes["gpu01"].reports[0].devices[0].properties
    assert values(nodes["gpu02"].reports) == (values([report(GOOD)]) if following[0] else [])


def test_a_filter_an_elision_and_a_wrap_reach_the_nodes():
    whole = pdsh(all_ran("gpu[01-02]"))
    lines = whole.splitlines(keepends=True)
    damaged = [
        "$ pdsh -w gpu[01-02] clinfo | grep -v fp64\n" + "".join(line for line in lines if "fp64" not in line),
        "".join([*lines[:380], "...\n", *lines[400:]]),
        re.sub(r"(.{120})(?=.)", "\\1\n", whole),
    ]
    for text in damaged:
        pairs = paired_by_name(nodes_in(whole, "old.txt"), nodes_in(text, "new.txt"))
        result = diff_fleet(pairs, build_policy(None, (), ()))
        assert set(result.verdicts) == {"gpu01", "gpu02"}
        assert not [found.message for found in result.result.findings if found.kind == "regression"]


def prefixed(text, prefix):
    return "".join(f"{prefix(number)}{line}\n" for number, line in enumerate(text.splitlines(), 1))


@pytest.mark.parametrize(
    "text",
    [
        prefixed(GOOD, lambda _: "gpu01: "),
        prefixed(GOOD, lambda _: "INFO: ") + prefixed(SMALL, lambda _: "DEBUG: "),
        prefixed(GOOD, lambda _: "old: ") + prefixed(SMALL, lambda _: "new: "),
        prefixed(GOOD, lambda _: "old.txt:") + prefixed(SMALL, lambda _: "new.txt:"),
        prefixed(GOOD, lambda number: f"{number}\t"),
        prefixed(GOOD, lambda number: f"L{number}: "),
        prefixed(GOOD, lambda number: f"clinfo[{number // 100}]: "),
        "Ann: Number of platforms 0\nbob: Number of platforms 1\n",
        "GPU0: Device Name  A\nGPU1: Device Name  B\n",
        f"----------------\nBefore\n----------------\n{GOOD}----------------\nAfter\n----------------\n{SMALL}",
        f"$ pdsh -w gpu[01-04] clinfo\npdsh@login: gpu01: ssh exited with exit code 255\nSo on my laptop:\n\n{GOOD}",
        "Unable to open /dev/kfd read-write: Permission denied\nbuild | SUCCESS\ntests | FAILED\n",
        "python3: command not found\npip3: command not found\nbash: clinfo: command not found\n",
        f"ssh: connect to host example.org port 22: Connection refused\n{GOOD}",
    ],
    ids=lambda text: text[:20],
)
def test_other_prefixes_make_no_fleet(text):
    assert not is_fleet(nodes_in(text, "post.txt"))


def test_a_log_beside_a_fleet_is_kept():
    assert [each.source.host for each in clparse.loads(pdsh(all_ran("n[1-2]")) + text_of(POCL))] == ["n1", "n2", None]


def test_folding():
    assert fold(["gpu07", "login", "gpu02", "gpu01"]) == "gpu[01-02,07],login"
    assert fold(["n1.dc2.org", "n2.dc2.org", "a b", "x[1"]) == "a b,n[1-2].dc2.org,x[1"
    assert expand("root@r[1-2]n[09-10],b") == ["r1n09", "r1n10", "r2n09", "r2n10", "b"]


@given(st.sets(st.from_regex(r"[ab][0-9]{0,3}(-[0-9]{1,2})?", fullmatch=True), min_size=1))
def test_folding_loses_no_name(names):
    assert sorted(expand(fold(names))) == sorted(names)


@pytest.mark.parametrize("names", ["gpu[1-999999999]", "r[1-9999]n[1-9999]"])
def test_a_huge_list_is_refused(names):
    with pytest.raises(clparse.ClparseError, match=r"big\.txt: .* names more than 100,000 nodes"):
        clparse.loads(f"---------------\n{names}\n---------------\n{GOOD}", name="big.txt")


def test_a_snapshot_keeps_names_and_lost_nodes():
    done = run("parse", write("fleet.txt", pdsh(FLEET)))
    assert (done.returncode, done.stderr) == (0, "clparse: no log from gpu[05-06]\n")
    assert_is_the_fleet(read(done.stdout))
    assert checked(done.stdout).result.findings == checked(pdsh(FLEET)).result.findings


def test_a_fleet_without_any_log_is_bad_input_except_to_check():
    write("down.txt", pdsh({name: down(name) for name in ("n1", "n2")}))
    commands = {"check": [], "parse": [], "show": [], "diff": [write("good.txt", GOOD)]}
    done = {command: run(command, *before, "down.txt") for command, before in commands.items()}
    assert {command: each.returncode for command, each in done.items()} == {
        "check": 1,
        "parse": 2,
        "show": 2,
        "diff": 2,
    }
    assert all("No route to host" in " ".join(each.stdout.split()) for each in done.values())


def test_a_folder_of_logs_is_a_fleet():
    Path("logs").mkdir()
    for name, text in {"n1": GOOD, "n2": NO_PLATFORM, "n3": down("n3")[1]}.items():
        write(f"logs/{name}.txt", text)
    done = run("check", "logs", "-f", "json")
    assert (done.returncode, done.stderr) == (1, "")
    assert [each["verdict"] for each in json.loads(done.stdout)["nodes"]] == ["pass", "fail", "fail"]
    nodes = read(run("parse", "logs").stdout)
    assert {name: bool(node.lost) for name, node in nodes.items()} == {"n1": False, "n2": False, "n3": True}


def test_a_host_in_two_files_is_two_nodes():
    nodes, _ = read_nodes([write("a.txt", pdsh(all_ran("n[1-2]"))), write("b.txt", pdsh(all_ran("n[2-3]")))])
    assert [node.name for node in nodes] == ["n1", "a/n2", "b/n2", "n3"]


def test_check_judges_each_node():
    fleet = checked(clush(FLEET), "CL_DEVICE_MAX_WORK_GROUP_SIZE>=1024")
    assert fold(name for name, verdict in fleet.verdicts.items() if verdict == "pass") == "gpu[01-02]"
    assert hosts_by_rule(found for found in fleet.result.findings if found.fails) == {
        ("requirement-unmet", "gpu03"),
        ("requirement-unmet", "gpu04"),
        ("no-platforms", "gpu04"),
        ("node-lost", "gpu05"),
        ("node-lost", "gpu06"),
    }


def test_a_nodes_causes_are_its_own():
    denied = "Unable to open /dev/kfd read-write: Permission denied\n"
    text = pdsh({"n1": ran(NO_PLATFORM), "n2": (NO_PLATFORM, denied, 0)})
    result = clparse.triage(text)
    (cause,) = result.causes
    assert (cause.host, cause.id) == ("n2", "permission-denied")
    assert text.split("\n")[cause.evidence[0].line - 1] == f"n2: {denied.strip()}"
    assert [found.host for found in result.findings if found.advice == cause.fix] == ["n2"]


def test_a_waiver_names_a_node_and_is_stale_only_for_the_whole_fleet():
    waiver = '[[waivers]]\nrule = "node-lost"\nitem = "{}"\nreason = "in repair"\n'
    policy = write("policy.toml", waiver.format("n2") + waiver.format("n9"))
    result = checked(pdsh({"n1": ran(GOOD), "n2": down("n2")}), policy=policy).result
    assert result.verdict == "pass"
    assert [found.message for found in result.findings if found.kind == "policy"] == [
        "the waiver for node-lost n9 matches nothing"
    ]


@pytest.mark.parametrize("format_name", ["text", "markdown", "github", "junit", "html", "csv"])
def test_equal_findings_are_said_once(format_name):
    nodes = (
        all_ran("gpu[01-16]", text_of(POCL)) | all_ran("gpu[17-24]") | {f"gpu{n}": down(f"gpu{n}") for n in (25, 26)}
    )
    done = run(
        "check", write("fleet.txt", pdsh(nodes)), "--require", "CL_DEVICE_MAX_WORK_GROUP_SIZE>2000", "-f", format_name
    )
    said = " ".join(re.sub(r'\\|data-hosts=".*?"', "", done.stdout).split())
    assert done.returncode == 1
    assert "on gpu[17-24]" in said
    assert "no log from gpu[25-26]" in said
    assert "gpu18" not in said


def test_show():
    write("fleet.txt", dshbak(FLEET))
    assert [each["host"] for each in run_json("show", "fleet.txt", "-f", "json")["devices"]] == expand("gpu[01-03]")
    shown = run("show", "fleet.txt").stdout
    assert re.findall(r"HBM3 on (\S+)", shown) == ["gpu[01-02]", "gpu03"]
    assert "no log from gpu05" in shown


def test_diff_pairs_nodes_by_name_and_groups_changes():
    old = all_ran("gpu[01-03]") | all_ran("cpu1", text_of(POCL))
    new = all_ran("cpu1.example.org", text_of(POCL)) | all_ran("gpu[02-03]", SMALL) | all_ran("gpu01")
    fleet = compared(old, new, "CL_DEVICE_MAX_WORK_GROUP_SIZE>=1024")
    assert fleet.verdicts == {"cpu1.example.org": "pass", "gpu01": "pass", "gpu02": "fail", "gpu03": "fail"}
    assert [found.message.rpartition(" on ")[2] for found in grouped(fleet.result).findings] == ["gpu[02-03]"] * 2
    before, after = (nodes_in(pdsh(side), name)[3].reports[0] for side, name in ((old, "old.txt"), (new, "new.txt")))
    alone = clparse.compare(before, after, require=["CL_DEVICE_MAX_WORK_GROUP_SIZE>=1024"]).findings
    assert [(each.message, each.location, each.old_location) for each in alone] == [
        (each.message, each.location, each.old_location) for each in fleet.result.findings if each.host == "gpu03"
    ]


@pytest.mark.parametrize(
    ("old", "new", "rule", "verdict"),
    [
        (ran(GOOD), down("n3"), "node-lost", "inconclusive"),
        (down("n3"), down("n3"), "node-lost", "inconclusive"),
        (None, down("n3"), "node-lost", "inconclusive"),
        (ran(GOOD), None, "node-absent", "inconclusive"),
        (ran(GOOD), ran(f"{CUT}\n"), "log-incomplete", "inconclusive"),
        (ran(GOOD), ran(GOOD + SMALL), "nothing-compared", "inconclusive"),
        (None, ran(GOOD), "node-added", "pass"),
        (down("n3"), ran(GOOD), "node-added", "pass"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_node_that_cannot_be_compared(old, new, rule, verdict):
    result = compared(*(all_ran("n[1-2]") | ({"n3": side} if side else {}) for side in (old, new))).result
    assert result.verdict == verdict
    assert (rule, "n3") in hosts_by_rule(result.findings)


def test_nothing_compared_is_no_pass():
    assert compared({name: down(name) for name in ("n1", "n2")}, all_ran("n[1-2]")).result.verdict == "inconclusive"


def test_the_gate_on_needs_holds_a_new_node_to_them():
    new = all_ran("n[1-2]") | all_ran("n3", SMALL)
    fleet = compared(all_ran("n[1-2]"), new, "CL_DEVICE_MAX_WORK_GROUP_SIZE>=1024", gate="needs")
    assert fleet.verdicts == {"n1": "pass", "n2": "pass", "n3": "fail"}


def verdicts(*arguments):
    return {each["name"]: each["verdict"] for each in run_json(*arguments, "-f", "json")["nodes"]}


def test_one_baseline_against_a_fleet():
    write("fleet.txt", pdsh({"n1": ran(GOOD), "n2": with_uuid(2), "n3": ran(SMALL), "n4": down("n4")}))
    others = {"n2": "pass", "n3": "fail", "n4": "inconclusive"}
    assert verdicts("diff", write("good.txt", GOOD), "fleet.txt") == {"n1": "pass", **others}
    assert verdicts("diff", "fleet.txt", "--old-log", "n1") == others
    assert "UUID:" not in run("diff", "good.txt", "fleet.txt", "-v").stdout
    assert "--old-log NODE" in run("diff", "fleet.txt").stderr


@pytest.mark.parametrize("shell", [pdsh, dshbak])
def test_the_only_node_that_still_answers_is_no_pass(shell):
    old, new = write("old.txt", shell(all_ran("alpha,beta"))), write("new.txt", shell(all_ran("beta")))
    assert verdicts("diff", old, new) == {"alpha": "inconclusive", "beta": "pass"}


def test_log_picks_nodes():
    write("fleet.txt", pdsh(FLEET))
    assert verdicts("check", "fleet.txt", "--log", "gpu[02,05]") == {"gpu02": "pass", "gpu05": "fail"}
    assert verdicts("check", "fleet.txt", "--log", "4") == {"gpu04": "fail"}
    assert verdicts("diff", "fleet.txt", "fleet.txt", "--new-log", "gpu03") == {"gpu03": "pass"}
    assert "unknown node 'gpu3'; the nearest is 'gpu03'" in run("show", "fleet.txt", "--log", "gpu3").stderr


def test_two_runs_of_a_fleet_in_one_file():
    after = {"n1": ran(GOOD), "n2": ran(SMALL), "n3": down("n3")}
    text = f"$ pdsh -w n[1-3] clinfo\n{pdsh(all_ran('n[1-3]'))}$ pdsh -w n[1-3] clinfo\n{pdsh(after)}"
    assert verdicts("diff", write("thread.txt", text)) == {"n1": "pass", "n2": "fail", "n3": "inconclusive"}


def statuses(*paths):
    return {each.name: each.status for each in build_matrix(read_fleet(paths).nodes).nodes}


@pytest.mark.parametrize("shell", SHELLS)
def test_a_node_that_only_the_second_run_loses(shell):
    text = shell(all_ran("n[1-3]")) + shell(all_ran("n[1-2]") | {"n3": down("n3")})
    assert checked(text).verdicts == {"n1": "pass", "n2": "pass", "n3": "fail"}
    assert statuses(write("runs.txt", text))["n3"] == "lost"


@pytest.mark.parametrize(
    ("second", "lost"),
    [
        (f"$ pdsh -w n[1-3] clinfo\n{pdsh(all_ran('n[1-2]'))}", "n3"),
        (f"{pdsh(all_ran('n[1-2]'))}pdsh@login: n3: command timeout\n", "n3"),
        (pdsh({name: down(name) for name in expand("n[1-3]")}), "n[1-3]"),
        (f"$ pdsh -w n[1-2] clinfo\n{pdsh(all_ran('n[1-2]'))}", ""),
        ("$ pdsh -w n[1-3] clinfo > after.txt\n", ""),
        ("$ pdsh -w n[1-3] apt-get -q install clinfo\nn1: done\n", ""),
        ("n3: bash: nvidia-smi: command not found\npdsh@login: n3: ssh exited with exit code 127\n", ""),
    ],
    ids=lambda value: value[-30:],
)
def test_what_follows_a_log_may_be_a_later_run(second, lost):
    nodes = read(f"$ pdsh -w n[1-3] clinfo\n{pdsh(all_ran('n[1-3]'))}{second}")
    assert fold(name for name, node in nodes.items() if node.lost) == lost


def test_the_order_of_the_runs_decides():
    up, broken = pdsh(all_ran("n[1-3]")), pdsh(all_ran("n[1-2]") | {"n3": down("n3")})
    assert verdicts("diff", write("mended.txt", broken + up))["n3"] == "pass"
    stored = read(run("parse", write("broken.txt", up + broken)).stdout)
    assert list(stored) == ["n1", "n2", "n3"]
    assert stored["n3"].reports and stored["n3"].lost.startswith("in a later run, ssh: connect")


@pytest.mark.parametrize(
    "text",
    [
        parallel(all_ran("gpu[1-2]") | {"big1": ("", "Segmentation fault (core dumped)\n", 139)}),
        parallel(all_ran("gpu[1-2]") | {"big1": ("", "Login refused\n", 1)}),
        pdsh(all_ran("gpu[1-2]") | {"big1": ran("ERROR: clGetPlatformIDs(-1001)\n")}),
        f"{dshbak(all_ran('gpu[1-2]'))}big1: {NOT_FOUND}\n",
    ],
    ids=lambda text: text[-30:],
)
def test_a_failed_node_of_another_rack_is_not_missed(text):
    assert checked(text).verdicts == {"big1": "fail", "gpu1": "pass", "gpu2": "pass"}


@pytest.mark.parametrize(
    ("names", "log"),
    [("Hera,Zeus", H100), ("GPU[1-2]", H100), ("n1,n2,new", H100), ("n[1-2]", "nvidia-h100/clinfo.json")],
)
def test_more_that_is_a_fleet(names, log):
    assert list(read(pdsh(all_ran(names, text_of(log))))) == expand(names)


@pytest.mark.parametrize(
    "text",
    [
        f"{pdsh(all_ran('n[1-2]'))}python3: can't open file: not found\n",
        f"{dshbak(all_ran('n[1-2]'))}----------------\nNotes\n----------------\nAny idea?\n",
        f"$ pdsh -w n[1-4] id\n{pdsh(all_ran('n[1-4]', 'root'))}$ pdsh -w n[1-2] clinfo\n{pdsh(all_ran('n[1-2]'))}",
    ],
    ids=lambda text: text[-20:],
)
def test_no_node_is_invented(text):
    assert list(read(text)) == ["n1", "n2"]


def first_lines(text, count):
    return "".join(text.splitlines(keepends=True)[:count])


@pytest.mark.parametrize(
    "text",
    [
        f"$ parallel --tag ssh {{}} clinfo ::: n1 n2 | head -228\n{parallel(all_ran('n1'))}",
        f"$ pdsh -w n[1-2] clinfo | grep fp64\n{pdsh(all_ran('n1'))}",
        first_lines(ansible(all_ran("n[1-2]")), GOOD.count("\n") + 2),
        pdsh(all_ran("n1") | {"n2": ran(first_lines(text_of(H100_AMD), 2))}),
    ],
    ids=lambda text: text[:20],
)
def test_a_node_that_damage_took_is_unknown_and_not_lost(text):
    assert checked(text).verdicts["n2"] == "inconclusive"
    assert statuses(write("fleet.txt", text))["n2"] == "unknown"
    assert checked(run("parse", "fleet.txt").stdout).verdicts["n2"] == "inconclusive"


@pytest.mark.parametrize("shell", [pdsh, parallel, ansible, ansible_one_line])
@pytest.mark.parametrize("width", [60, 72, 120])
def test_cropping_changes_no_answer(shell, width):
    whole = shell(all_ran("gpu[01-02]"))
    cropped = nodes_in(re.sub(rf"(?m)(?<=^.{{{width}}}).+", "", whole), "new.txt")
    fleet = diff_fleet(paired_by_name(nodes_in(whole, "old.txt"), cropped), build_policy(None, (), ()))
    assert fleet.verdicts == {"gpu01": "inconclusive", "gpu02": "inconclusive"}
    assert not [node.name for node in cropped if node.lost]


def test_a_crop_that_only_a_logs_last_line_shows():
    whole = ansible(all_ran("n[1-2]", text_of(H100_AMD)))
    cropped = nodes_in(re.sub(r"(?m)(?<=^.{60}).+", "", whole), "new.txt")
    pairs = paired_by_name(nodes_in(whole, "old.txt"), cropped)
    assert diff_fleet(pairs, build_policy(None, (), ())).result.verdict == "inconclusive"


@pytest.mark.parametrize("shell", [ansible, ansible_one_line])
def test_a_node_that_ran_and_printed_nothing_is_lost(shell):
    assert read(shell({"n1": ran(""), "n2": ran(GOOD)}))["n1"].lost == "it printed nothing"


def test_cutting_the_majority_does_not_make_it_the_odd_one_out():
    cut = {f"n{number}": ran(first_lines(GOOD, 150 + number)) for number in (1, 2)}
    text = pdsh(cut | {"n3": ran(SMALL)})
    assert statuses(write("fleet.txt", text)) == {"n1": "unknown", "n2": "unknown", "n3": "differs"}


def test_an_elision_may_hide_a_heading():
    lines = dshbak({"n1": ran(GOOD), "n2": ran(text_of(POCL)), "n3": ran(SMALL)}).splitlines(keepends=True)
    nodes = read("".join([*lines[:100], "[...]\n", *lines[240:]]))
    assert [device.name for each in nodes["n1"].reports for device in each.devices] == ["NVIDIA H100 80GB HBM3"]
    assert "pthread" in nodes["fleet.txt"].reports[0].devices[0].name


def folder(files):
    for name, text in files.items():
        Path("logs", name).parent.mkdir(parents=True, exist_ok=True)
        write(f"logs/{name}", text)
    return "logs"


def test_a_gate_judges_a_folders_lost_node():
    logs = folder({"n1.txt": GOOD, "n2.txt": "", "n3.txt": "Segmentation fault\n"})
    policy = write("policy.toml", '[[waivers]]\nrule = "node-lost"\nitem = "n[2-3]"\nreason = "in repair"\n')
    assert statuses(logs) == {"n1": "alike", "n2": "lost", "n3": "lost"}
    assert run("check", logs, "--config", policy).returncode == 0
    assert run("matrix", logs, "--strict").returncode == 1
    assert run("diff", "logs/n1.txt", logs).returncode == 3
    assert run("matrix", logs).returncode == run("check", "logs/n1.txt", "logs/n2.txt").returncode == 2


@pytest.mark.parametrize(("out", "err"), [("{}.out", "{}.err"), ("1/{}/stdout", "1/{}/stderr")])
def test_a_nodes_stderr_in_a_file_of_its_own(out, err):
    logs = folder({out.format("n1"): GOOD, err.format("n1"): "", out.format("n2"): "", err.format("n2"): NOT_FOUND})
    assert {node.name: node.lost for node in read_fleet([logs]).nodes} == {"n1": None, "n2": NOT_FOUND}


def test_a_files_name_keeps_its_domain():
    names = ["a.example.org", "b.example.de.txt", "c.example.de", "d.md"]
    assert list(statuses(folder(dict.fromkeys(names, GOOD)))) == ["a.example.org", "b.example.de", "c.example.de", "d"]


@pytest.mark.parametrize("format_name", ["text", "markdown", "html"])
def test_next_steps_name_the_nodes_that_they_are_for(format_name):
    empty = ran("Number of platforms                               0\n")
    fleet = write("fleet.txt", pdsh({"gpu1": ran(GOOD), "gpu2": empty, "gpu3": ran(GOOD)}))
    assert "The cause on gpu2 is unknown" in run("check", fleet, "--format", format_name).stdout


def test_a_node_whose_json_is_cut_does_not_pass():
    whole = text_of("nvidia-h100/clinfo.json")
    Path("nodes").mkdir()
    write("nodes/n1.json", whole)
    write("nodes/n2.json", whole[: whole.index("CL_DEVICE_MAX_COMPUTE_UNITS")])
    assert [(each.rule, each.host) for each in clparse.diagnose("nodes").findings] == [("node-cut", "n2")]


@pytest.mark.parametrize("last", ["Unified memory for Host and Device", "Max compute units", "Device Vendor  "])
def test_a_node_that_crashes_after_any_line_fails(last):
    whole = text_of(H100)
    crashed = whole[: whole.index("\n", whole.index(last))] + "\nSegmentation fault (core dumped)\n"
    logs = {"n1": whole, "n2": crashed}
    write("fleet.txt", "".join(f"{host}: {line}\n" for host, log in logs.items() for line in log.splitlines()))
    assert clparse.diagnose("fleet.txt").verdict == "fail"
