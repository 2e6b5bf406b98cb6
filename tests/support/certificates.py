"""A throwaway authority and two certificates, whatever OpenSSL configuration the machine has."""

import os
import ssl
import subprocess
from hashlib import sha256

from tests.support.outside import program


class Certificates:
    def __init__(self, folder):
        self._folder = folder
        self.ca = self._issue("ca", "basicConstraints=critical,CA:TRUE", "keyUsage=keyCertSign")
        self.server = self._issue("server", "subjectAltName=IP:127.0.0.1,IP:::1,DNS:localhost")
        self.client = self._issue("client", "extendedKeyUsage=clientAuth")
        self.server_key = folder / "server.key"
        self.client_key = folder / "client.key"
        self.fingerprint = sha256(ssl.PEM_cert_to_DER_cert(self.server.read_text())).hexdigest()

    def server_context(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.server, self.server_key)
        return context

    def _issue(self, name, *extensions):
        command = [program("openssl"), "req", "-x509", "-noenc", "-days", "7"]
        command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
        command += ["-subj", f"/CN=test {name}", "-keyout", f"{name}.key", "-out", f"{name}.crt"]
        command += ["-CA", "ca.crt", "-CAkey", "ca.key"] if name != "ca" else []
        for extension in extensions:
            command += ["-addext", extension]
        done = subprocess.run(
            command,
            cwd=self._folder,
            env={**os.environ, "OPENSSL_CONF": os.devnull},
            capture_output=True,
            text=True,
            timeout=30,
        )
        assert done.returncode == 0, done.stderr
        return self._folder / f"{name}.crt"
