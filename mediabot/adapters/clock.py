"""The machine's clocks."""

from time import monotonic, time


class SystemClock:
    time = staticmethod(time)
    monotonic = staticmethod(monotonic)
