"""A real Ollama, on loopback, with the model of the llama.cpp tests. `make llama` installs it."""

import contextlib
import os
import signal
import subprocess
import tempfile
from pathlib import Path

from tests.support import llama
from tests.support.outside import cache_folder, free_port, missing, wait_until

PACKAGE = "ollama=0.24.0=cpu*"
MODEL = "smol"
MODEL_FILE = '''FROM {weights}
TEMPLATE """{{{{ range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
PARAMETER temperature 0
'''


def _program():
    return cache_folder() / "ollama" / "bin" / "ollama"


@contextlib.contextmanager
def serve():
    """Yield its base URL. Its cloud is off, and its proxy is a closed port of this machine."""
    ollama, weights = _program(), llama.paths()[1]
    if not (ollama.exists() and weights.exists()):
        missing("Ollama and its model are not installed: run `make llama`")
    port, nowhere = free_port(), f"http://127.0.0.1:{free_port()}"
    with tempfile.TemporaryDirectory() as home:
        environment = {"HOME": home, "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
        environment |= {"HTTPS_PROXY": nowhere, "HTTP_PROXY": nowhere}
        options = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        recipe = Path(home, "Modelfile")
        recipe.write_text(MODEL_FILE.format(weights=weights))
        with subprocess.Popen([ollama, "serve"], start_new_session=True, **options) as process:
            try:
                wait_until(lambda: llama.is_healthy(port, "/api/version"), "Ollama to listen")
                subprocess.run([ollama, "create", MODEL, "-f", recipe], check=True, **options)
                yield f"http://127.0.0.1:{port}/v1"
            finally:
                os.killpg(process.pid, signal.SIGKILL)  # With the child that runs the model.


if __name__ == "__main__":
    llama.install_package(PACKAGE, _program())
