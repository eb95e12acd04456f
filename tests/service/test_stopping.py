import asyncio
import ssl

import pytest

from tests.helpers.smtp_listener import context, in_loop


@pytest.mark.parametrize("farewell", [b"", b"QUIT\r\n"])
@in_loop
async def test_the_listener_closes_at_any_moment_of_a_tls_senders_leaving(tls, certificate, farewell):
    trusting = ssl.create_default_context(cafile=certificate)
    for turns in range(8):
        async with context(tls=tls) as (_, listener, connect):
            client = await connect()
            await client.say("STARTTLS")
            await client.writer.start_tls(trusting, server_hostname="127.0.0.1")
            await client.say("EHLO a")
            client.writer.write(farewell)
            client.writer.close()
            for _ in range(turns):
                await asyncio.sleep(0)
        with pytest.raises(ConnectionRefusedError):
            await asyncio.open_connection("127.0.0.1", listener.port)
