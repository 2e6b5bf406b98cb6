"""The history of a network's counts, which the bot writes and the web process reads."""
