"""Writes JUnit XML, which GitLab, Jenkins and most CI systems display."""

from collections import Counter
from xml.etree import ElementTree

from clparse.model.findings import Finding
from clparse.render.escaping import inert, inert_markup, printable
from clparse.render.views import Outcome, explanation, headline


def _case(suite: ElementTree.Element, found: Finding) -> None:
    name = " ".join(filter(None, (found.rule, found.item or found.property)))
    case = ElementTree.SubElement(
        suite, "testcase", classname=printable(found.device or "machine"), name=printable(name)
    )
    if found.location and found.location.line:
        case.attrib |= {"file": printable(found.location.file), "line": str(found.location.line)}
    if found.fails:
        detail = ElementTree.SubElement(case, "failure", message=printable(found.message), type=found.severity)
    elif found.waived or found.kind == "unknown":
        reason = f"waived: {found.waived}" if found.waived else found.message
        detail = ElementTree.SubElement(case, "skipped", message=printable(reason))
    else:
        detail = ElementTree.SubElement(case, "system-out")
    detail.text = "\n".join(inert(printable(line)) for line in (headline(found), *explanation(found)))


def outcome(view: Outcome) -> str:
    """Return a test suite with a case for each finding."""
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name=f"clparse {view.command}")
    # Always one case, so that a clean run is not an empty suite and an inconclusive one is not green.
    verdict = ElementTree.SubElement(suite, "testcase", classname="clparse", name="the logs are conclusive")
    if view.result.verdict == "inconclusive":
        ElementTree.SubElement(verdict, "error", message=f"inconclusive: {view.tally}")
    for section in view.sections:
        if view.verbose or not section.minor:
            for found in section.findings:
                _case(suite, found)
    # GitLab shows only one of several cases with the same name.
    seen: Counter[tuple[str, str]] = Counter()
    for case in suite:
        key = case.attrib["classname"], case.attrib["name"]
        seen[key] += 1
        if seen[key] > 1:
            case.attrib["name"] += f" ({seen[key]})"
    counts = {
        name: str(len(suite.findall(f"testcase/{tag}")))
        for name, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped"))
    }
    for element in (root, suite):
        element.attrib |= {"tests": str(len(suite)), **counts}
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + inert_markup(ElementTree.tostring(root, "unicode")) + "\n"
