import sqlite3
from contextlib import closing

import pytest

from pbmserver.core.parsing import game_script
from pbmserver.games.diplomacy.rules import Diplomacy
from pbmserver.mail import mime


@pytest.mark.parametrize(("owner", "name"), [(mime, "parse"), (game_script, "read"), (Diplomacy, "read")])
def test_a_letter_of_orders_is_parsed_once(club, monkeypatch, owner, name):
    club.start().play()
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(arguments) or real(*arguments))

    club.reply("France", "A Par - Bur")

    assert club.orders("France") == ["A PAR - BUR"] and len(calls) == 1


@pytest.mark.parametrize("send", ["reply", "write"])
def test_a_long_letters_orders_are_read_once_and_without_the_write_lock(club, monkeypatch, send):
    club.start()
    locked, real = [], Diplomacy.read

    def read(self, view, text, *rest):
        if text:
            with closing(sqlite3.connect(club.database, timeout=0)) as other:
                try:
                    other.execute("BEGIN IMMEDIATE")
                    locked.append(False)
                except sqlite3.OperationalError:
                    locked.append(True)
        return real(self, view, text, *rest)

    monkeypatch.setattr(Diplomacy, "read", read)
    getattr(club, send)("France", "A Par - Bur\n\n" + "It rained all week.\n" * 60)

    assert locked == [False]
