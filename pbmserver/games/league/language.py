"""How a line-up is written, for the shared reader."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from pbmserver.games.league import calendar
from pbmserver.games.league.lexicon import PlayerLexicon, lexicon_of
from pbmserver.games.league.state import LeagueView
from pbmserver.games.name_lists.language import antecedent, reclassed
from pbmserver.reading import Grammar, Heading, Language, Token, has, talk
from pbmserver.reading.statements import Line
from pbmserver.resources import GRAMMAR

BENCH = " bench"
"""The topic of the names under "Bench:". Any other topic is a slot."""
_GRAMMAR = Grammar(GRAMMAR / "lineups.lark", costs={"BARE": 6}, longest=40)
_BESIDE_NAMES = talk.BEFORE_ORDER | {"NAME", "POSITION", "NUMBER", "PART", "PERCENT"}
_NEARBY = 30
_ROLES = "COMING GOING NEW OLD"
_AFTER_APOSTROPHE = ("IN", "OUT", "UNFIT", "PLACE", "STARTS", "SITS")
_ABOUT_STARTING = talk.AFTER_ORDER | {"IS", "IN", "STARTS", "SITS", "FILLER", "FOR", "NAME", "AT", "POSITION"}
_NOTHING = ("no", "zero", "none", "nil", "nought")
_VERBS = ("START", "BENCH", "SWAP", "SUPPLANT")


class LineupLanguage(Language):
    lexicon: PlayerLexicon

    def __init__(self, view: LeagueView) -> None:
        lexicon = lexicon_of(view, GRAMMAR / "league-words.toml")
        now = calendar.named(view, f"week {view['week']} line-ups")
        super().__init__(lexicon, _GRAMMAR, ("", "BARE"), now)
        self._view = view

    def lex(self, text: str) -> list[Token]:
        tokens = super().lex(text)
        heading, split = not has(tokens, "NAME"), self._view["scheme"]["split"]
        for at, token in enumerate(tokens):
            after = tokens[at + 1 : at + 2]
            if "WEEK" in token.kinds:
                now = int(token.value) == self._view["week"]
                tokens[at] = reclassed(token, "LABEL GLUE FILLER" if now else "LABEL OTHER_TIME")
            elif token.word in _NOTHING and _stands_for_a_share(tokens, at):
                tokens[at] = token._replace(kinds=frozenset({"NUMBER"}), value="0")
            elif token.word in ("all", "only") and _stands_for_all_plays(tokens, at) and split:
                tokens[at] = token._replace(kinds=frozenset({"NUMBER"}), value=str(split["total"]))
            elif heading and (
                has([token], "POSITION", "BENCH") or (has([token], "START") and has(after, "COLON"))
            ):
                tokens[at] = reclassed(token, "LABEL")
            elif token.word == "-" and token.text.endswith((">", "→")):
                tokens[at] = reclassed(token, "ARROW")
            elif token.word in ("except", "apart from") and has(tokens[max(0, at - 2) : at], "SAME", "LAST"):
                tokens[at] = token._replace(word="but", kinds=frozenset())
            elif token.word in ("he", "hes", "him", "his") and (names := _referent(tokens, at)):
                tokens[at] = reclassed(token._replace(names=names), _ROLES)
            elif "LINKING" in token.kinds and has(after, "NUMBER") and "RELATIVE" not in token.kinds:
                tokens[at] = reclassed(token, remove="LINKING")  # "Bump me to 36 passes"
            elif token.names and (not token.text.endswith("'s") or has(after, *_AFTER_APOSTROPHE)):
                tokens[at] = reclassed(token, _ROLES)
        tokens = [word for at in range(len(tokens)) for word in self._with_replaced(tokens, at)]
        parts = groupby(tokens, lambda token: has([token], "STOP", "COLON") or token.word == "so")
        return [token for _, part in parts for token in _listed(list(part))]

    def _with_replaced(self, tokens: Sequence[Token], at: int) -> list[Token]:
        """In "Monk has been poor, so use Largent instead", take "instead" to mean "for Monk"."""
        token, players = tokens[at], self._view["players"]
        if token.word != "instead":
            return [token]
        before = tokens[max(0, at - _NEARBY) : at]
        named = [word for word in before if "NAME" in word.kinds]
        old = antecedent(named[:-1])
        if not old or players[old[0]] != players[named[-1].names[0]] or has(before, "BENCH", "OUT", "SITS"):
            return [token]
        link = token._replace(kinds=frozenset({"FOR"}), end=token.start)
        return [link, token._replace(kinds=frozenset({"OLD", "GOING"}), names=old)]

    def heading(self, words: Sequence[Token], line: Line, above: Heading) -> Heading | None:
        week = next((word.value for word in words if "WEEK" in word.kinds), None)
        phase = calendar.named(self._view, f"week {week} line-ups") if week else above.phase
        slot = next(
            (word.value for word in words if "POSITION" in word.kinds and "LEAD" not in word.kinds), ""
        )
        return replace(above, phase=phase, topic=BENCH if has(words, "BENCH") else slot)

    def is_attempt(self, words: Sequence[Token]) -> bool:
        """A name that we do not know, after a slot or a verb, is a mistake. So is a garbled split."""
        said = [word for word in words if "MARK" not in word.kinds]
        strangers = [word for word in said[1:] if talk.is_name(word) and not word.kinds]
        known = talk.only([word for word in said if word not in strangers], self.grammar.terminals)
        if has(said, "PART", "PLAYS") and has(said, "NUMBER"):
            return known
        return known and bool(strangers) and has(said[:1], "POSITION", *_VERBS)

    def claims(self, line: str) -> bool:
        """Say whether a line is an owner's, though it opens like a command: "Replace Payton with Craig"."""
        tokens = self.lex(line)
        return has(tokens[:1], "HEAD", "LEAD", "PUT", *_VERBS) and has(tokens, "NAME") and "@" not in line


