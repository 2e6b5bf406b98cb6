"""TLS contexts. Importing this module loads OpenSSL, so it is imported on first use."""

import os
import socket
import ssl

from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Tls

WOULD_BLOCK = (ssl.SSLWantReadError, ssl.SSLWantWriteError)

_UNKNOWN_AUTHORITY = (18, 19, 20, 21)  # OpenSSL's codes for a chain that ends in no trusted root.


def client_context(tls: Tls) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if tls.fingerprint:  # `secure` compares the certificate itself.
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    elif tls.ca_file:
        try:
            context.load_verify_locations(tls.ca_file)
        except OSError as error:
            detail = f"cannot use the CA file {tls.ca_file}: {error.strerror}"
            raise Unavailable("tls", detail) from error
    elif folder := _debians_roots():
        context.load_verify_locations(capath=folder)
    elif has_system_roots():
        context.load_default_certs()
    else:
        raise Unavailable("tls", "this system has no CA certificates; install ca-certificates")
    if tls.certificate:
        _load_identity(context, tls)
    return context


def _debians_roots() -> str | None:
    """Debian keeps each root in a file too. Read one by one when needed, they save 2 MiB."""
    paths = ssl.get_default_verify_paths()
    if not (paths.cafile and paths.capath):
        return None
    bundle = os.path.join(os.path.realpath(paths.capath), "ca-certificates.crt")
    if os.path.realpath(paths.cafile) != bundle or not os.access(paths.capath, os.R_OK):
        return None
    if os.path.getmtime(bundle) > os.path.getmtime(paths.capath):  # Somebody has added to it.
        return None
    return paths.capath if any(name.endswith(".0") for name in os.listdir(paths.capath)) else None


def has_system_roots() -> bool:
    paths = ssl.get_default_verify_paths()  # Each is None where it does not exist.
    try:
        return bool(paths.cafile or (paths.capath and os.listdir(paths.capath)))
    except OSError:  # OpenSSL opens certificates by name, and needs no listing.
        return True


def server_context(tls: Tls) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    _load_identity(context, tls)
    return context


def secure(plain: socket.socket, host: str, tls: Tls) -> ssl.SSLSocket:
    """Shake hands as a client, blocking. Nothing is sent to a server that fails the check."""
    try:
        # Given text, `ssl` loads the IDNA tables, which an ASCII name does not need.
        name = host.encode() if host.isascii() else host
        secured = client_context(tls).wrap_socket(plain, server_hostname=name)
    except ssl.SSLCertVerificationError as error:
        cause = f"certificate rejected: {error.verify_message}"
        if error.verify_code in _UNKNOWN_AUTHORITY:
            cause += " (for a private one, set CONN_CA_FILE or CONN_FINGERPRINT)"
        raise Unavailable("tls", cause) from error
    except ssl.SSLError as error:
        raise Unavailable("tls", f"TLS failed ({error.reason}); is this a TLS port?") from error
    if tls.fingerprint and (found := _fingerprint(secured)) != tls.fingerprint:
        secured.close()
        raise Unavailable("tls", f"certificate rejected: its fingerprint is {found}")
    return secured


def _fingerprint(secured: ssl.SSLSocket) -> str:
    import hashlib

    return hashlib.sha256(secured.getpeercert(binary_form=True) or b"").hexdigest()


def _load_identity(context: ssl.SSLContext, tls: Tls) -> None:
    try:
        # With no password given, OpenSSL would ask for one on the terminal.
        context.load_cert_chain(tls.certificate, tls.key or None, password="")
    except OSError as error:
        detail = f"cannot use the certificate {tls.certificate}: {error}"
        raise Unavailable("tls", detail) from error
