"""What the examples of these commands need before they can run."""

from tests.support.examples import given
from tests.support.scripts import bridge

SET_UP = {"scriptdryrun": given(settings=bridge(""))}
