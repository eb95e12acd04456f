"""Letters that openssl has signed or encrypted."""

import shutil
import subprocess

import pytest

from tests.helpers.raw_mail import extracted, redacted


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl signs and encrypts the letters")
def test_opaque_smime_is_read_and_encrypted_mail_is_explained(tmp_path):
    def openssl(words):
        inner = b"Content-Type: text/plain\r\n\r\n" + b"A Par - Bur swordfish\r\n" * 400
        run = subprocess.run(
            ["openssl", *words.split()], input=inner, cwd=tmp_path, capture_output=True, check=True
        )
        return run.stdout

    openssl("req -x509 -newkey rsa:1024 -nodes -keyout key -out cert -subj /CN=ann")
    for way in ("", "-stream"):
        signed = openssl(f"smime -sign -nodetach -signer cert -inkey key {way}")
        assert extracted(signed).text.splitlines() == ["A Par - Bur swordfish"] * 400
        assert redacted(signed, lambda text: text.replace("swordfish", "***")).count(b"Bur ***") == 400
    assert "without encryption" in extracted(openssl("smime -encrypt -aes128 cert")).notes[0]
