"""A stand-in for YouTube's oEmbed and Data API, which refuses what they refuse."""

from urllib.parse import parse_qsl, urlsplit

KEY = "test-youtube-key"
OWL, STREAM = "owl_owl-owl", "livelivelv0"
VIDEOS = {
    OWL: ("Owls & larks", "Bird TV", "PT1H2M3S", "1234567", "none"),
    STREAM: ("Nest camera", "Bird TV", "P0D", "1", "live"),
}


def error(status, reason, message=""):
    return {"error": {"code": status, "message": message, "errors": [{"reason": reason}]}}, status


def answer(url, headers):
    """Return a body and a status."""
    parts = urlsplit(url)
    resource, query = parts.path.rpartition("/")[2], dict(parse_qsl(parts.query))
    if resource == "oembed":
        video = VIDEOS.get(query["url"].removeprefix("https://www.youtube.com/watch?v="))
        return ({"title": video[0], "author_name": video[1]}, 200) if video else ("Not Found", 404)
    if "X-Goog-Api-Key" not in headers:
        return error(403, "forbidden")
    if headers["X-Goog-Api-Key"] != KEY:
        return error(400, "badRequest", "API key not valid. Please pass a valid API key.")
    if resource == "search" and query["part"] in {"id", "snippet"}:
        found = [key for key, video in VIDEOS.items() if query["q"] in " ".join(video).lower()]
        hits = [{"id": {"kind": "youtube#video", "videoId": key}} for key in found]
        return {"items": hits[: int(query["maxResults"])]}, 200
    if resource == "videos" and query.get("id"):
        wanted = [key for key in query["id"].split(",") if key in VIDEOS]
        return {"items": [_video(key, query["part"].split(",")) for key in wanted]}, 200
    return error(400, "missingRequiredParameter")


def _video(key, parts):
    title, author, duration, views, state = VIDEOS[key]
    whole = {
        "snippet": {"title": title, "channelTitle": author, "liveBroadcastContent": state},
        "contentDetails": {"duration": duration},
        "statistics": {"viewCount": views},
    }
    return {"id": key} | {part: whole[part] for part in parts}
