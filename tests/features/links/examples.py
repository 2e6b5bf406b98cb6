"""What the examples of these commands need before they can run."""

import re

from mediabot.testing.fakes import response
from tests.support import youtube
from tests.support.examples import given


def youtube_answers(bot):
    def find_the_owl(request):
        url = re.sub(r"\bq=[^&]*", "q=owl", request.url)
        return response(request, *youtube.answer(url, request.headers))

    bot.http.answer = find_the_owl


SET_UP = dict.fromkeys(
    ["yt", "yt search"], given(youtube_answers, settings=f"[main]\nYOUTUBE_APIKEY={youtube.KEY}")
)
