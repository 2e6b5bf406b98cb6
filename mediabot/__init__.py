"""Mediabot: an IRC bot for long-running communities."""

__version__ = "1.0.0"
