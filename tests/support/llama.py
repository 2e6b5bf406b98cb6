"""A real llama.cpp server with a small model. `make llama` puts both in the test cache."""

import contextlib
import http.client
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.outside import cache_folder, free_port, missing, wait_until

PACKAGE = "llama.cpp=9222"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"  # Apache-2.0.
CONVERTER_NEEDS = ["gguf==0.19.0", "numpy", "huggingface_hub"]
KEY = "llama-key"


def paths():
    folder = cache_folder()
    return folder / "llama" / "bin" / "llama-server", folder / "smollm2-135m.gguf"


def install_package(package, program):
    if not program.exists():
        if not shutil.which("micromamba"):
            sys.exit(f"micromamba is needed to install {program.name}")
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", program.parents[1]]
        subprocess.run([*create, "--override-channels", "-c", "conda-forge", package], check=True)


def install():
    server, model = paths()
    install_package(PACKAGE, server)
    if not model.exists():
        with tempfile.TemporaryDirectory(dir=model.parent) as work:
            python, made = Path(work, "bin", "python"), Path(work, model.name)
            subprocess.run([sys.executable, "-m", "venv", work], check=True)
            subprocess.run([python, "-m", "pip", "install", "-q", *CONVERTER_NEEDS], check=True)
            convert = [python, "-I", Path(__file__).with_name("make_gguf.py"), MODEL, made]
            subprocess.run(convert, env={**os.environ, "HF_HOME": work}, check=True)
            made.rename(model)


def is_healthy(port, path="/health"):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=5)
    with contextlib.closing(connection), contextlib.suppress(OSError):
        connection.request("GET", path)
        return connection.getresponse().status == 200
    return False


@contextlib.contextmanager
def serve(model=None):
    """Yield the base URL of a server on one thread, which always gives the same reply."""
    server, model = paths()[0], model or paths()[1]
    if not (server.exists() and model.exists()):
        missing("llama.cpp and its model are not installed: run `make llama`")
    port = free_port()
    options = "--alias smol -t 1 -tb 1 -np 1 -c 4096 --temp 0 --cache-ram 0 --offline --no-ui"
    place = ["--host", "127.0.0.1", "--port", str(port), "--api-key", KEY]
    command = [server, "-m", model, *place, *options.split()]
    threads = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, env=threads, stdout=quiet, stderr=quiet) as process:
        try:
            wait_until(lambda: is_healthy(port), "llama.cpp to load its model", 60)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


if __name__ == "__main__":
    install()
