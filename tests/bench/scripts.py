"""What the script bridge adds to an interpreter's start, and what it costs other commands.

The bot is a real process, behind a small IRC server on loopback.
"""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from mediabot.features.scripts.paths import INTERPRETERS
from mediabot.features.scripts.protocol import data_of, encode_request
from tests.bench.peers.server import Server
from tests.bench.timing import ask, report, resident_kib
from tests.support.live import BotProcess
from tests.support.outside import ROOT, free_port
from tests.support.partyline import Operator
from tests.support.scripts import APPLY, bridge

RUNS = 150
ECHOES = 2000
EXAMPLES = {"perl": "hello_perl.pl", "python": "hello_python.py", "tcl": "hello_tcl.tcl"}
NUISANCES = {
    "sleep": "sleep 60;",
    "flood": "print STDERR 'x' x 9999 while 1;",
}


def start_directly(script):
    path = ROOT / "plugins/scripts/examples" / script
    request = encode_request("public_command", data_of("#lab", "ann"))
    began = time.perf_counter()
    subprocess.run(
        [INTERPRETERS[path.suffix], path], input=request, capture_output=True, check=True
    )
    return (time.perf_counter() - began) * 1000


def overhead(server):
    for name, script in EXAMPLES.items():
        pairs = [(start_directly(script), ask(server, f"!{name}")) for _ in range(RUNS)]
        direct, bridged = map(statistics.median, zip(*pairs, strict=True))
        added = statistics.median(through - alone for alone, through in pairs)
        print(f"{name:7} alone {direct:6.2f} ms, bridged {bridged:6.2f} ms, adds {added:.2f} ms")


def echo(server, label):
    times = []
    deadline = time.perf_counter() + 2  # Well within the scripts' time limit.
    while len(times) < ECHOES and time.perf_counter() < deadline:
        times.append(ask(server, "!echo x"))
    report(f"!echo {label}", times)


def endless_line(bot, server, port):
    before = resident_kib(bot.process)
    with Operator(port) as stranger:
        for _ in range(200):
            stranger.socket.sendall(b"x" * (1 << 20))
        echo(server, "beside a silent partyline client")
        grown = resident_kib(bot.process) - before
        print(f"200 MiB with no line end on the partyline: {grown:+} KiB")


def main():
    server, port = Server({"#lab": ["ann"]}), free_port()
    routes = [f"{name}=examples/{script}" for name, script in EXAMPLES.items()]
    routes += [f"{name}={name}.pl" for name in NUISANCES]
    settings = f"[main]\nPARTYLINE_PORT={port}\n" + bridge(f"{APPLY}ROUTES={','.join(routes)}")
    with tempfile.TemporaryDirectory() as folder:
        (scripts := Path(folder, "plugins/scripts")).mkdir(parents=True)
        for name, code in NUISANCES.items():
            (scripts / f"{name}.pl").write_text(code)
        bot = BotProcess(Path(folder), server.port, settings).start()
        try:
            assert server.wait(lambda: server.who_rows, 20), bot.output
            overhead(server)
            echo(server, "with no script running")
            for name in NUISANCES:
                server.send(f":ann!ann@ann.example PRIVMSG #lab :!{name}\r\n".encode() * 4)
                server.pause(0.1)
                echo(server, f"while four scripts {name}")
                server.pause(3.5)
            endless_line(bot, server, port)
        finally:
            bot.stop()
            server.close()


if __name__ == "__main__":
    main()
