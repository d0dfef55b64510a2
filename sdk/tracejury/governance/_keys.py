"""Ed25519 keys. The library is imported on first use, since most agents never sign anything."""

import os
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


class SigningKey:
    """A private key. Its public half and its signatures are hex text."""

    def __init__(self, key: "Ed25519PrivateKey") -> None:
        self._key = key
        self.public = key.public_key().public_bytes_raw().hex()

    @classmethod
    def generate(cls) -> Self:
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        return cls(Ed25519PrivateKey.generate())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """From a PEM file, as `save` or `openssl genpkey -algorithm ed25519` writes it."""
        from pathlib import Path

        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
        from cryptography.hazmat.primitives.serialization import load_pem_private_key

        try:
            key = load_pem_private_key(Path(path).read_bytes(), None)
        except (TypeError, ValueError):
            key = None
        if not isinstance(key, Ed25519PrivateKey):
            raise ValueError(f"{path} is not an unencrypted Ed25519 private key in PEM form")
        return cls(key)

    def save(self, path: str | os.PathLike[str]) -> None:
        """To a new file that only its owner can read."""
        from cryptography.hazmat.primitives import serialization as forms

        pem = self._key.private_bytes(
            forms.Encoding.PEM, forms.PrivateFormat.PKCS8, forms.NoEncryption()
        )
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(pem)

    def sign(self, text: str) -> str:
        return self._key.sign(text.encode()).hex()


def is_signed(public: str, text: str, signature: str) -> bool:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(public))
        key.verify(bytes.fromhex(signature), text.encode())
    except (InvalidSignature, ValueError):
        return False
    return True


def check_public_key(name: str, value: object) -> None:
    hex_digits = set("0123456789abcdefABCDEF")
    if not isinstance(value, str) or len(value) != 64 or not set(value) <= hex_digits:
        raise ValueError(f"{name} must be a public key: 64 hex digits")
