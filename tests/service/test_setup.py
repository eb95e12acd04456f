import base64
import hashlib
import json
import threading
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import parse_qsl, urlsplit

import pytest

from pbmserver import config
from pbmserver.mail.auth import oauth_login
from pbmserver.mail.auth.access import AccessError
from tests.helpers.loopback_services import token_server
from tests.helpers.server import JUDGE, letter

TOKENS = {"access_token": "access", "refresh_token": "refresh", "expires_in": 3600}


@pytest.mark.parametrize("preset", ["gmail", "fastmail", "microsoft365"])
def test_a_preset_is_checked_and_takes_letters_without_its_secret(club, preset, monkeypatch):
    monkeypatch.delenv("PBM_PASSWORD")
    assert club.cli("init", "--preset", preset, "--address", JUDGE).exit_code == 0
    checked = club.cli("check")
    assert checked.exit_code == 0 and checked.output.count("Warning") == 1
    assert club.cli("deliver", input=letter("ann", "help")).exit_code == 0
    loaded = config.load(club.path)
    assert loaded.receive.remote.tls == "implicit" and loaded.send.remote.tls != "none" and loaded.send.quota


@pytest.mark.parametrize(
    "text, fix",
    [
        ('[login]\npassword = "hunter2"', "password_env"),
        ("[login]\npassword = hunter2", "in quotes"),
        ('[login]\npassword_env = "hunter2"', "variable's name"),
        ('[send]\nsmtp = "smtp://me:hunter2@relay.example:25"', "host and port"),
        ('[send]\nsmtp = "relay.example:25"\ntls = "none"', "loopback only"),
        ('[send]\nsmtp = "relay.example:25"\nquota = "lots"', "500/day"),
        ('[receive]\nimap = "imap.example:993"', "needs a .login"),
        ('[login]\noauth = "other"\nclient_id = "x"\ntoken_url = "http://id.example/t"', "https"),
        ('[send]\nsmtp = "relay.example:25"\n[send.login]\nusr = "x"', "send.login.usr.*user"),
    ],
)
def test_a_bad_setting_names_its_fix_and_no_secret(club, text, fix):
    club.configure(text)
    with pytest.raises(config.ConfigError, match=fix) as error:
        config.load(club.path)
    assert "hunter2" not in str(error.value).replace(str(club.path), "")


def oauth(club, url, key):
    club.configure(f'[login]\noauth = "other"\nclient_id = "pbm"\ntoken_url = "{url}/t"\n{key} = "{url}/ask"')
    return config.load(club.path).send.login.credentials


def test_login_by_device_code_and_a_revoked_token(club):
    offer = {"verification_uri": "page", "user_code": "WXYZ", "device_code": "d", "interval": 0}
    answers = iter([offer, {"error": "authorization_pending"}, TOKENS, {"error": "invalid_grant"}])
    with token_server(lambda path, form: next(answers)) as url:
        account = oauth(club, url, "device_url")
        assert "WXYZ" in club.cli("login").output
        assert account.secret() == "access"
        with pytest.raises(AccessError, match="pbmserver login"):
            account.secret(renew=True)


@pytest.mark.parametrize("paste", [True, False])
def test_login_by_browser(club, paste):
    asked = {}

    def answer(path, form):
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode()
        return TOKENS if (proof[:-1], form["code"]) == (asked["code_challenge"], "c") else {"error": "no"}

    def land(path):
        with closing(HTTPConnection(urlsplit(asked["redirect_uri"]).netloc)) as browser:
            browser.request("GET", path)
            browser.getresponse().read()

    def show(url):
        asked.update(parse_qsl(urlsplit(url).query))
        path = f"/?code=c&state={asked['state']}"
        return path if paste else threading.Thread(target=land, args=(path,)).start()

    with token_server(answer) as url:
        oauth_login.by_browser(oauth(club, url, "authorize_url"), show)
    assert json.loads((club.folder / "token.json").read_text())["refresh_token"] == "refresh"
