"""The whole bot on a fake clock and network, for tests. The running bot never imports this."""

from mediabot.testing.fakes import response
from mediabot.testing.harness import Harness

__all__ = ["Harness", "response"]
