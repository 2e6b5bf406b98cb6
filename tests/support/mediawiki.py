"""A real MediaWiki with TextExtracts, on SQLite and PHP's own server, on loopback.

`python -m tests.support.mediawiki` unpacks Debian's packages into the test cache. To install them
would also start Apache. PHP itself must be installed.
"""

import contextlib
import socket
import subprocess
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape

from tests.support.ircd import unpack
from tests.support.outside import cache_folder, free_port, missing, program, wait_until

PACKAGES = {"mediawiki": ["mediawiki", "mediawiki-classes"]}
# Without these, PHP cannot open a connection, so the wiki can contact nothing.
OFFLINE = [
    "-dallow_url_fopen=0",
    "-ddisable_functions=curl_exec,curl_multi_exec,fsockopen,pfsockopen,stream_socket_client,mail",
]
# The hook marks a page as Wikipedia's Disambiguator does. Debian's package lacks that extension.
SETTINGS = """
wfLoadExtension('TextExtracts', "$IP/extensions-core/TextExtracts/extension.json");
$wgPingback = false;
$wgJobRunRate = 0;
$wgCacheDirectory = false;
$wgHooks['ParserAfterParse'][] = function ($parser, $text) {
    if (strpos($text, 'may refer to') !== false) {
        $parser->getOutput()->setPageProperty('disambiguation', '');
    }
};
"""


def _is_listening(port):
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
        return True
    return False


def _dump(pages):
    entries = "".join(
        f"<page><title>{escape(title)}</title><ns>0</ns><revision><contributor><ip>127.0.0.1</ip>"
        f"</contributor><text>{escape(text)}</text></revision></page>"
        for title, text in pages.items()
    )
    return f"<mediawiki>{entries}</mediawiki>"


@contextlib.contextmanager
def serve(pages):
    """Yield the API's URL of a wiki that has these pages of wikitext, by title."""
    php, root = [program("php"), *OFFLINE], cache_folder() / "mediawiki/usr/share/mediawiki"
    if not root.is_dir():
        missing("MediaWiki is not unpacked; `make test` does that on Debian")
    port = free_port()
    with tempfile.TemporaryDirectory() as work:
        settings, url = Path(work, "LocalSettings.php"), f"http://127.0.0.1:{port}"
        environment = {"MW_CONFIG_FILE": str(settings), "MW_INSTALL_PATH": str(root)}

        def maintain(script, *words, text=""):
            command = [*php, root / "maintenance" / script, *words]
            done = subprocess.run(
                command, env=environment, input=text, text=True, capture_output=True, check=False
            )
            assert done.returncode == 0, done.stdout + done.stderr

        places = ["--dbpath", work, "--confpath", work, "--server", url, "--scriptpath", ""]
        maintain("install.php", "--dbtype=sqlite", *places, "--pass=only-a-test-wiki", "Lab", "Ann")
        settings.write_text(settings.read_text() + SETTINGS)
        maintain("importDump.php", text=_dump(pages))
        command, quiet = [*php, "-S", f"127.0.0.1:{port}", "-t", root], subprocess.DEVNULL
        with subprocess.Popen(command, env=environment, stdout=quiet, stderr=quiet) as process:
            try:
                wait_until(lambda: _is_listening(port), "PHP to listen")
                yield f"{url}/api.php"
            finally:
                process.kill()


if __name__ == "__main__":
    unpack(PACKAGES)
