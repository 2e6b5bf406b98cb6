"""Reads Markdown, reStructuredText and plain text. Child only.

Only what a reader would see is kept. Anchors are made as GitHub and Sphinx make them.
"""

import re
from collections import Counter
from collections.abc import Callable

from mediabot.services.markup import document
from mediabot.services.markup.outline import Outline, Rows
from mediabot.text import fold_accents

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)\n(\w[\w-]* *[:=].*?)\n\1\n", re.S)
_FRONT_TITLE = re.compile(r"""^title *[:=] *["']?(.*?)["']?$""", re.M | re.I)
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_HASH_HEADING = re.compile(r" {0,3}#{1,6}\s+(.*?)(?:\s#+)?")
_OWN_ANCHOR = re.compile(r"\s*\{ ?#([\w.-]+) ?\}$")
_UNDERLINE = re.compile(r"""([-=~^"'`#*+_])\1{2,}|==|--""")
_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)]|#\.)\s+|\s*(?=\|)")
_MARKDOWN_COMMENT = re.compile(r"<!--.*?-->|^ {0,3}\[[^\]\n]+\]: +\S+.*?$", re.S | re.M)
_MARKDOWN_INLINE = re.compile(
    r"(?P<ticks>`+)(?P<code>.+?)(?P=ticks)|!\[[^\]]*+\]\([^)]*+\)"
    r"|\[(?P<link>[^\[\]]*+)\](?:\([^)]*+\)|\[[^\]]*+\])"
    r"|(?<![\w*])(?P<stress>\*{1,3}|_)(?P<stressed>[^\s*_][^*]{0,300}?)(?P=stress)(?![\w*])"
    r"|</?(?:a|b|i|p|br|em|div|img|kbd|span|code|strong|details|summary|sub)\b[^<>]*+>|</sup>"
    r"|(?P<power><sup>)|\\(?P<escaped>[^\w\s])"
)
_RST_INLINE = re.compile(
    r"``(?P<code>.+?)``|(?P<role>:[\w:.-]{1,40}:)?`[~!]?(?P<link>[^`]+?)(?:\s*<[^<>`]+>)?`_{0,2}"
    r"|(?<![\w*])(?P<stress>\*{1,2})(?P<stressed>[^\s*][^*]{0,300}?)(?P=stress)(?![\w*])|\\ "
)
_DIRECTIVE = re.compile(r"(\s*)\.\.(?:\s+([\w:-]+)::\s*(.*)|\s.*)?")
_UNSEEN_DIRECTIVE = re.compile(r"toctree|index|image|raw|include|meta|highlight|contents|\w+author")


def read_text(text: str) -> Rows:
    outline = Outline()
    for line in text.splitlines():
        if not line.strip() or _ITEM.match(line):
            outline.end_paragraph()
        outline.write(f"{line} ")
    return outline.rows()


class _Reader:
    """Gathers a paragraph's lines, since inline markup may span them."""

    def __init__(self, inline: Callable[[str], str], slug: Callable[[str], str]) -> None:
        self.outline = Outline()
        self.lines: list[str] = []
        self._inline = inline
        self._slug = slug

    def add(self, line: str) -> None:
        item = _ITEM.match(line)
        if item or not line:
            self.end_paragraph()
        if line:
            self.lines.append(line[item.end() :] if item else line)

    def end_paragraph(self) -> None:
        self.outline.write(self._inline(" ".join(self.lines)))
        self.outline.end_paragraph()
        self.lines = []

    def begin_section(self, heading: str) -> None:
        self.end_paragraph()
        own = _OWN_ANCHOR.search(heading)
        heading = self._inline(_OWN_ANCHOR.sub("", heading)).strip()
        self.outline.begin_section(heading, own[1] if own else self._slug(heading))

    def rows(self) -> Rows:
        self.end_paragraph()
        return self.outline.rows()


def read_markdown(text: str) -> Rows:
    used: Counter[str] = Counter()

    def slug(heading: str) -> str:
        name = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        used[name] += 1
        return name if used[name] == 1 else f"{name}-{used[name] - 1}"

    reader, fence = _Reader(_markdown_inline, slug), ""
    text = "\n".join(line.rstrip() for line in text.splitlines())
    if front := _FRONT_MATTER.match(text):
        title, text = _FRONT_TITLE.search(front[2]), text[front.end() :]
        reader.outline.title = title[1] if title else ""
    for line in _MARKDOWN_COMMENT.sub("", text).splitlines():
        if fence:
            fence = "" if line.strip().startswith(fence) else fence
            reader.outline.write(f" {line}" if fence else " ")
        elif opening := _FENCE.match(line):
            reader.end_paragraph()
            fence = opening[1]
        elif heading := _HASH_HEADING.fullmatch(line):
            reader.begin_section(heading[1])
        elif len(reader.lines) == 1 and re.fullmatch("=+|--+", line):
            reader.begin_section(reader.lines.pop())
        else:
            reader.add(re.sub(r"^[ >]*> ?", "", line))
    return reader.rows()


def _markdown_inline(text: str) -> str:
    def visible(found: re.Match[str]) -> str:
        inner = _markdown_inline(found["link"] or found["stressed"] or "")
        return found["code"] or found["escaped"] or ("^" if found["power"] else inner)

    return text and document.unescape(_MARKDOWN_INLINE.sub(visible, text))


def read_rst(text: str) -> Rows:
    reader = _Reader(_rst_inline, _rst_slug)
    # Lines indented further belong to a comment or a directive, and are skipped.
    hidden_below: int | None = None
    for line in map(str.rstrip, text.expandtabs().splitlines()):
        if hidden_below is not None and (not line or len(line) - len(line.lstrip()) > hidden_below):
            continue
        hidden_below = None
        if directive := _DIRECTIVE.fullmatch(line):
            indent, name, argument = directive.groups("")
            reader.end_paragraph()
            if not name or _UNSEEN_DIRECTIVE.fullmatch(name):
                hidden_below = len(indent)
            elif "code" not in name:
                reader.add(
                    f"{name} {argument}" if name.startswith(("version", "dep")) else argument
                )
        elif not _UNDERLINE.fullmatch(line):
            reader.add(re.sub("::$", ":", line))
        elif len(reader.lines) == 1:
            reader.begin_section(reader.lines.pop())
    return reader.rows()


def _rst_inline(text: str) -> str:
    def visible(found: re.Match[str]) -> str:
        power = "^" if found["role"] == ":sup:" else ""
        return power + (found["code"] or found["link"] or found["stressed"] or "")

    return _RST_INLINE.sub(visible, text)


def _rst_slug(heading: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", fold_accents(heading)).lstrip("-0123456789").rstrip("-")
