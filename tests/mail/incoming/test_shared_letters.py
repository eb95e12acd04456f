import json

from pbmserver.games.diplomacy.checks import checked_position
from pbmserver.games.diplomacy.reading import read
from tests.helpers.raw_mail import extracted


def test_every_shared_letter_gives_its_orders_and_no_others(shared):
    opening = checked_position(json.loads((shared / "intake/positions.json").read_text())["opening"])
    cases = [json.loads(line) for line in (shared / "intake/mail/index.jsonl").read_text().splitlines()]
    found = {}
    for case in cases:
        letter = extracted((shared / "intake/mail" / case["file"]).read_bytes())
        reading = read(opening, "FRANCE", "" if letter.automatic else letter.text)
        found[case["file"]] = (sorted(reading.orders), not letter.automatic, reading.problems)
    assert cases
    assert found == {case["file"]: (sorted(case["expect"]), case["reply"], ()) for case in cases}


def test_reported_forwards_quotes_and_machine_mail_leave_only_the_writers_orders(shared):
    folder = shared / "intake/reported"
    cases = [json.loads(line) for line in (folder / "index.jsonl").read_text().splitlines()]
    expected = {case["file"]: case["reply"] and "A Par - Bur" for case in cases if case["kind"] != "chat"}
    letters = {file: extracted((folder / file).read_bytes()) for file in expected}
    assert expected
    assert {file: not letter.automatic and letter.text for file, letter in letters.items()} == expected
