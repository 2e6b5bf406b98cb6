"""Finds a web page's title, its feed, and where it sends its reader. Child only.

Comments, scripts and drawings are passed over: a `<title>` in them is not the page's.
"""

import html
import re
from collections.abc import Iterator

from mediabot.services.markup import document

TITLE_MAX_CHARS = 400
REFRESH_MAX_SECONDS = 5  # A page that waits longer before it moves on is meant to be read.

_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|svg|template|textarea|noscript)(?:\s[^<>]*+)?(?<!/)>.*?(?:</\1|\Z)"
    r"|<title(?:\s[^<>]*+)?>(?P<title>.*?)(?:</title|(?P<unfinished>\Z))"
    r"""|<(?P<name>meta|link)\s(?P<attributes>(?:[^<>"']++|"[^"]*+"|'[^']*+')*+)>""",
    re.I | re.S,
)
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")
# The titles of interstitial pages, which ask for consent or test the browser.
_GATE = re.compile(
    r"(?:just a moment|one moment,? please|un instant|un momento|please wait|redirecting|loading"
    r"|redirection|access denied|security check|robot check|ddos-guard|client challenge|captcha"
    r"|(?:human |bot )?verification(?: required)?|are you (?:a )?(?:robot|human)|cookie consent"
    r"|(?:please )?enable (?:javascript|cookies)|javascript is (?:disabled|required))\W*"
    r"|(?:before you continue|avant de continuer|antes de continuar|bevor sie fortfahren)"
    r"(?:\W*| (?:to|sur|vers|a) [\w. ]{1,20})|avant d.accéder à [\w. ]{1,20}"
    r"|(?:attention required! \| cloudflare|checking your browser|making sure you.re not a bot"
    r"|verify(?:ing)? (?:that )?you are (?:a )?human|pardon our interruption"
    r"|vercel security checkpoint|yahoo is part of the yahoo family).*|.* - are you a robot\?",
    re.I,
)


def read(body: bytes, content_type: str) -> tuple[str, str]:
    """Return the title, and the address that the page at once moves on to. Either may be ""."""
    text = decode(body, content_type)
    metas = {
        (meta.get("property") or meta.get("name") or meta.get("http-equiv", "")).lower(): meta
        for meta in reversed(list(_tags(text, "meta")))
    }

    def content(*names: str) -> str:
        found = (metas[name].get("content", "") for name in names if name in metas)
        return document.tidy(next(filter(None, found), ""), TITLE_MAX_CHARS)

    titles = (tag["title"] for tag in _TAG.finditer(text) if tag["unfinished"] is None)
    own = document.tidy(html.unescape(next(filter(None, titles), "")), TITLE_MAX_CHARS)
    title = _better(own, content("og:title", "twitter:title"), content("og:site_name"))
    is_useless = _GATE.fullmatch(title) or document.GARBLED in title
    return "" if is_useless else title, _refresh_target(metas.get("refresh", {}).get("content", ""))


def _better(own: str, social: str, site: str) -> str:
    """Prefer the title given for social networks if the page's own title only names the site."""
    if not social or (own and social.casefold() == site.casefold()):
        return own
    is_short = len(own.split()) <= 3 and social.casefold() not in own.casefold()
    return social if is_short or (site and _is_slogan(own, site, social)) else own


def _is_slogan(own: str, site: str, social: str) -> bool:
    """As in `Pixfeed - Share your pictures`."""
    return own.casefold().startswith(site.casefold()) and social.casefold() not in own.casefold()


def _refresh_target(content: str) -> str:
    found = re.match(r"""\s*(\d{1,5})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", content, re.I)
    return found[2].strip() if found and int(found[1]) <= REFRESH_MAX_SECONDS else ""


def feed_link(body: bytes, content_type: str) -> str:
    """Return the address of the first feed that a page offers, or ""."""
    for link in _tags(decode(body, content_type), "link"):
        is_alternate = "alternate" in link.get("rel", "").lower().split()
        if is_alternate and link.get("type", "").lower() in _FEED_TYPES and link.get("href"):
            return link["href"].strip()
    return ""


def decode(body: bytes, content_type: str) -> str:
    return document.decode(body, document.charset(content_type) or _own_charset(body))


def _tags(text: str, name: str) -> Iterator[dict[str, str]]:
    found = (tag for tag in _TAG.finditer(text) if (tag["name"] or "").lower() == name)
    return (document.attributes(tag["attributes"].removesuffix("/")) for tag in found)


def _own_charset(body: bytes) -> str:
    for meta in _tags(body.decode("latin-1"), "meta"):
        equivalent = meta.get("content", "") if "http-equiv" in meta else ""
        if name := meta.get("charset", "").strip()[:40] or document.charset(equivalent):
            # A page whose `<meta>` tag could be read as ASCII is not in UTF-16.
            return "" if name.lower().startswith("utf-16") else name
    return ""
