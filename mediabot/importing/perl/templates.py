"""Rewrites a template of the Perl bot so that it gives the same answers here.

Over there a short placeholder counts even inside a word, `%d` only between spaces, and `%%` and
`%1` are text.
"""

import re

_PART = re.compile(
    r"%(?:nick|channel|date|time)%"
    # These came with its later versions, and mean the same here.
    r"|%(?:args|target|command|yesno|bool)%|%(?:rand|random|choose|choice)\{(?:\\.|[^\\{}])*\}"
    r"|(?<![^ ])%d{1,3}(?![^ ])"
    r"|%(?P<short>on|[nNrRsbBc])(?P<glued>(?=\w))?"
    r"|(?P<text>%)(?=%|\{|[1-9](?!\w)|d{1,3}(?!\w)|[^\W\d]\w*%)"
)


def translate(template: str) -> str:
    return _PART.sub(_rewritten, template)


def _rewritten(part: re.Match[str]) -> str:
    if part["text"]:
        return "%%"
    return f"%{{{part['short']}}}" if part["glued"] is not None else part[0]
