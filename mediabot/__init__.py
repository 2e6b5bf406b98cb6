"""Mediabot: an IRC bot for long-running communities."""

__version__ = "2.0.0"
