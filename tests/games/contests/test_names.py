"""The names that a GM configures, as the shared reader finds them."""

import pytest

from pbmserver.reading.names import NameLexicon, name_index

TITLES = ["Afrika Korps", "D-Day", "Tactics II", "Ambush!", "War and Peace", "A's", "Reds", "Red Sox", "1830"]
PEOPLE = ["Jerry Rice", "George Best", "Tim Smith", "Tom Smith", "Pete O'Brien"]
THINGS = NameLexicon({"NAME": name_index(TITLES, {"A's": ["Oakland"]})})
PLAYERS = NameLexicon({"NAME": name_index(PEOPLE, people=True)})


def found(lexicon, text):
    return [" or ".join(token.names) or token.text for token in lexicon.lex(text)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("AK ak Africa Corps afrika", ["Afrika Korps"] * 4),
        ("DDay d day D-Day", ["D-Day"] * 3),
        ("Tactics 2, Tact", ["Tactics II", ",", "Tactics II"]),
        ("Ambush! war & peace 1830", ["Ambush!", "War and Peace", "1830"]),
        ("Oakland a's as", ["A's", "A's", "as"]),
        ("Reds Sox", ["Reds", "Red Sox"]),
        ("no Afrika Korps", ["no", "Afrika Korps"]),
        ("Afrika, Korps", ["Afrika Korps", ",", "Afrika Korps"]),
    ],
)
def test_a_thing_is_known_by_a_part_its_initials_or_a_slip(text, names):
    assert found(THINGS, text) == names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("rice J. Rice Rice, Jerry Ryce", ["Jerry Rice"] * 4),
        ("Smith", ["Tim Smith or Tom Smith"]),
        ("Tom Smith obrien", ["Tom Smith", "Pete O'Brien"]),
        ("Jerry best race Best", ["Jerry", "best", "race", "George Best"]),
    ],
)
def test_a_person_is_known_by_surname_but_not_by_an_everyday_word(text, names):
    assert found(PLAYERS, text) == names
