"""The one classifier of lines."""

import pytest

from clparse.parse.lines import Filter, LineKind, filters_in, kind_of, prompt_of

EXAMPLES = {
    LineKind.ELISION: ["...", "  [...]", "[truncated]", "<output omitted>", "(snip)", "--", "\u2026"],
    LineKind.PROMPT: ["me@box:~$ make", "$", "# clinfo -l", "PS C:\\Users\\me>", "box% uname -r", "+ clinfo", "clinfo"],
    LineKind.FENCE: ["```"],
    LineKind.CRASH: ["Segmentation fault (core dumped)", "LLVM ERROR: out of memory", "^C"],
    LineKind.DRIVER_MESSAGE: ["MESA: warning: no device", "1 error generated."],
    LineKind.PROSE: ["and this is what I get", "Any idea?"],
    LineKind.OTHER: ["Device #0: NV134", "Wait... 3 more seconds", "+ 4 cores"],
}


@pytest.mark.parametrize(("line", "kind"), [(line, kind) for kind, lines in EXAMPLES.items() for line in lines])
def test_kinds(line, kind):
    assert kind_of(line) is kind


@pytest.mark.parametrize("prompt", ["(base) me@box:~/x$ ", "[me@box ~]# ", "$ ", "box % ", "+ ", "\u279c  ~ ", ""])
def test_a_prompt_is_split_from_its_command(prompt):
    assert prompt_of(f"{prompt}sudo clinfo -l") == prompt


@pytest.mark.parametrize(
    ("command", "filters"),
    [
        ("clinfo | grep Name", {Filter.SELECTS_LINES}),
        ("clinfo | grep -A5 Name", {Filter.KEEPS_STRETCHES}),
        ("clinfo | sort | head", {Filter.REARRANGES_LINES, Filter.KEEPS_STRETCHES}),
        ("clinfo -d 0:1", {Filter.SELECTS_A_DEVICE}),
        ("clinfo | sed s/me/you/ | tee log", set()),
    ],
)
def test_filters(command, filters):
    assert filters_in(command) == filters
