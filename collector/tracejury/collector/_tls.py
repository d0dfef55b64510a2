"""TLS, for both protocols and for the commands that talk to them."""

import ssl
from dataclasses import dataclass
from pathlib import Path

import httpx

from tracejury.readers._settings import read_text
from tracejury.trajectory import TracejuryError

_CERTIFICATE_END = "-----END CERTIFICATE-----"


@dataclass(frozen=True, slots=True)
class Tls:
    cert: Path
    key: Path

    @property
    def certificate(self) -> str:
        """Our own alone: the file may also hold its issuers' and the key."""
        head = read_text(self.cert).partition(_CERTIFICATE_END)[0]
        return f"{head[head.index('-----BEGIN CERTIFICATE-----') :]}{_CERTIFICATE_END}\n"


def checked_tls(cert: Path | None, key: Path | None) -> Tls | None:
    """Neither server would say what is wrong with the files."""
    if not (cert or key):
        return None
    if not (cert and key):
        raise TracejuryError("TLS needs both tls_cert and tls_key")
    for path in (cert, key):
        read_text(path)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(cert, key, password="")
    except ssl.SSLError as error:
        raise TracejuryError(
            f"{cert} and {key} must be a certificate and its own key, in PEM, with no password"
        ) from error
    return Tls(cert, key)


def trusting(certificate: str | None, url: str) -> ssl.SSLContext:
    """That certificate alone, whatever it names; or else the usual ones, or SSL_CERT_FILE."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if certificate:
        context.load_verify_locations(cadata=certificate)
        context.check_hostname = False
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    elif url.lower().startswith("https:"):
        try:
            return httpx.create_ssl_context()
        except OSError as error:
            raise TracejuryError(f"SSL_CERT_FILE cannot be read: {error}") from error
    return context
