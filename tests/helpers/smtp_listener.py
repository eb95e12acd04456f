"""Our SMTP listener on loopback, with a fake receiver behind it and a raw client to talk to it."""

import asyncio
from contextlib import asynccontextmanager
from functools import wraps

from pbmserver.mail.incoming.smtp import listen

LETTER = b"From: france@example.org\r\n\r\nA Par - Bur\r\n"


class FakeReceiver:
    def __init__(self):
        self.letters = []
        self.trouble = None
        self.started, self.may_finish = asyncio.Event(), asyncio.Event()
        self.may_finish.set()

    def accepts(self, address):
        if address.startswith("broken"):
            raise OSError("/srv/private is gone")
        return address.endswith("@judge.example.net")

    async def store(self, mail_from, recipients, raw):
        self.started.set()
        await self.may_finish.wait()
        if self.trouble:
            raise self.trouble
        self.letters.append((mail_from, list(recipients), raw))


class Client:
    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer

    async def reply(self):
        text = line = await self.reader.readline()
        while line[3:4] == b"-":
            text += (line := await self.reader.readline())
        return text.decode()

    async def say(self, line):
        self.writer.write((line if isinstance(line, bytes) else line.encode()) + b"\r\n")
        return await self.reply()

    async def begin(self, sender="<france@example.org>", to=("judge",)):
        assert (await self.say(f"MAIL FROM:{sender}")).startswith("250")
        for name in to:
            assert (await self.say(f"RCPT TO:<{name}@judge.example.net>")).startswith("250")
        assert (await self.say("DATA")).startswith("354")

    async def send(self, raw=LETTER, **envelope):
        await self.begin(**envelope)
        return await self.say(raw + b".")


@asynccontextmanager
async def context(**options):
    receiver, clients = FakeReceiver(), []
    listener = await listen("127.0.0.1", 0, receiver, hostname="judge.example.net", **options)

    async def connect():
        clients.append(client := Client(*await asyncio.open_connection("127.0.0.1", listener.port)))
        client.greeting = await client.reply()
        if client.greeting.startswith("220"):
            client.offers = await client.say("LHLO a" if options.get("lmtp") else "EHLO a")
        return client

    try:
        yield receiver, listener, connect
    finally:
        receiver.may_finish.set()
        await listener.close()
        for client in clients:
            client.writer.close()


def in_loop(test):
    @wraps(test)
    def run(*args, **kwargs):
        asyncio.run(asyncio.wait_for(test(*args, **kwargs), 60))

    return run
