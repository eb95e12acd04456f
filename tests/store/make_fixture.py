"""Write version-N/ for the current format: two databases in mid-game, and some mail that the players hold.

    python -m tests.store.make_fixture

A released format's folder is never written again: its files stand for those on people's disks.
"""

import gzip
import tempfile
from pathlib import Path

from pbmserver.store.schema import VERSION
from tests.helpers.club_server import ClubServer
from tests.helpers.server import GM, LocalServer, game_table
from tests.store import sample_club

FOLDER = Path(__file__).parent / f"version-{VERSION}"


def main():
    assert not FOLDER.exists(), f"{FOLDER.name} is already written"
    with tempfile.TemporaryDirectory() as folder:
        club = LocalServer(Path(folder))
        others = {"france": "zoe@example.org"}
        club.configure(game_table(), game_table("egret", players=others), game_table("stork", players=others))
        club.tick()
        club.cli("gm", "stork", "terminate", "--at", club.clock().isoformat())
        club.play(France="A Par - Bur\nF Bre - MAO\nA Mar - Spa")
        club.reply("England", "SET PASSWORD plover\nSET TIMEZONE Asia/Tokyo")
        club.reply(GM, "EXTEND 1d", club.last(GM, "heron"))
        club.reply("France", "PRESS TO Italy\nMeet me in Piedmont.")
        press = club.last("Italy")
        repeated = club.answer("France", "A Bur - Pic")
        club.send(repeated)
        club.reply("France", "A Bur - Bel")
        club.reply("France", "F MAO - Por")
        club.reply("France", "Cancel F MAO - Por")
        club.reply("France", "Should I try A Spa - Gas?")
        doubt = club.last("France")
        query = club.write("Turkey", "A Con - Bul")
        club.deliver(club.answer("Russia", "F Sev - Rum"))
        club.cli("gm", "heron", "--at", club.clock().isoformat(), "status")
        club.deliver(club.answer("Germany", "F Kie - Hol"))
        files = {
            "db.gz": gzip.compress(club.database.read_bytes(), mtime=0),
            "toml": club.path.read_bytes(),
            "time": club.clock().isoformat().encode(),
            "press.eml": press.raw,
            "doubt.eml": doubt.raw,
            "query.eml": query.raw,
            "results.eml": club.last("Austria", "Results").raw,
            "repeated.eml": repeated,
        }
    with tempfile.TemporaryDirectory() as folder:
        club_server = ClubServer(Path(folder))
        sample_club.begin(club_server)
        files["club.db.gz"] = gzip.compress(club_server.database.read_bytes(), mtime=0)
        files["club.toml"], files["club.time"] = (
            club_server.path.read_bytes(),
            club_server.clock().isoformat().encode(),
        )
    FOLDER.mkdir()
    for suffix, content in files.items():
        (FOLDER / f"pbm.{suffix}").write_bytes(content)


if __name__ == "__main__":
    main()
