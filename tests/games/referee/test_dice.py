import json
import re
import subprocess
import sys
import threading
from collections import Counter
from datetime import timedelta
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import permutations

import pytest
from click.testing import CliRunner

from pbmserver.cli import main
from pbmserver.dice import beacon, face, seeded, take
from tests.games.referee.sample_game import rolls, verify
from tests.helpers.manual import blocks

ROUND_1000 = (
    "b44679b9a59af2ec876b1a6b1ad52ea9b1615fc3982b19576350f93447cb1125e342b73a8dd2bacbe47e4b6b63ed5e39"
)
HEX = r"\s+([0-9a-f]{64})"


def by_the_manual(source, mail, number, sides):
    (code,) = blocks("python", "dice")
    orders_hash = re.search("hash of the orders:" + HEX, mail.text)[1]
    code = re.sub("(?m)^source = .*", f"source = {source!r}", code)
    code = re.sub("(?m)^orders_hash = .*", f"orders_hash = {orders_hash!r}", code)
    code = code.replace("= 1, 6", f"= {number}, {sides}")
    # With -S there are no site packages, so it could not import us.
    return int(
        subprocess.run([sys.executable, "-I", "-S", "-c", code], capture_output=True, check=True).stdout
    )


def test_the_seed_is_promised_first_and_the_manuals_lines_give_the_rolls(refereed):
    club = refereed.start()
    promised = re.search("dice of Turn 1:" + HEX, club.last("Allies").text)[1]

    results = refereed.turn(Axis="ROLL 2d1000")

    seed = re.search("orders closed:" + HEX, results.text)[1]
    assert sha256(seed.encode()).hexdigest() == promised
    assert not [mail for mail in club.mails if seed in mail and "Results" not in mail.subject]
    assert rolls(results) == [by_the_manual(seed, results, number, 1000) for number in (1, 2)]


def test_after_a_rollback_the_phase_keeps_its_rolls(refereed):
    club = refereed.start(decks=None)
    first = rolls(refereed.turn(Axis="ROLL 3d1000"))
    club.reply("gm", "ROLLBACK")

    assert rolls(refereed.turn(Axis="And the Italians follow.")) == first and len(first) == 3
    checked = verify(refereed.export())
    assert checked.exit_code == 0 and "undid this playing" in checked.output


def change(export, path, how):
    *steps, last = path
    for step in steps:
        export = export[step]
    export[last] = how(export[last])


@pytest.mark.parametrize(
    ("path", "how", "fault"),
    [
        (("dice", "rolls", 1, "value"), lambda value: value % 6 + 1, "roll 2 (Axis: ROLL 2d6) is given as"),
        (("dice", "rolls"), lambda rolls: rolls[:-1], "not those that the orders call for"),
        (("dice", "secret_rolls", 0, "value"), lambda value: value % 5 + 1, "secret roll 1"),
        (("dice", "seed"), lambda seed: seed[::-1], "seed does not match"),
        (("dice", "orders", "Axis"), lambda orders: orders[1:], "orders do not match"),
        (("dice",), lambda _: None, "not those that the orders call for"),
        (("events", 0, "lines", 0, "answer", "total"), lambda total: total + 1, "results do not follow"),
    ],
)
def test_verify_catches_one_alteration(refereed, path, how, fault):
    club = refereed.start()
    refereed.turn(Axis="ROLL 2d6\nDRAW 1")
    refereed.turn(Allies="ATTACK 8 vs 4")
    assert "once the game is over" in verify(refereed.export()).output
    club.reply("gm", "END GAME")
    export = refereed.export()
    assert "All 4 rolls check out" in verify(export).output

    change(export["turns"][0], path, how)

    checked = verify(export)
    assert checked.exit_code == 1 and fault in checked.output and checked.output.endswith("in T1.\n")


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        (b"", "not JSON"),
        (b"[]", "not an exported game"),
        (b'{"format": 99, "dice": null}', "Upgrade"),
        (b'{"format": 1, "dice": {"source": "commit"}}', "damaged"),
        ('{"format": 1, "dice": null}'.encode("utf-16"), "rolled no dice"),
    ],
)
def test_verify_names_what_it_was_given(content, answer):
    assert answer in CliRunner().invoke(main, ["verify"], input=content, catch_exceptions=False).output


