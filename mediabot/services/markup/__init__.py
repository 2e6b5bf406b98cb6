"""Feeds and web pages. Their markup is untrusted, so only a child process parses it."""
