"""The files that are made from the product's own data. `python tests/generated.py` writes them again."""

from support import FIXTURES, LOGS, ROOT, text_of

import clparse
from clparse.api.explain import RULES_BY_COMMAND, explain_rule
from clparse.model.document import encode, json_schema


def rule_reference():
    lines = [
        "# Rules",
        "",
        "What `clparse explain` says of each rule. Rule ids are stable. A severity is the default for a regression or",
        "a diagnosis, which a [policy](policy.md) can change. `python tests/generated.py` writes this page.",
    ]
    for command, rules in RULES_BY_COMMAND.items():
        lines += ["", f"## {command}"]
        for rule in rules.values():
            rows = explain_rule(rule, command).rows
            lines += ["", f"### `{rule.id}` ({rule.severity})", "", rows.pop("Means"), ""]
            lines += [f"- **{heading}:** {text}" for heading, text in rows.items()]
    return "\n".join(lines).replace("\n\n\n", "\n\n") + "\n"


def expected_json(log):
    return clparse.dumps(clparse.loads(text_of(log), name=log))


GENERATED = {
    ROOT / "docs/rules.md": rule_reference,
    ROOT / "docs/schema.json": lambda: encode(json_schema()) + "\n",
    **{FIXTURES / f"{log}.expected.json": (lambda log=log: expected_json(log)) for log in LOGS},
}

if __name__ == "__main__":
    for path, make in GENERATED.items():
        path.write_text(make(), encoding="utf-8")