@pytest.fixture
def relay():
    class Rounds(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(200 if server.signature else 503)
            self.end_headers()
            self.wfile.write(json.dumps({"round": 1000, "signature": server.signature}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Rounds) as server:
        server.asked, server.signature = [], ROUND_1000
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def by_beacon(refereed, relay):
    """Start a game whose orders close a second before round 1000 came out."""
    deadline = beacon.published(1000) - timedelta(seconds=1)
    refereed.club.set_clock(deadline - timedelta(days=3))
    server = f'beacon = "http://127.0.0.1:{relay.server_port}"'
    return refereed.start(server, dice="beacon", decks=None, first_deadline=deadline.isoformat())


def test_beacon_rolls_come_from_the_first_round_after_the_orders_close(refereed, relay):
    club = by_beacon(refereed, relay)
    refereed.turn(Axis="ROLL d1000")
    assert club.results() == [] and relay.asked == []

    club.tick("+1m")

    results, export = club.last("Axis", "Results"), refereed.export()
    assert relay.asked == [f"/{beacon.CHAIN}/public/1000"]
    assert rolls(results) == [by_the_manual(sha256(bytes.fromhex(ROUND_1000)).hexdigest(), results, 1, 1000)]
    assert verify(export).exit_code == 0
    export["turns"][0]["dice"]["round"] = 1001
    assert "signature is false" in verify(export).output and "closed is 1000" in verify(export).output


@pytest.mark.parametrize(
    ("signature", "why"), [(None, "did not answer"), (ROUND_1000[:-1] + "8", "is false")]
)
def test_without_a_true_round_the_turn_waits_closed_and_the_gm_is_told_once(refereed, relay, signature, why):
    club = by_beacon(refereed, relay)
    relay.signature = signature
    refereed.turn(Axis="ROLL d6")
    club.tick("+5m")
    late = club.reply("Axis", "ROLL d20")
    assert "have closed" in late and "not read" not in late
    club.tick("+3d")
    (warning,) = club.mails_to("gm", "waiting for the beacon")
    assert why in warning and club.results() == []

    relay.signature = ROUND_1000
    club.tick("+5m")

    assert len(rolls(club.last("Axis", "T1 Results"))) == 1
    assert club.deadline - club.clock.now > timedelta(days=6)


def test_a_phase_with_no_roll_does_not_wait_for_the_beacon(refereed, relay):
    club = by_beacon(refereed, relay)
    refereed.turn()

    assert club.results() == ["T1"] and relay.asked == [] and verify(refereed.export()).exit_code == 0


def test_a_rerun_keeps_the_beacons_round_and_cannot_call_for_one(refereed, relay):
    club = by_beacon(refereed, relay)
    refereed.turn(Axis="ROLL d1000")
    club.tick("+1m")
    first = rolls(club.last("Axis"))
    club.reply("gm", "RERUN\nAllies: Rest.")
    assert rolls(club.last("Axis")) == first and len(relay.asked) == 1
    assert verify(refereed.export()).exit_code == 0

    assert "none were drawn" in club.reply("gm", "RERUN\nAllies: ROLL d1000")

    refereed.turn()
    assert "none were drawn" in club.reply("gm", "RERUN\nAxis: ROLL d6")


def test_after_a_rollback_only_a_new_call_waits_for_a_new_round(refereed, relay):
    club = by_beacon(refereed, relay)
    refereed.turn(Axis="ROLL d1000 for Bardia")
    club.tick("+1m")
    first = rolls(club.last("Axis"))
    club.reply("gm", "ROLLBACK")
    again = refereed.turn(Axis="Rest.")
    assert rolls(again) == first and "hash of the orders" not in again and len(relay.asked) == 1
    assert verify(refereed.export()).exit_code == 0

    club.reply("gm", "ROLLBACK")
    refereed.turn(Axis="CANCEL\nROLL d1000 for Tobruk")
    club.tick("+1m")
    assert len(club.mails_to("Axis", "- T1 Results")) == 2 and not relay.asked[-1].endswith("/1000")


def test_the_last_digit_of_a_stock_figure_sinks_the_supplies(refereed):
    club = refereed.start(dice="stock", decks=None)
    assert "no roll: the supplies arrive" in refereed.turn(Axis="ROLL supply")
    assert "weekday after today" in club.reply("Axis", "STOCK Ford on 2031-03-01")
    assert "Ford on Tue 18 Mar" in refereed.turn(
        Axis="ROLL supply\nSTOCK Ford on 18 March", Allies="ROLL d1000"
    )
    assert "cannot be known yet" in club.reply("gm", "FIGURE Ford 4,217,303")
    assert "Only" in club.reply("Axis", "FIGURE Ford 4,217,309").words.title()

    club.tick("2031-03-19 10:00Z")
    club.reply("gm", "FIGURE Ford 4,217,303", club.last("gm", "Send the stock figures"))

    results, export = club.last("Allies", "T2 Results"), refereed.export()
    assert "rolled 3: the supplies are sunk" in results
    assert rolls(results) == [3, by_the_manual("4217303", results, 2, 1000)]
    assert "Ford on 2031-03-18: 4217303" in verify(export).output and verify(export).exit_code == 0
    export["turns"][1]["dice"]["figures"][0]["day"] = "2031-03-14"
    assert "could be known before" in verify(export).output


def test_the_source_cannot_change_once_the_game_has_started(refereed):
    club = refereed.start(dice="commit")
    club.edit('"commit"', '"stock"')
    club.reply("gm", 'SET dice = "stock"')

    assert "The seed" in refereed.turn(Axis="ROLL d6")


def test_every_order_of_a_shuffled_pile_is_about_as_likely():
    dice = seeded("test", "shuffles")
    seen = Counter(tuple(take("abc", 3, dice)[0]) for _ in range(6000))

    assert all(900 < seen[order] < 1100 for order in permutations("abc"))


def test_a_die_that_does_not_divide_the_digest_favours_no_face():
    sides = 2**255 + 2**254  # Plain remainders would land in the lowest third half the time.
    low = sum(face("test", number, sides) <= sides // 3 for number in range(3000))

    assert 900 < low < 1100


def test_the_archive_has_what_verify_needs_unless_it_would_show_an_address(refereed):
    club = refereed.start(decks=None)
    file = club.folder / "site/games/heron/dice.json"
    refereed.turn(Axis="ROLL 2d6")
    club.cli("publish")
    assert "All 2 rolls check out" in verify(json.loads(file.read_text())).output

    refereed.turn(Axis="Write to erwin@example.org")
    club.cli("publish")
    assert not file.exists()


def test_a_game_that_goes_on_after_its_secret_seed_was_told_gets_a_new_one(refereed):
    club = refereed.start()
    refereed.turn(Axis="DRAW 1")
    club.reply("gm", "END GAME")
    told = re.search("hidden rolls:" + HEX, club.last("Axis").text)[1]

    club.reply("gm", "RESUME")
    promised = re.search(HEX, club.last("Axis", "secrets so far").text)[1]
    refereed.turn(Axis="DRAW 2")
    club.reply("gm", "END GAME")

    new = re.search("hidden rolls:" + HEX, club.last("Axis").text)[1]
    assert new != told and sha256(new.encode()).hexdigest() == promised
    assert "All 3 rolls check out" in verify(refereed.export()).output


def test_a_double_blind_game_takes_the_last_digit_too(refereed):
    luck = {"luck": {"roll": "digit", "results": list("abcdefghij")}}
    club = refereed.start(dice="stock", double_blind=True, tables=luck)
    refereed.turn(Axis="ROLL luck")
    club.tick("+4d")
    club.reply("gm", "FIGURE IBM 4,217,303")
    assert "rolled 3: d" in club.last("Axis", "Results") and "rolled" not in club.last("Allies", "Results")

    club.reply("gm", "END GAME")
    assert verify(refereed.export()).exit_code == 0
