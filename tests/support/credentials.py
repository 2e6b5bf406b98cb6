"""Looks for credentials and live data in git: `make audit`, and the hook of `make hooks`.

It needs only git and the standard library, and never prints what it finds.
A line that says `not a credential` is passed over.
"""

import argparse
import re
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

SAMPLE = "mediabot.sample.conf"
# As in .gitignore. A test holds the two together.
REFUSED_NAMES = {
    "live configuration": ["mediabot*.conf*", ".env", ".env.*"],
    "a key": ["*.key", "*.pem", "*.p12", "*.pfx", "id_rsa", "id_ecdsa", "id_ed25519"],
    "a database": ["*.db", "*.db-*", "*.sqlite", "*.sqlite3"],
}
REFUSED_FOLDER = "var"
PARDON = "not a credential"
SHAPES = {
    "a private key": r"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----",
    "an OpenAI or Anthropic key": r"\bsk-(?=[\w-]*\d)(?=[\w-]*[A-Z])[\w-]{32,}",
    "a Google key": r"\bAIza[\w-]{35}",
    "a Tavily key": r"\btvly-(\w+-)?[A-Za-z0-9]{24,}",
    "a GitHub token": r"\b(gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40,})",
    "an AWS key": r"\bAKIA[A-Z0-9]{16}\b",
    "a Slack token": r"\bxox[abprs]-[\w-]{20,}",
}
HOOK = """\
#!/bin/sh
# Installed by `make hooks`.
exec python3 tests/support/credentials.py --staged
"""

_SECRET_KEY = r"(?:PASSWORD|PASS|API_?KEY|TOKEN|SECRET)"
_SETTING = re.compile(rf"[#;\s]*(?:export )?[A-Z_]*{_SECRET_KEY}\s*=\s*[^\s$<{{]")
_VALUE = re.compile(
    rf"(?i:{_SECRET_KEY}[\"']?\s*[=:]\s*[\"']?|Bearer |://[^\s/:@]{{1,64}}:(?=[^\s/@]{{1,200}}@))"
    r"([\w+/-]{16,200})"
)
_SETTINGS_FILE = re.compile(r"\.(conf|cfg|ini|env|service)\b")


def refusal(name):
    """Say what a file of this name is, if that alone keeps it out."""
    path = PurePosixPath(name)
    if name == SAMPLE:
        return None
    if path.parts[:-1][:1] == (REFUSED_FOLDER,):
        return "the bot's data"
    for what, patterns in REFUSED_NAMES.items():
        if any(fnmatchcase(part.lower(), each) for each in patterns for part in path.parts):
            return what
    return None


def findings(name, content):
    if what := refusal(name) or (content.startswith(b"SQLite format 3\0") and "a database"):
        yield f"{name}: {what}"
        return
    holds_settings = _SETTINGS_FILE.search(name)
    for number, line in enumerate(content.decode("utf-8-sig", "replace").split("\n"), 1):
        found = [what for what, shape in SHAPES.items() if re.search(shape, line)]
        if holds_settings and _SETTING.match(line):  # Even in a comment of the sample.
            found.append("a secret setting with a value")
        if any(map(_looks_random, _VALUE.findall(line))):
            found.append("a password or token")
        if found and PARDON not in line:
            yield f"{name}:{number}: {found[0]}"


def _looks_random(value):
    """Words and names seldom go from letters to digits, or back, more than a few times."""
    return len(re.findall(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])", value)) >= 4 and len({*value}) >= 10


def _git(*arguments, folder="."):
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True).stdout


def _names(*arguments, folder="."):
    return filter(None, _git(*arguments, "-z", folder=folder).decode(errors="replace").split("\0"))


def scan_tracked(folder="."):
    for name in _names("ls-files", folder=folder):
        path = Path(folder, name)
        yield from findings(name, path.read_bytes() if path.is_file() else b"")


def scan_staged():
    """What is about to be committed may differ from the files on the disk."""
    for name in _names("diff", "--cached", "--name-only", "--diff-filter=d"):
        yield from findings(name, _git("cat-file", "blob", f":0:{name}"))


def install_hook():
    hook = Path(_git("rev-parse", "--git-path", "hooks/pre-commit").decode().strip())
    if hook.exists() and hook.read_text(errors="replace") != HOOK:
        sys.exit(f"{hook} exists already. Add this to it:\n{HOOK.splitlines()[-1][5:]} || exit")
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(HOOK)
    hook.chmod(0o755)
    print(f"installed {hook}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--staged", action="store_true", help="scan the next commit")
    parser.add_argument("--install", action="store_true", help="install the pre-commit hook")
    options = parser.parse_args()
    try:
        if options.install:
            install_hook()
        elif found := list(scan_staged() if options.staged else scan_tracked()):
            sys.exit("\n".join([*found, f"Remove these, or say `{PARDON}` on a harmless line."]))
        elif not options.staged:
            print("no credential in the tracked files")
    except subprocess.CalledProcessError as error:
        sys.exit(error.stderr.decode(errors="replace").strip())


if __name__ == "__main__":
    main()
