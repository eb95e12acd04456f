import asyncio
import shutil
import ssl
import subprocess
import tracemalloc

import pytest

from pbmserver.mail import limits
from tests.helpers.smtp_listener import LETTER, context, in_loop


@in_loop
async def test_a_letter_is_acknowledged_only_once_it_is_stored():
    async with context() as (receiver, _, connect):
        client = await connect()
        receiver.may_finish.clear()
        sending = asyncio.create_task(client.send())
        await receiver.started.wait()
        await (await connect()).say("NOOP")
        assert not sending.done()
        receiver.may_finish.set()
        assert (await sending).startswith("250")
        assert receiver.letters == [("france@example.org", ["judge@judge.example.net"], LETTER)]
        assert client.greeting.startswith("220 judge.example.net")


@pytest.mark.parametrize(
    ("sent", "stored"),
    [
        (b"", b""),
        (b"..\r\n..dots.\r\n...\r\n", b".\r\n.dots.\r\n..\r\n"),
        (b"x" * 300_000 + b".\r\n", None),
        (b"bare line feeds\n" * 500 + b"\r\n", None),
        (b"a\n.\nb\n.\r\nMAIL FROM:<x@example.org>\r\n", None),
    ],
    ids=["empty", "dots", "long line", "bare LF", "false endings"],
)
@in_loop
async def test_the_bytes_stored_are_the_bytes_meant(sent, stored):
    async with context() as (receiver, _, connect):
        assert (await (await connect()).send(sent)).startswith("250")
        assert [raw for *_, raw in receiver.letters] == [sent if stored is None else stored]


@pytest.mark.parametrize(
    ("path", "sender"),
    [
        ("<a.b+c@example.org>", "a.b+c@example.org"),
        ("<a@example.org>  SIZE=100 BODY=8BITMIME", "a@example.org"),
        ("<a@example.org> (a comment)", "a@example.org"),
        ('<"a b"@example.org>', '"a b"@example.org'),
        ("<@relay.example.org:a@example.org>", "a@example.org"),
    ],
)
@in_loop
async def test_the_sender_is_taken_from_a_plain_path_or_an_unusual_one(path, sender):
    async with context() as (receiver, _, connect):
        client = await connect()
        for command in (f"MAIL FROM:{path}", "RCPT TO:<judge@judge.example.net>", "DATA", "."):
            await client.say(command)
        assert [mail_from for mail_from, *_ in receiver.letters] == [sender]


@in_loop
async def test_the_ending_is_found_wherever_the_buffer_breaks():
    async with context() as (receiver, _, connect):
        client, other = await connect(), await connect()
        for cut in range(1, 6):
            wire = b"x" * 70_000 + b"\r\n.\r\n"
            await client.begin()
            client.writer.write(wire[:-cut])
            await other.say("NOOP")
            client.writer.write(wire[-cut:])
            assert (await client.reply()).startswith("250")
        assert [raw for *_, raw in receiver.letters] == [wire[:-3]] * 5


@pytest.mark.provokes_fault
@in_loop
async def test_our_trouble_is_a_451_that_tells_nothing_and_the_sender_may_go_on():
    async with context() as (receiver, _, connect):
        client = await connect()
        receiver.trouble = OSError("/srv/private is full")
        replies = [await client.send()]
        await client.say("MAIL FROM:<a@example.org>")
        replies.append(await client.say("RCPT TO:<broken@judge.example.net>"))
        assert [reply[:3] for reply in replies] == ["451", "451"]
        assert "private" not in "".join(replies)
        receiver.trouble = None
        await client.say("RSET")
        assert (await client.send()).startswith("250")


@in_loop
async def test_strangers_are_refused_and_recipients_are_capped():
    async with context() as (_, _, connect):
        client = await connect()
        await client.say("MAIL FROM:<a@example.org>")
        assert (await client.say("RCPT TO:<ann@example.com>")).startswith("550")
        assert (await client.say("DATA")).startswith("503")
        codes = [(await client.say(f"RCPT TO:<{n}@judge.example.net>"))[:3] for n in range(101)]
        assert codes == ["250"] * limits.RECIPIENTS + ["452"]


@in_loop
async def test_null_and_international_senders_are_taken():
    async with context() as (receiver, _, connect):
        client = await connect()
        assert "SMTPUTF8" in client.offers
        await client.send(sender="<>")
        await client.send(sender="<zoë@example.org> SMTPUTF8")
        assert [sender for sender, *_ in receiver.letters] == ["<>", "zoë@example.org"]


