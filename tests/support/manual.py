"""Takes the examples out of the manual, so that they can be run."""

import re

from tests.support.outside import ROOT


def code_blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / "docs" / page).read_text())


def save_the_example_feature(folder):
    """Save each file as "Add a feature" says, with the feature in `plugins/`."""
    text = (ROOT / "docs/add-a-feature.md").read_text()
    for name, code in re.findall(r"(?s)[Ss]ave\sthis\sas\s`(.*?)`:\n\n```\w+\n(.*?)```", text):
        path = folder / ("plugins" if "/" in name else "") / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code)
    return folder / "plugins/tea"
