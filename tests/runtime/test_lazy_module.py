import sys

import pytest

from mediabot.runtime.imports import LazyModule


def test_it_loads_at_the_first_use_and_then_is_the_module(tmp_path, monkeypatch):
    (tmp_path / "slow_tea.py").write_text("CUPS = 1")
    monkeypatch.syspath_prepend(tmp_path)
    tea = LazyModule("slow_tea")
    assert "slow_tea" not in sys.modules
    assert tea.CUPS == 1
    tea.CUPS = 2
    assert sys.modules.pop("slow_tea").CUPS == tea.CUPS == 2
    with pytest.raises(AttributeError, match="'slow_tea' has no attribute 'MILK'"):
        _ = tea.MILK