@in_loop
async def test_storage_outlives_a_disconnect():
    async with context() as (receiver, listener, connect):
        client = await connect()
        receiver.may_finish.clear()
        await client.begin()
        client.writer.write(LETTER + b".\r\n")
        await receiver.started.wait()
        client.writer.transport.abort()
        await (await connect()).say("NOOP")
        receiver.may_finish.set()
        await listener.close()
        assert len(receiver.letters) == 1


@in_loop
async def test_half_a_letter_is_not_stored():
    async with context() as (receiver, _, connect):
        client = await connect()
        await client.begin()
        client.writer.write(LETTER)
        client.writer.write_eof()
        assert await client.reader.read() == b""
        assert receiver.letters == []


@in_loop
async def test_lmtp_answers_once_for_each_recipient_even_in_trouble():
    async with context(lmtp=True) as (receiver, _, connect):
        client = await connect()
        for receiver.trouble, code in ((None, "250"), (OSError(), "451")):
            replies = [await client.send(to=("a", "b", "a")), await client.reply(), await client.reply()]
            assert [reply[:3] for reply in replies] == [code] * 3
        assert (await client.say("QUIT")).startswith("221")
        assert len(receiver.letters) == 1


@in_loop
async def test_closing_answers_the_letter_in_hand_and_sends_the_idle_away():
    async with context() as (receiver, listener, connect):
        busy, idle = await connect(), await connect()
        receiver.may_finish.clear()
        sending = asyncio.create_task(busy.send())
        await receiver.started.wait()
        closing = asyncio.create_task(listener.close())
        assert (await idle.reader.read()).startswith(b"421")
        assert not closing.done()
        receiver.may_finish.set()
        await closing
        assert (await sending).startswith("250")


@in_loop
async def test_an_unterminated_line_is_refused_in_bounded_memory(monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", limits.MB)
    async with context() as (receiver, _, connect):
        client = await connect()
        await client.begin()
        tracemalloc.start()
        for _ in range(300):
            client.writer.write(b"x" * 100_000)
            await client.writer.drain()
        reply = await client.say(b"\r\n.")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert reply.startswith("552")
        assert peak < 5 * limits.MB
        assert (await client.send()).startswith("250")
        assert len(receiver.letters) == 1


@in_loop
async def test_lines_are_taken_up_to_the_limit():
    async with context() as (_, _, connect):
        client = await connect()
        assert (await client.send(b"x" * limits.LINE_BYTES + b"\r\n")).startswith("250")
        assert "one line" in await client.send(b"x" * (limits.LINE_BYTES + 1) + b"\r\n")


@in_loop
async def test_too_much_mail_at_once_is_put_off(monkeypatch):
    monkeypatch.setattr(limits, "RECEIVING_BYTES", 1000)
    async with context() as (_, _, connect):
        client = await connect()
        codes = [(await client.send(b"x" * size + b"\r\n"))[:3] for size in (2000, 900, 900)]
        assert codes == ["452", "250", "250"]


@in_loop
async def test_connections_are_capped_well_above_a_busy_relay():
    async with context() as (_, _, connect):
        clients = [await connect() for _ in range(limits.CONNECTIONS_PER_ADDRESS + 1)]
        assert [client.greeting[:3] for client in clients] == ["220"] * 200 + ["421"]
        await clients[0].say("QUIT")
        await clients[0].reader.read()
        assert (await connect()).greeting.startswith("220")


@in_loop
async def test_silence_times_out_but_a_slow_transfer_does_not(monkeypatch):
    loop = asyncio.get_running_loop()
    now = loop.time()
    monkeypatch.setattr(loop, "time", lambda: now)
    monkeypatch.setattr(limits, "IDLE_SECONDS", 10)
    async with context() as (_, _, connect):
        slow, silent, chatty = await connect(), await connect(), await connect()
        await slow.begin()
        for _ in range(5):
            slow.writer.write(b"A Par - Bur\r\n")
            await chatty.say("NOOP")
            now += 6
        assert (await slow.say(".")).startswith("250")
        assert (await silent.reader.read()).startswith(b"421")


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
@in_loop
async def test_starttls_is_offered_only_with_a_certificate(tmp_path):
    command = "openssl req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=judge"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    async with context() as (_, _, connect):
        assert "STARTTLS" not in (await connect()).offers
    async with context(tls=tls) as (receiver, _, connect):
        client = await connect()
        assert (await client.say("STARTTLS")).startswith("220")
        await client.writer.start_tls(
            ssl.create_default_context(cafile=tmp_path / "cert"), server_hostname="judge"
        )
        assert "AUTH" not in await client.say("EHLO a")
        assert (await client.send()).startswith("250")
        assert receiver.letters[0][2] == LETTER
        failing = await connect()
        await failing.say("STARTTLS")
        assert not (await failing.say("this is no handshake")).startswith(("2", "5"))
        assert (await (await connect()).send()).startswith("250")
