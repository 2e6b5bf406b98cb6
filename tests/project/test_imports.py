"""The architecture's rules on who may import what."""

import ast
import functools
import subprocess
import sys
from importlib.util import resolve_name

import pytest

from mediabot import plugin
from tests.support.live import ENVIRONMENT
from tests.support.outside import ROOT

pytestmark = pytest.mark.invariant

ROWS = [
    {"__init__", "runtime", "config", "text", "i18n"},
    {"irc", "store"},
    {"core"},
    {"services"},
    {"plugin"},
    {"features", "web"},
    {"cli", "app", "built_in", "importing", "testing", "__main__"},
]
ROW = {part: number for number, row in enumerate(ROWS) for part in row} | {"adapters": 0}
OUTSIDE = {"socket", "ssl", "selectors", "select", "subprocess", "threading", "queue"} | {
    "urllib.request",
    "http.client",
    "http.server",
    "socketserver",
}
FORBIDDEN = {"asyncio", "multiprocessing", "concurrent", "pickle"}
WALL_CLOCK = {"time.time", "time.monotonic", "time.sleep", "datetime.now", "date.today"}
HEAVY = {"ssl", "hashlib", "urllib.request", "http.client", "http.server", "subprocess"} | {
    "dataclasses",
    "inspect",
    "email",
    "html",
    "xml",
    "shutil",
    "tempfile",
    "pathlib",
    "decimal",
    "zoneinfo",
    "mediabot.features.upkeep.metrics",
    "ctypes",
    "mediabot.importing",
    "mediabot.testing",
    "mediabot.store.backups",
    "mediabot.services.ai.models",
    "mediabot.services.console",
    "mediabot.services.markup",
    "mediabot.services.plugins.manager",
    "mediabot.features.council.conversation",
    "mediabot.features.moderation.moderator",
    "mediabot.features.partyline.server",
    "mediabot.features.reminders.commands",
    "mediabot.features.rss.commands",
    "mediabot.features.filters.screen",
    "mediabot.features.selfcare.channels",
    "mediabot.services.chanserv",
    "mediabot.features.scripts.bridge",
    "mediabot.features.talkers.sender",
}
SOURCES = sorted((ROOT / "mediabot").rglob("*.py"))
PLUGINS = sorted([*ROOT.glob("plugins/*.py"), *ROOT.glob("plugins/*/*.py")])
each_source = pytest.mark.parametrize(
    "path", SOURCES + PLUGINS, ids=lambda path: str(path.relative_to(ROOT))
)


def place(path):
    """A plugin that ships with the bot is held to the rules of a built-in feature."""
    top, *parts = path.relative_to(ROOT).with_suffix("").parts
    return ("features", *parts) if top == "plugins" else tuple(parts)


def absolute(name, path):
    return resolve_name(name, ".".join(path.relative_to(ROOT).parts[:-1]))


def imported_by(node, path):
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        assert node.level == 0 or place(path)[0] == "features", "only features import relatively"
        module = absolute("." * node.level + (node.module or ""), path)
        return [f"{module}.{alias.name}" for alias in node.names]
    return []


@functools.cache
def nodes_of(path):
    """Return every node of a file's syntax tree, starting with the module."""
    return list(ast.walk(ast.parse(path.read_text())))


def imports(path):
    for node in nodes_of(path):
        yield from imported_by(node, path)


@each_source
def test_imports_point_downward_or_to_the_standard_library(path):
    part, *inner = place(path)
    for name in imports(path):
        package, *rest = name.split(".")
        if package == "pytest":
            assert place(path) == ("testing", "fixtures")
        elif package == "plugins":
            assert path.parent == ROOT / package / rest[0], name
        elif package != "mediabot":
            assert package in sys.stdlib_module_names - FORBIDDEN, name
            assert package != "ctypes" or inner[-1:] == ["old_passwords"], name
            touches_outside = any(f"{name}.".startswith(f"{each}.") for each in OUTSIDE)
            assert not touches_outside or part in {"adapters", "web"}, name
        elif rest[0] == "testing":
            assert part == "testing", name
        elif part == "features":
            assert rest[0] in {"plugin", "services"} or rest[:2] == [part, inner[0]], name
        elif rest[0] == "adapters":
            assert part == "adapters" or part in ROWS[-1], name
        elif rest[0] not in {part, "__version__"}:
            shares_a_row = ROW[part] == ROW[rest[0]] and ROW[part] in {0, len(ROWS) - 1}
            assert ROW[rest[0]] < ROW[part] or shares_a_row, name


@pytest.mark.parametrize("path", PLUGINS, ids=lambda path: str(path.relative_to(ROOT)))
def test_a_shipped_plugin_imports_only_the_public_names(path):
    public = {f"mediabot.plugin.{name}" for name in plugin.__all__}
    for name in imports(path):
        if name.startswith("mediabot"):
            assert name in public or name.startswith("mediabot.services."), name
            assert name in public or not ("._" in name or ".core_storage" in name), name


@each_source
def test_only_adapters_read_the_clock_and_nothing_evaluates_text(path):
    calls = [node for node in nodes_of(path) if isinstance(node, ast.Call)]
    called = {ast.unparse(call.func) for call in calls}
    assert not called & {"eval", "os.system", "os.popen"}
    assert place(path)[0] == "adapters" or not (called | set(imports(path))) & WALL_CLOCK


@each_source
def test_a_lazy_module_is_the_one_that_the_type_checker_sees(path):
    tree, checked = nodes_of(path)[0], 0
    for node in tree.body:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            seen = {name for each in node.body for name in imported_by(each, path)}
            for assignment in (each for each in node.orelse if isinstance(each.value, ast.Call)):
                name = absolute(assignment.value.args[0].value, path)
                assert name in seen
                assert f".{name}".endswith(f".{assignment.targets[0].id}")
                checked += 1
    calls = (node.func for node in nodes_of(path) if isinstance(node, ast.Call))
    assert checked == sum(ast.unparse(each) == "LazyModule" for each in calls)


def test_no_feature_looks_among_the_loaded_modules():
    for path in [*(ROOT / "mediabot/features").rglob("*.py"), *PLUGINS]:
        nodes = nodes_of(path)
        names = {ast.unparse(each) for each in nodes if isinstance(each, ast.Attribute)}
        assert not {*names, *imports(path)} & {"sys.modules", "importlib"}, path


def test_an_idle_bot_loads_no_heavy_module(tmp_path):
    (tmp_path / "mediabot.conf").write_text("[connection]\nCONN_SERVER=127.0.0.1:1\nCONN_TLS=0")
    program = (
        "import signal, sys\n"
        "from mediabot.cli import main\n"
        "signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGTERM))\n"
        "from mediabot import app\n"
        "serve = app.serve\n"
        "app.serve = lambda *parts: (signal.setitimer(0, 0.3), serve(*parts))\n"
        "main(['run'])\n"
        "print(*sys.modules)"
    )
    command = [sys.executable, "-S", "-c", program]
    loaded = subprocess.check_output(command, cwd=tmp_path, env=ENVIRONMENT, text=True, timeout=60)
    assert "mediabot.core.network.session" in loaded.split()
    assert not HEAVY.intersection(loaded.split())


@pytest.mark.parametrize("name", ["launcher", "mediabot-new", "web-settings"])
def test_the_debian_packages_scripts_import_what_exists(name):
    for node in ast.parse((ROOT / ".debian" / name).read_text()).body:
        if isinstance(node, ast.ImportFrom):
            module = __import__(node.module, fromlist=[alias.name for alias in node.names])
            assert all(hasattr(module, alias.name) for alias in node.names), ast.unparse(node)
