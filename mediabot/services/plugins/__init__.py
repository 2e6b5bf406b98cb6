"""Loads plugins, and keeps track of them while the bot runs."""
