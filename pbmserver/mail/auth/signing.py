"""DKIM signatures on our own mail. They are RSA, because Gmail does not verify Ed25519."""

import base64
from pathlib import Path

from pbmserver.mail.auth.access import AccessError, read_secret, write_secret

KEY_BITS = 2048
# Signed even when absent, so that nobody can add one on the way.
_SIGNED = (
    b"from from to cc reply-to subject date message-id in-reply-to references mime-version"
    b" content-type content-transfer-encoding auto-submitted list-unsubscribe"
).split()


def make_key(path: Path) -> None:
    from cryptography.hazmat.primitives.asymmetric import rsa
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    key = rsa.generate_private_key(65537, KEY_BITS)
    write_secret(path, key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode())


class Signer:
    def __init__(self, key_file: Path, selector: str, domain: str) -> None:
        """Raises `AccessError` unless the file holds a key that receivers will accept."""
        from cryptography.exceptions import UnsupportedAlgorithm
        from cryptography.hazmat.primitives import serialization as forms
        from cryptography.hazmat.primitives.asymmetric import rsa

        try:
            key = forms.load_pem_private_key(read_secret(key_file).encode(), None)
        except (ValueError, TypeError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, rsa.RSAPrivateKey) or key.key_size < 1024:
            fix = f"Make one with `openssl genrsa -out {key_file.name} {KEY_BITS}`."
            raise AccessError(f"{key_file} is not an unencrypted RSA key of 1024 bits or more. {fix}")
        self._key = key.private_bytes(
            forms.Encoding.PEM, forms.PrivateFormat.TraditionalOpenSSL, forms.NoEncryption()
        )
        public = key.public_key().public_bytes(forms.Encoding.DER, forms.PublicFormat.SubjectPublicKeyInfo)
        self.public_key = base64.b64encode(public).decode()
        self.selector, self.domain = selector, domain

    def sign(self, message: bytes) -> bytes:
        import dkim

        signature: bytes = dkim.sign(
            message,
            self.selector.encode(),
            self.domain.encode(),
            self._key,
            canonicalize=(b"relaxed", b"relaxed"),
            include_headers=_SIGNED,
        )
        return signature + message
