import pytest

from tests.fuzz.targets import NAMES, Fuzzer


@pytest.mark.parametrize("name", NAMES)
def test_awkward_input_is_refused_or_used_but_never_a_bug(tmp_path, bugs, name):
    for case in Fuzzer(tmp_path, seed=1).cases(name, 300):
        given = case()
        assert not bugs, given
