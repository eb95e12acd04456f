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
