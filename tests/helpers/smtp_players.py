"""Players who write to a running server by SMTP."""

import asyncio
import re

import aiosmtplib

from tests.helpers.server import GM, POWERS, Mail, address
from tests.helpers.server_process import until_mail_is_recorded

EVERYBODY = [GM, *map(address, POWERS)]


class Players:
    """The players, and the mail server that receives for them."""

    def __init__(self, club):
        self.club = club
        self.news = asyncio.Event()

    def accepts(self, address):
        return True

    async def store(self, mail_from, recipients, raw):
        self.club.mails.append(Mail(raw))
        self.news.set()

    async def until(self, happened):
        async with asyncio.timeout(30):
            while not happened():
                await self.news.wait()
                self.news.clear()

    async def send(self, raw, to=None):
        to = to or re.search(rb"(?m)^To: (.*)", raw)[1].decode()
        where = {"hostname": "127.0.0.1", "port": self.server.ports["smtp"], "local_hostname": "example.org"}
        await aiosmtplib.send(raw, sender="player@example.org", recipients=[to], **where)

    async def reply(self, who, text):
        count = len(self.club.mails_to(who, "Re:"))
        await self.send(self.club.answer(who, text))
        await self.until(lambda: len(self.club.mails_to(who, "Re:")) > count)

    async def run_deadline(self):
        count = len(self.club.results()) + 1
        await asyncio.to_thread(until_mail_is_recorded, self.club.database)
        self.club.set_clock(self.club.deadline)
        self.server.wake()
        await self.until(lambda: all(len(self.club.results(who)) == count for who in EVERYBODY))
