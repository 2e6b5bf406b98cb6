from tests.support.council import start, vendors

__all__ = ["start", "vendors"]
