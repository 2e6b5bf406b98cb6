"""Made-up feeds, and a fake web that serves them to a `Harness`."""

from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Finished
from mediabot.services.markup import child
from mediabot.testing.fakes import response


def item(name, extra=""):
    link = f"https://news.test/{name}"
    return f"<item><title>{name}</title><link>{link}</link><guid>{name}</guid>{extra}</item>"


def rss(*items, title="News"):
    """Each item is a name, or its whole markup."""
    body = "".join(each if each.startswith("<") else item(each) for each in items)
    return f'<rss version="2.0"><channel><title>{title}</title>{body}</channel></rss>'


class FakeWeb(dict):
    """By URL: a body, `(body, status, headers)`, an exception, or None to stay silent.

    The real parser runs, but in this process.
    """

    def __init__(self, harness):
        self._http = harness.http
        harness.http.answer = self._answer
        harness.processes.answer = lambda program: Finished(0, child.answer(program.stdin), b"")

    @property
    def requests(self):
        return [held.request for held in self._http.all]

    def _answer(self, request):
        assert request.public_only
        page = self.get(request.url, Unavailable("transport"))
        if page is None or isinstance(page, Exception):
            return page
        return response(request, *(page if isinstance(page, tuple) else (page,)))
