"""An ad's own words name its games. The cases are model-labelled."""

import pytest

from pbmserver.club import named_games
from tests.helpers.club_server import zine

KNOWN = ["Diplomacy", "Hex", "chess", "Go", "The Russian Campaign", "No Retreat", "1914"]


@pytest.mark.parametrize(
    ("text", "games"),
    [
        ("Anyone for diplomacy?", "Diplomacy"),
        ("Rusty, but never late. Hex or chess.", "Hex, chess"),
        ("Rusty but keen on Russian\nCampaign", "The Russian Campaign"),
        ("No beginners, Diplomacy please", "Diplomacy"),
        ("Diplomacy with no press", "Diplomacy"),
        ("Diplomacy, but not hex", "Diplomacy"),
        ("Diplomacy not hex", "Diplomacy"),
        ("Nothing but chess", "chess"),
        ("Tired of hex, want chess", "chess"),
        ("I prefer chess to hex", "chess"),
        ("Chess rather than Diplomacy", "chess"),
        ("Hex? No thanks. 1914!", "1914"),
        ("Seeking No Retreat or Go.", "No Retreat, Go"),
        ("Never played Diplomacy but would love to", "Diplomacy"),
        ("I can't get enough of Diplomacy!", "Diplomacy"),
        ("No Diplomacy experience at all.", "Diplomacy"),
        ("Never tired of hex.", "Hex"),
        ("Why not chess?", "chess"),
        ("I don't play Go, but would like to learn.", "Go"),
        ("I won't play anything but hex.", "Hex"),
        ("Haven't had a game of 1914 since I gave up chess", "1914, chess"),
        ("No hex, but chess is fine", "chess"),
        ("Chess, hex is not for me", "chess"),
        ("Will play anything but hex", ""),
        ("Any game at all, but hex.", ""),
        ("Anything except: hex, chess or Diplomacy", ""),
        ("No hex, chess or Go", ""),
        ("I don’t play Diplomacy", ""),
        ("Hex is not my thing", ""),
        ("I go for hexagons, hex-and-counter and non-chess games: hex@example.org", ""),
    ],
)
def test_only_a_game_that_is_asked_for_is_found(text, games):
    assert ", ".join(named_games.in_text(text, KNOWN).asked) == games


def test_ads_are_matched_by_their_text(club_server):
    club_server.open(zine('identity = "sender"')).subscribe("Ann", "Ben", "Cal", "Dee")
    assert "taken to ask for Hex" in club_server.ask("Ann", "AD Who will play hex or Afrika Korps?")
    receipt = club_server.ask("Ben", "AD Anything but hex.")
    assert "no game that we know" in receipt and "turn down Hex" in receipt and '"GAMES: Hex"' in receipt
    club_server.ask("Cal", "AD Hex, twice a week.")
    club_server.ask("Dee", "AD\nGAMES: Afrika Korps\nKeen.")

    told = [mail.subject.split(" - ")[1][:3] for mail in club_server.mails_to("Ann", "wants an opponent")]
    assert told == ["Cal", "Dee"] and not club_server.mails_to("Ben", "wants an opponent")
