"""A relay, a token server and a running judge, each on loopback in a thread of its own."""

import asyncio
import json
import threading
from base64 import b64decode
from concurrent.futures import Future
from contextlib import asynccontextmanager, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

from aiosmtpd.smtp import SMTP, AuthResult

from pbmserver import config
from pbmserver.service.server import Server
from tests.helpers.mail_daemons import PASSWORD
from tests.helpers.server import Mail


@contextmanager
def in_background(block):
    """Enter an asynchronous block on another thread's event loop."""
    entered, leave = Future(), threading.Event()

    async def stay():
        async with block as value:
            entered.set_result(value)
            await asyncio.to_thread(leave.wait)

    def main():
        try:
            asyncio.run(stay())
        except BaseException as error:
            if entered.done():
                raise
            entered.set_exception(error)

    thread = threading.Thread(target=main, daemon=True)
    thread.start()
    try:
        yield entered.result()
    finally:
        leave.set()
        thread.join(60)
        assert not thread.is_alive(), "it did not stop"


@contextmanager
def serving(club, **options):
    judge = Server(config.load(club.path), club.clock, lambda name: None, **options)
    with in_background(judge.running()):
        yield judge


class Relay:
    def __init__(self):
        self.mails, self.connections = [], []
        self.refusals = {}
        """The reply to RCPT, by address or "*"."""
        self.slow = {}
        """How many mails must have been taken before an address is answered."""
        self.token = None
        self._login = False

    @asynccontextmanager
    async def listening(self, tls=None, implicit=False, login=False):
        def connection():
            starttls = None if implicit else tls
            options = {"auth_require_tls": bool(starttls), "tls_context": starttls}
            self.connections.append(SMTP(self, hostname="relay.test", authenticator=self._check, **options))
            return self.connections[-1]

        self._login = login
        self.loop = asyncio.get_running_loop()
        async with await self.loop.create_server(
            connection, "127.0.0.1", 0, ssl=tls if implicit else None
        ) as s:
            self.port = s.sockets[0].getsockname()[1]
            yield self

    def _check(self, server, session, envelope, mechanism, given):
        return AuthResult(success=given.password == PASSWORD.encode(), handled=False)

    async def auth_XOAUTH2(self, server, words):
        return AuthResult(
            success=f"auth=Bearer {self.token}\1".encode() in b64decode(words[1]), handled=False
        )

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self._login and not session.authenticated:
            return "530 5.7.0 Authentication required"
        while len(self.mails) < self.slow.get(address, 0):
            await asyncio.sleep(0.01)
        if refusal := self.refusals.get(address) or self.refusals.get("*"):
            return refusal
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(Mail(envelope.original_content))
        return "250 OK"


@contextmanager
def token_server(answer):
    """Yield its URL. `answer` takes the path and the form, and returns the JSON."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            reply = answer(self.path, form)
            self.send_response_only(400 if "error" in reply else 200)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
