"""Private instances of Dovecot and Postfix on loopback. Neither looks anything up or delivers elsewhere."""

import os
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from imapclient import IMAPClient

from tests.helpers.server_process import until

PASSWORD = "test-only-password"
ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "DOVECOT_HOSTDOMAIN": "imap.test"}


def run(*command):
    done = subprocess.run(list(map(str, command)), env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def reserved_port():
    """Yield a port that is bound but not listening: no other test gets it, yet a daemon can bind it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def folder_for(program):
    if not shutil.which(program, path=ENVIRONMENT["PATH"]):
        pytest.skip(f"{program} is not installed")
    if os.geteuid():
        pytest.skip(f"a private {program} needs root")
    # The daemons drop their privileges, and pytest's own folders are closed to others.
    with tempfile.TemporaryDirectory(prefix="mx.", dir="/tmp", ignore_cleanup_errors=True) as name:
        os.chmod(name, 0o755)
        yield Path(name)


class Dovecot:
    def __init__(self, folder, port, certificate):
        self.folder, self.port, self.certificate = folder, port, certificate

    def admin(self, *words):
        return run("doveadm", "-c", self.folder / "dovecot.conf", *words)

    def client(self, user):
        context = ssl.create_default_context(cafile=self.certificate)
        client = IMAPClient("127.0.0.1", self.port, ssl_context=context, timeout=30)
        client.login(user, PASSWORD)
        return client


@contextmanager
def dovecot(certificate):
    with folder_for("dovecot") as folder, reserved_port() as port:
        if not run("dovecot", "--version").startswith("2.3"):
            pytest.skip("this configuration is for Dovecot 2.3")
        (folder / "mail").mkdir()
        shutil.chown(folder / "mail", "nobody")
        (folder / "dovecot.conf").write_text(f"""
            base_dir = {folder}/run
            state_dir = {folder}/state
            log_path = {folder}/log
            protocols = imap
            listen = 127.0.0.1
            ssl = required
            ssl_cert = <{certificate}
            ssl_key = <{certificate.with_suffix(".key")}
            auth_failure_delay = 0
            auth_mechanisms = plain
            mail_location = maildir:{folder}/mail/%n
            passdb {{
              driver = static
              args = password={PASSWORD} nodelay=y
            }}
            userdb {{
              driver = static
              args = uid=nobody gid=nogroup home={folder}/mail/%n
            }}
            namespace inbox {{
              inbox = yes
              mailbox Pourriel {{
                auto = create
                special_use = \\Junk
              }}
            }}
            service anvil {{
              unix_listener anvil-auth-penalty {{
                mode = 0
              }}
            }}
            service imap-login {{
              inet_listener imap {{
                port = 0
              }}
              inet_listener imaps {{
                port = {port}
              }}
            }}
        """)
        with subprocess.Popen(["dovecot", "-F", "-c", folder / "dovecot.conf"], env=ENVIRONMENT) as process:
            try:
                until(lambda: is_open(port))
                yield Dovecot(folder, port, certificate)
            finally:
                process.terminate()


_SERVICES = """\
pickup unix n - n 60 1 pickup
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
flush unix n - n 1000? 0 flush
proxymap unix - - n - - proxymap
showq unix n - n - - showq
error unix - - n - - error
retry unix - - n - - error
lmtp unix - - n - - lmtp
virtual unix - n n - - virtual
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
postlog unix-dgram n - n - 1 postlogd
"""


@contextmanager
def postfix(mailboxes, settings):
    """Yield its port and its config folder. Mail for `mailboxes` goes to the Maildirs that Dovecot serves."""
    import pwd

    nobody = pwd.getpwnam("nobody")
    with folder_for("postfix") as folder, reserved_port() as port:
        for name in ("pf", "queue", "data"):
            (folder / name).mkdir()
        shutil.chown(folder / "data", "postfix")
        dovecot_folder, addresses = mailboxes
        lines = [
            "compatibility_level = 3.6",
            f"queue_directory = {folder}/queue",
            f"data_directory = {folder}/data",
            f"maillog_file_prefixes = {folder}",
            f"maillog_file = {folder}/log",
            "myhostname = mx.judge.test",
            "inet_interfaces = 127.0.0.1",
            "inet_protocols = ipv4",
            "mynetworks = 127.0.0.1/32",
            "mydestination =\nalias_maps =\nalias_database =\nlocal_recipient_maps =",
            "smtpd_peername_lookup = no",
            "smtp_dns_support_level = disabled\nlmtp_dns_support_level = disabled",
            "smtpd_relay_restrictions = reject_unauth_destination",
            "default_transport = error:no outside delivery\nlocal_transport = error:no local delivery",
            "virtual_mailbox_domains = example.org",
            f"virtual_mailbox_base = {dovecot_folder}/mail",
            "virtual_mailbox_maps = inline:{ %s }" % ", ".join(f"{a}={a.split('@')[0]}/" for a in addresses),  # noqa: UP031
            f"virtual_uid_maps = static:{nobody.pw_uid}\nvirtual_gid_maps = static:{nobody.pw_gid}",
            settings,
        ]
        files = {
            "main.cf": "\n".join(lines),
            "master.cf": f"127.0.0.1:{port} inet n - n - - smtpd\n{_SERVICES}",
        }
        for name, text in files.items():
            (folder / "pf" / name).write_text(text)
            os.utime(folder / "pf" / name, (0, time.time() - 60))  # Postfix waits on a fresh file.
        run("postfix", "-c", folder / "pf", "check")
        run("postfix", "-c", folder / "pf", "start")
        try:
            yield port, folder / "pf"
        finally:
            run("postfix", "-c", folder / "pf", "abort")
