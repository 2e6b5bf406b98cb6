"""A channel's quotes."""

from . import commands
from .declaration import feature
from .personal import TABLES

__all__ = ["commands", "feature"]

feature.stores(*TABLES)
