"""docs/security.md names exactly the tests that `make audit` runs."""

import ast
import re

from tests.support.outside import ROOT

MARK = "pytest.mark.invariant"


def marked():
    """Yield each file and test. A file that is marked whole has no test's name."""
    for path in (ROOT / "tests").rglob("test_*.py"):
        file = str(path.relative_to(ROOT / "tests"))
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.FunctionDef) and MARK in map(ast.unparse, node.decorator_list):
                yield file, node.name
            elif isinstance(node, ast.Assign) and ast.unparse(node) == f"pytestmark = {MARK}":
                yield file, ""


def listed():
    """In a row of the page, a test belongs to the file that was named last."""
    page = (ROOT / "docs/security.md").read_text().partition("## Invariants")[2]
    for file, tests in re.findall(r"`([\w/]+\.py)`((?:[:,] `test_\w+`)*)", page):
        for name in re.findall(r"test_\w+", tests) or [""]:
            yield file, name


def test_the_page_and_the_marks_agree():
    assert set(listed()) == set(marked()) != set()
