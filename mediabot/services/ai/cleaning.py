r"""Reduces a model's prose to one plain line.

Markdown, links, citation marks and stray `\n` go. Code, quoted escapes and paths stay as they are.
"""

import re

from mediabot.services.links import remove_links
from mediabot.text import plain

INPUT_MAX_CHARS = 4000  # Five times what two IRC lines hold. Longer input is cut.

_LINKED_CITATION = re.compile(r" ?\(\[[^\]\n]{0,200}\]\((?:[^\s()]|\([^\s()]*\))*\)\)")
_MARKDOWN_LINK = re.compile(r"!?\[([^\]\n]{0,200})\]\((?:\w+:|/|www\.)(?:[^\s()]|\([^\s()]*\))*\)")
_CITATION_MARK = re.compile(
    r" ?(?<!\w)\[\^?\d{1,2}(?:, ?\d{1,2})*\]| ?【[^】]{0,80}】| [\[(]p\d\d?(?:, ?p\d\d?)*[\])]"
)
_VERBATIM = re.compile(
    r"```(?:\w*\n)?(?P<block>.*?)```|`(?P<code>[^`\n]+)`"
    r"|\"[^\"\n\\]{0,60}\\[^\"\n]{1,60}\"|(?<!\w)'[^'\s\\]*\\[^'\s]+'"
    r"|[«“] ?\S{0,20}\\\S{1,20} ?[»”]"
    r"|(?<!\w)(?:[A-Za-z]:|\\(?=\\\w)|%\w+%|(?<!\S)\.\.?|~|HK[A-Z_]+)\\\S+"
    r"|(?<!\S)\w+(?:\\\w+)+\.[a-z]{1,4}\b|(?<=\w )(?:\\[nrt])+(?= [a-z(]|[,.])",
    re.S,
)
_HELD = re.compile("\0(\\d+)\0")
_STRAY_BREAK = re.compile(r"\\{1,2}r\\{1,2}n|\\{1,2}n|<br ?/?>| •(?= )")
_EMPHASIS = re.compile(
    r"(?<![\w*])(\*{1,3}|~~|__(?=[^_]* )|_(?!_))(?=[^\s*_])(.{1,400}?)(?<=[^\s*])\1(?![\w*])"
)
_BLOCK_MARK = re.compile(r"#{1,6} +|> +|[-*_=|: ]{3,}$")
_BULLET = re.compile(r"[-*+•–] +")
_NUMBERED = re.compile(r"\d{1,2}[.)] +")
_CLAIM_OF_PROOF = re.compile(r"^\W*(?:verified|vérifiée?)(?: answer)? ?[:.\])–—-]+ *", re.I)


def clean(text: str) -> str:
    held: list[str] = []

    def hold(found: re.Match[str]) -> str:
        held.append(found["block"] or found["code"] or found[0])
        return f"\0{len(held) - 1}\0"

    # Formatting codes go first, so that none can hide a link from what follows.
    text = "\n".join(map(plain, text[:INPUT_MAX_CHARS].splitlines()))
    text = _MARKDOWN_LINK.sub(r"\1", _LINKED_CITATION.sub("", text))
    text = _CITATION_MARK.sub("", _VERBATIM.sub(hold, text))
    lines = _STRAY_BREAK.sub(lambda found: "\n• " if "•" in found[0] else "\n", text).split("\n")
    text = _join([line for line in map(str.strip, lines) if line])
    for _ in range(2):  # Italics inside bold.
        text = _EMPHASIS.sub(r"\2", text)
    text = _HELD.sub(lambda found: held[int(found[1])], text.replace("`", ""))
    return _CLAIM_OF_PROOF.sub("", without_links(text))


def without_links(text: str) -> str:
    return plain(remove_links(plain(text)))


def _join(lines: list[str]) -> str:
    joined = ""
    for line in lines:
        if mark := _BLOCK_MARK.match(line):
            line = line[mark.end() :]
        if item := _BULLET.match(line) or (len(lines) > 1 and _NUMBERED.match(line)):
            line = line[item.end() :]
            joined += ";" if joined.rstrip("*_")[-1:] not in ".,;:!?" else ""
        joined += f" {line}" if joined and line else line
    return joined