def _stands_for_a_share(tokens: Sequence[Token], at: int) -> bool:
    """Tell "no passes" and "passes: none" from "No, pass 40" and "pass no more than 20"."""
    after = tokens[at + 1 : at + 2]
    if has(after, "PART") or tokens[at].word == "no":
        return has(after, "PART") and not has(tokens[at + 2 : at + 3], "PART")  # "No pass rush"
    return has(tokens[max(0, at - 3) : at], "PART") and (not after or has(after, "MARK", "AND"))


def _stands_for_all_plays(tokens: Sequence[Token], at: int) -> bool:
    """Tell "no passes, all runs" from "all passes to Rice"."""
    rest = tokens[at + 2 : at + 3]
    return has(tokens[at + 1 : at + 2], "PART") and (not rest or has(rest, "MARK", "AND", "GLUE"))


def _referent(tokens: Sequence[Token], at: int) -> tuple[str, ...]:
    """Return whom a pronoun means, in a clause with no unknown word. In "X takes his place" it is not X."""
    clause = list(takewhile(lambda word: "MARK" not in word.kinds, tokens[at + 1 : at + _NEARBY]))
    before = tokens[max(0, at - _NEARBY) : at]
    if has(before[-1:], "FOR") or (has(clause[:1], "PLACE") and not has(clause, "NAME")):
        named = [token for token in before if "NAME" in token.kinds]
        return antecedent(named[:-1])
    plain = (
        tokens[at].word == "him"
        or has(clause[:1], "PLACE")
        or (tokens[at].word != "his" and talk.only(clause, _ABOUT_STARTING))
    )
    return antecedent(before) if plain else ()


def _listed(tokens: list[Token]) -> list[Token]:
    """Let names be an order by themselves, unless their sentence says something about them."""
    greeted = has(tokens[:1], "HELLO", "BYE") and not has(tokens, "REVISE", "START")
    if not talk.only(tokens, _BESIDE_NAMES) or has(tokens, "RELATIVE") or greeted:
        return tokens
    return [reclassed(token, "LISTED") if "COMING" in token.kinds else token for token in tokens]
