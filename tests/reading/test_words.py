import pytest

from pbmserver.reading import Lexicon


@pytest.fixture
def lexicon(tmp_path):
    file = tmp_path / "words.toml"
    file.write_text(
        'inflected = "GO"\n[words]\nGO = "march, ride, hop, hurry, enter, go, set off, m"\nSEA = "sea"'
    )
    return Lexicon(file)


@pytest.mark.parametrize(
    "text", ["marches", "riding", "hopping", "hurries", "entering", "goes", "setting off"]
)
def test_a_verb_is_known_by_its_stem(lexicon, text):
    assert ["GO" in token.kinds for token in lexicon.lex(text)] == [True]


@pytest.mark.parametrize("text", ["marched", "hopped", "hurried"])
def test_the_past_tense_has_a_class_of_its_own(lexicon, text):
    assert lexicon.lex(text)[0].kinds == {"GO_ED"}


@pytest.mark.parametrize("text", ["hoping", "hoped", "ms", "seas"])
def test_other_words_are_not_taken_for_its_forms(lexicon, text):
    assert lexicon.lex(text)[0].kinds.isdisjoint({"GO", "GO_ED", "SEA"})
