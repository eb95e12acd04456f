"""`rules = "contest"`: a ranking, a quiz, or free text that the GM judges."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from pbmserver.games.contests import sealed
from pbmserver.games.contests.judged import Judged
from pbmserver.games.contests.state import ContestTerms, Kind
from pbmserver.games.name_lists.options import Options, headings, names
from pbmserver.ruleset import Json, Setup

MAX_TITLES = 100
MAX_QUESTIONS = 100
_KEYS = ("titles", "questions", "nicknames", "tiebreak", "winners", "max_words", *sealed.KEYS)
_VARIANTS = {"ranking": "Ranking contest", "quiz": "Quiz", "text": "Writing contest"}
_ONLY_FOR = {"nicknames": ("ranking",), "tiebreak": ("ranking", "quiz"), "max_words": ("text",)}


class Contest(Judged):
    kinds: ClassVar[Mapping[str, str]] = {"entries": "14d", "judging": "14d"}

    def configure(self, options: Mapping[str, Any], load: Callable[[str], str]) -> Setup:
        given = Options(options, _KEYS)
        kind = _kind(given)
        lists = {"Ranking": names("titles", given.get("titles"), 2, MAX_TITLES)} if kind == "ranking" else {}
        if lists:
            headings("titles", lists)
        terms: ContestTerms = {
            "kind": kind,
            "lists": lists,
            "nicknames": given.nicknames(lists.get("Ranking", ())),
            "questions": _questions(given) if kind == "quiz" else [],
            "tiebreak": given.text("tiebreak", longest=200),
            "winners": given.number("winners", 10, 1, 500),
            "max_words": given.number("max_words", 50, 1, 1000),
            "prompt": given.text("prompt"),
            "open": sealed.is_open(given),
        }
        return sealed.setup(given, terms, _VARIANTS[kind], blind=kind == "text")

    def sample(self) -> Json:
        titles = (
            "Acquire, Afrika Korps, Britannia, Circus Maximus, Civilization, Diplomacy, Dune, Gettysburg, "
            "Kingmaker, Midway, PanzerBlitz, Rail Baron, Squad Leader, Titan, Waterloo"
        )
        return {
            "seats": sealed.SAMPLE_SEATS,
            "open": True,
            "prompt": "Rank these games as the club's poll will, from best liked to least.",
            "titles": titles.split(", "),
            "tiebreak": "How many votes will the poll get?",
            "winners": 3,
        }


def _kind(given: Options) -> Kind:
    if "titles" in given and "questions" in given:
        raise given.error("questions", "a contest has titles to rank or questions to answer. Remove one.")
    kind: Kind = "ranking" if "titles" in given else "quiz" if "questions" in given else "text"
    if kind == "text" and not given.text("prompt"):
        fix = (
            'say what to enter: titles = [...] to rank, questions = [...] or, for free text, prompt = "...".'
        )
        raise given.error("titles", fix)
    for key, kinds in _ONLY_FOR.items():
        if key in given and kind not in kinds:
            raise given.error(key, f"a {_VARIANTS[kind].lower()} has no use for this. Remove it.")
    return kind


def _questions(given: Options) -> list[str]:
    questions = given.get("questions")
    if (
        not isinstance(questions, list)
        or not 0 < len(questions) <= MAX_QUESTIONS
        or not all(isinstance(question, str) and 0 < len(question.strip()) <= 500 for question in questions)
    ):
        fix = f"write a list of 1 to {MAX_QUESTIONS} questions, each in quotes and within 500 characters."
        raise given.error("questions", fix)
    return [" ".join(question.split()) for question in questions]
