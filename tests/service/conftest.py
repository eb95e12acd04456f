import shutil
import ssl

import pytest

from tests.helpers import mail_daemons


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    path = tmp_path_factory.mktemp("tls") / "test.pem"
    request = (
        "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=mail.test -addext subjectAltName=IP:127.0.0.1"
    )
    mail_daemons.run(
        shutil.which("openssl"), *request.split(), "-keyout", path.with_suffix(".key"), "-out", path
    )
    return path


@pytest.fixture
def tls(certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, certificate.with_suffix(".key"))
    return context


@pytest.fixture(scope="session")
def dovecot(certificate):
    with mail_daemons.dovecot(certificate) as instance:
        yield instance


@pytest.fixture(autouse=True)
def password(monkeypatch):
    monkeypatch.setenv("PBM_PASSWORD", mail_daemons.PASSWORD)
