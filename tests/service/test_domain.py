"""Judges with a domain: behind Postfix as deploy/ sets it up, or on a port of their own."""

import re
import shutil
import smtplib
import ssl
from contextlib import ExitStack

import pytest

from pbmserver import config
from pbmserver.service import connection_check
from tests.helpers import mail_daemons
from tests.helpers.loopback_services import serving
from tests.helpers.paths import ROOT
from tests.helpers.server import JUDGE, POWERS, LocalServer, Mail, address, game_table, letter
from tests.helpers.server_process import until, until_mail_is_recorded

DEPLOY = ROOT / "deploy"


@pytest.fixture
def postfix(dovecot, tmp_path):
    """Its port, and the LMTP ports of the two judges behind it."""
    with ExitStack() as stack:
        ports = [stack.enter_context(mail_daemons.reserved_port()) for _ in range(2)]
        table = dovecot.folder / "judges"
        text = (DEPLOY / "postfix/judges").read_text()
        table.write_text(re.sub(r":8([01])24", lambda found: f":{ports[int(found[1])]}", text))
        settings = (DEPLOY / "postfix/main.cf").read_text().replace("/etc/postfix/judges", str(table))
        people = [address(who) for who in (*POWERS, "gm", "asker", "box")]
        yield stack.enter_context(mail_daemons.postfix((dovecot.folder, people), settings))[0], ports


def post(port, raw):
    mail = Mail(raw)
    with smtplib.SMTP("127.0.0.1", port, local_hostname="player.test") as client:
        client.sendmail(str(mail.message["From"]), [mail.to], raw.replace(b"\n", b"\r\n"))


def mails(dovecot, who, subject=""):
    found = [Mail(path.read_bytes()) for path in (dovecot.folder / "mail" / who.lower()).glob("new/*")]
    return [mail for mail in found if subject in mail.subject]


def mail_tables(port, lmtp):
    return f'[receive]\nlmtp = "127.0.0.1:{lmtp}"\n[send]\nsmtp = "127.0.0.1:{port}"'


def test_a_year_is_played_through_postfix_beside_a_second_judge(club, postfix, dovecot, tmp_path_factory):
    (port, lmtp), league = postfix, LocalServer(tmp_path_factory.mktemp("league"))
    club.configure(mail_tables(port, lmtp[0]), game_table())
    league.configure(mail_tables(port, lmtp[1]))
    league.edit(JUDGE, "judge@league.example.net")
    with serving(club) as judge, serving(league):
        latest = {power: until(lambda p=power: mails(dovecot, p))[0] for power in POWERS}
        for phase, move in (("S1901M", "A Par - Bur"), ("F1901M", "A Bur - Pic")):
            for power in POWERS:
                post(port, club.answer(power, move if power == "France" else "All units hold", latest[power]))
            until(lambda: all(map(club.orders, POWERS)))
            until_mail_is_recorded(club.database)
            club.set_clock(club.deadline)
            judge.wake()
            latest = {
                power: until(lambda p=power, s=phase: mails(dovecot, p, f"{s} Results"))[0]
                for power in POWERS
            }
        post(port, letter("asker", "help", to="judge+x@league.example.net"))
        assert "judge@league.example.net" in until(lambda: mails(dovecot, "asker"))[0].message["From"]
        with pytest.raises(smtplib.SMTPRecipientsRefused):
            post(port, letter("asker", "help", to="nobody@league.example.net"))
    assert "A PIC" in club.show()["units"]["FRANCE"]


def test_live_check_of_a_domain_and_of_a_mailbox(club, postfix, dovecot):
    port, lmtp = postfix
    printed = club.cli("init", "--preset", "domain", "--address", JUDGE).output
    club.edit('127.0.0.1:25"', f'127.0.0.1:{port}"')
    club.edit(":8024", f":{lmtp[0]}")
    zone = {
        (name, kind): ["".join(re.findall('"(.*?)"', value)) or value]
        for name, kind, value in re.findall(r"(?m)^(\S+)\. (MX|TXT) (.*)", printed)
    }

    def findings():
        return list(connection_check.findings(config.load(club.path), lambda *key: zone.get(key, [])))

    assert [finding.good for finding in findings()] == [True] * 6
    zone["pbm._domainkey.judge.example.net", "TXT"] = ["v=DKIM1; p=AAAA"]
    assert [finding.text[:4] for finding in findings() if not finding.good] == ["DKIM"]

    club.configure(
        f'[receive]\nimap = "127.0.0.1:{dovecot.port}"\ntls = "implicit"\nca_file = "{dovecot.certificate}"',
        f'[send]\nsmtp = "127.0.0.1:{port}"\nlogin = false\n[login]\npassword_env = "PBM_PASSWORD"',
    )
    club.edit(JUDGE, "box@example.org")
    assert [finding.good for finding in findings()] == [True] * 3


def test_the_listener_offers_starttls_and_a_bad_certificate_is_named(club, certificate):
    shutil.copy(certificate.with_suffix(".key"), club.folder / "key.pem")
    club.configure(f'[receive]\nsmtp = "127.0.0.1:0"\ncertificate = "{certificate}"\n#key', game_table())
    with pytest.raises(config.ConfigError, match="certificate_key"), serving(club):
        pass
    club.edit("#key", 'certificate_key = "key.pem"')
    with serving(club) as judge, smtplib.SMTP("127.0.0.1", judge.ports["smtp"], "player.test") as client:
        client.starttls(context=ssl.create_default_context(cafile=certificate))
        client.sendmail("asker@example.org", [JUDGE], letter("asker", "help"))
        until(lambda: club.collect() is None or club.mails_to("asker"))
