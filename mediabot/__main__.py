"""`python3 -m mediabot`."""

from mediabot.cli import run_process

run_process()
