import pytest

from mediabot.features.scripts.paths import argv_of
from mediabot.runtime.errors import Unavailable
from tests.support.outside import ROOT


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "scripts"
    for name in ("scripts/a.PL", "scripts/dir.py/b.tcl", "scripts-2/out.pl", "scripts/a.sh"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    links = {
        "inside.pl": "a.PL",
        "other.py": "a.PL",
        "out.pl": "../scripts-2/out.pl",
        "away": "../scripts-2",
        "broken.pl": "nothing.pl",
        "loop.pl": "loop.pl",
    }
    for name, target in links.items():
        (root / name).symlink_to(target)
    return root


def test_the_extension_picks_the_interpreter(root):
    assert argv_of(str(root), " a.PL ") == ["perl", f"{root}/a.PL"]
    assert argv_of(str(root), "dir.py/b.tcl") == ["tclsh", f"{root}/dir.py/b.tcl"]
    assert argv_of(str(root), "inside.pl") == ["perl", f"{root}/inside.pl"]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        (" ", "empty"),
        ("{root}/a.PL", "must be relative"),
        ("dir.py/../a.PL", r"holds \.\."),
        ("dir.py\\b.tcl", "backslash"),
        ("a\0.pl", "control character"),
        ("a.sh", "must end in"),
        ("out.pl", "leads out"),
        ("away/out.pl", "leads out"),
        ("away/missing.pl", "leads out"),
        ("broken.pl", "broken link"),
        ("loop.pl", "broken link"),
        ("other.py", "another language"),
        ("dir.py", "no such file"),
        ("examples/missing.pl", "no such file"),
    ],
)
def test_bad_paths(root, path, cause):
    with pytest.raises(Unavailable, match=cause):
        argv_of(str(root), path.format(root=root))


def test_a_shipped_example_stands_in_only_where_there_is_nothing(root):
    assert argv_of(str(root), "examples/roll.py")[1] == f"{ROOT}/plugins/scripts/examples/roll.py"
    (root / "examples").mkdir()
    (root / "examples/roll.py").touch()
    assert argv_of(str(root), "examples/roll.py")[1] == f"{root}/examples/roll.py"
    (root / "examples/choose.pl").symlink_to("gone.pl")
    with pytest.raises(Unavailable, match="broken link"):
        argv_of(str(root), "examples/choose.pl")
