"""A live report that can be posted: without the host's name, the user's name and the devices' UUIDs."""

import getpass
import re
from dataclasses import replace
from pathlib import Path

from clparse.model import Report
from clparse.model.document import read_document, write_document


def anonymous(report: Report) -> Report:
    text = "".join(write_document([report]))
    if len(home := str(Path.home())) > 1:
        text = re.sub(rf"(?<![\w.-]){re.escape(home)}(?![\w.-])", "~", text)
    # Elsewhere than in a path, the name may be a word such as "amd" or "root".
    text = re.sub(rf"(?<=[/-]){re.escape(getpass.getuser())}(?![\w.])", "USER", text)
    (report,) = read_document(text, report.source.name).reports
    for device in report.devices:
        for name in [name for name in device.properties if re.search("_[UL]UID", name) and "VALID" not in name]:
            del device.properties[name]
    return replace(report, environment=report.environment and replace(report.environment, host=""))
