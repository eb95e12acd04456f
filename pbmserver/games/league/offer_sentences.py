"""Finds the sentences of an owner's letter that are about a trade. offer-words.toml has their words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from pbmserver.games.league.lexicon import lexicon_of
from pbmserver.games.league.offer_sides import GETS, GIVES, Side, Wording, is_owner, is_particle
from pbmserver.games.league.state import LeagueView, team_of
from pbmserver.reading import Doubt, Token, has, talk
from pbmserver.reading.names import Fit, name_index
from pbmserver.resources import GRAMMAR

_OWN_WORDS = frozenset({"DEAL", "HAND", "JOINT", "TERMS", "TEAM", "OWNER", "NAME", "POSITION"})
_PLAIN = _OWN_WORDS | talk.BEFORE_ORDER | {"READER"}
_WRAPPED = 55
"""A line as long as this may have been broken by a mail program."""
_MOST_PIECES = 12
_LONGEST = 600
_MOST_JOINS = 100
"""For a whole letter, as each join reads its words again."""
_MOST_WORDS_IN_A_TEAM = 5


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    text: str
    tokens: list[Token]
    paragraph: int
    team: str
    """The writer's."""

    @cached_property
    def sides(self) -> list[Side]:
        """Whose each of `players` is said to be."""
        return Wording(self.tokens, self.team).sides()

    @property
    def names_partner(self) -> bool:
        return has(self.tokens, "OWNER") or bool(self.teams - {self.team})

    @property
    def accepts(self) -> bool:
        """Whether it agrees to a trade, with or without its terms."""
        is_named = any(it.word.startswith("trad") for it in self.tokens) or (
            self.names_partner and has(self.tokens, "DEAL", "PROPOSE")
        )
        if has(self.tokens, "ACCEPT", "ACCEPT_ED"):
            return is_named and self.doubt in (None, Doubt.UNCLEAR)
        return is_named and self.names_partner and not self.doubt

    @property
    def players(self) -> list[Token]:
        return [token for token in self.tokens if token.names]

    @property
    def listed_on(self) -> list[int]:
        """The places in `players` of those who follow another with only "and" or a comma between."""
        gaps = (self.text[one.end : other.start] for one, other in pairwise(self.players))
        return [
            at for at, gap in enumerate(gaps, 1) if gap.strip(" ,").lower() in ("", "and", "&", "+", "plus")
        ]

    @property
    def teams(self) -> set[str]:
        return {token.value for token in self.tokens if "TEAM" in token.kinds}

    @property
    def cancels(self) -> bool:
        """Whether it calls a trade off, and says nothing else."""
        rest = [it for it in self.tokens if not has([it], "CANCEL", "EVERY")]
        return has(self.tokens, "CANCEL") and not _doubt(rest)

    @property
    def is_command(self) -> bool:
        """Whether it has the form "Trade ... for ...", even if its names are not known."""
        words = [token.text.lower() for token in self.tokens]
        return words[:1] == ["trade"] and "for" in words[2:] and self.doubt in (None, Doubt.UNCLEAR)

    @cached_property
    def doubt(self) -> Doubt | None:
        if doubt := _doubt(self.tokens):
            return doubt
        if Wording(self.tokens, self.team).is_only_proposed():
            return Doubt.REPORT
        # An owner who has a player's name may be that player, and a second owner one whom we do not know.
        named = (it for at, it in enumerate(self.tokens) if not has(self.tokens[at - 1 : at], "HELLO"))
        owners = {it.text.replace("’", "'").removesuffix("'s") for it in named if has([it], "OWNER")}
        return Doubt.UNCLEAR if len(owners) > 1 or has(self.tokens, "NAMESAKE") else None


def _doubt(tokens: Sequence[Token]) -> Doubt | None:
    if any(token.text == "?" for token in tokens) and not has(tokens, "REQUEST"):
        return Doubt.QUESTION
    others = [token for token in tokens if not token.kinds & _OWN_WORDS]
    return talk.cue(others) or (None if talk.only(others, _PLAIN) else Doubt.UNCLEAR)


def _disowns(lead_in: Sentence) -> bool:
    """Say whether the terms below a line may not be the writer's: "Here is what he wanted:"."""
    if not (lead_in.doubt and has(lead_in.tokens[-1:], "COLON")) or lead_in.cancels:
        return False
    return (
        lead_in.doubt in (Doubt.CONDITION, Doubt.QUESTION, Doubt.REPORT, Doubt.SUPPOSAL)
        or (lead_in.doubt is Doubt.DENIAL and has(lead_in.tokens, "FORWARD"))
        or (lead_in.names_partner and not has(lead_in.tokens, "SELF", "MY"))
    )


def _is_one_for_another(it: Sentence) -> bool:
    return any(
        one.names and has([link], "AGAINST") and (other.names or has([other], "HIS", "MY"))
        for one, link, other in zip(it.tokens, it.tokens[1:], it.tokens[2:], strict=False)
    )


class Finder:
    def __init__(self, view: LeagueView, text: str) -> None:
        self._text = text
        self._lexicon = lexicon_of(view, GRAMMAR / "offer-words.toml")
        self._teams = name_index(view["teams"])
        self._writer = team_of(view)
        self._own = set(view["rosters"][self._writer])

    def sentences(self) -> Iterator[Sentence]:
        """Yield each trade, and each sentence that calls one off or tries to name one."""
        pieces, at, joins = list(self._pieces()), 0, 0
        while at < len(pieces):
            whole, used = pieces[at], 1
            for piece in pieces[at + 1 : at + _MOST_PIECES]:
                is_near = piece.paragraph == whole.paragraph and piece.end - whole.start <= _LONGEST
                if not is_near or not self._goes_on(whole, piece):
                    break
                if (joins := joins + 1) > _MOST_JOINS:
                    return  # The rest is reported as unread.
                whole, used = self._sentence(whole.start, piece.end, whole.paragraph), used + 1
            found = self._is_about_a_trade(whole)
            if found:
                yield whole
            at += used if found else 1

    def _is_about_a_trade(self, it: Sentence) -> bool:
        if has(it.tokens, "PARTNER"):
            return False
        if self._has_both_sides(it):
            return has(it.tokens, "DEAL") or self._is_exchange(it)
        named = any(token.word.startswith(("trad", "deal", "offer")) for token in it.tokens)
        is_offer = has(it.tokens, "DEAL") and bool(it.players) and not it.doubt
        return it.accepts or (named and (is_offer or it.is_command or has(it.tokens, "CANCEL")))

    def _is_exchange(self, it: Sentence) -> bool:
        """Without the word "trade", a sentence may be about the line-up: "Swap Allen for Craig"."""
        is_foreign = any(self._own.isdisjoint(word.names) for word in it.players)
        is_linked = has(it.tokens, "HAND", "AGAINST", *GIVES, *GETS)
        is_both_ways = {Side.MINE, Side.THEIRS} <= set(it.sides)
        is_two_sided = (
            it.names_partner or has(it.tokens, "HIS") or (has(it.tokens, *GIVES) and has(it.tokens, *GETS))
        )
        if it.doubt:
            signs = it.names_partner + (it.doubt is Doubt.UNCLEAR) + _is_one_for_another(it)
            is_shaped = (is_both_ways and (is_foreign or is_two_sided)) or (is_foreign and signs > 1)
            is_readable = is_foreign and it.names_partner and _doubt(it.tokens) is None
            return is_readable or (is_shaped and is_linked and not has(it.tokens, "LINEUP"))
        if is_foreign:
            return is_both_ways or it.names_partner or has(it.tokens, "HAND", "TEAM", "OTHER", "HIS")
        return is_two_sided and (is_both_ways or (it.names_partner and has(it.tokens, "HAND")))

    def _has_both_sides(self, it: Sentence) -> bool:
        names = [set(token.names) for token in it.players]
        return len(names) > 1 and any(n & self._own for n in names) and any(n - self._own for n in names)

    def _goes_on(self, first: Sentence, second: Sentence) -> bool:
        """Say whether a piece belongs with the one before: the rest of its terms, or a second thought."""
        if has(second.tokens[:1], "LINEUP") or has(second.tokens[:1], "POSITION"):
            return False
        if not self._has_both_sides(first):
            if _disowns(first):
                return bool(second.players)
            is_whole = self._has_both_sides(second) and has(second.tokens, "DEAL", "HAND", "TEAM")
            if first.doubt or (
                is_whole and has(first.tokens[-1:], "STOP", "NAME") and not has(first.tokens, "DEAL")
            ):
                return False
            return has(first.tokens, "DEAL", "HAND", "TEAM") or first.text.endswith(("for", "and", ","))
        if not second.players and second.doubt not in (None, Doubt.UNCLEAR):
            words = [it for it in second.tokens if not has([it], "MARK")]
            is_about_it = has(words, "CONDITION", "TAKE_BACK", "CANCEL") or bool(talk.second_thought(words))
            return is_about_it or not has(first.tokens[-1:], "STOP")
        if has(first.tokens[-1:], "STOP") or has(second.tokens, "DEAL"):
            return False
        is_list = not second.doubt and not has(first.tokens[-1:], "NAME") and bool(second.players)
        return (
            has([first.tokens[-1], second.tokens[0]], "JOINT")
            or is_list
            or (len(first.text) >= _WRAPPED and not second.doubt and not has(second.tokens, "COLON"))
        )

    def _pieces(self) -> Iterator[Sentence]:
        """Cut the text at the ends of lines and of sentences, and before a change to the line-up."""
        offset = paragraph = 0
        for line in self._text.split("\n"):
            tokens = self._lexicon.lex(line)
            paragraph += not tokens
            first = 0
            for at, token in enumerate(tokens):
                after = tokens[at + 1 : at + 2]
                stops = "STOP" in token.kinds and token.text != ";" and not has(after, "STOP")
                if not after or stops or (has([token], "MARK", "GLUE") and has(after, "LINEUP")):
                    yield self._sentence(offset + tokens[first].start, offset + token.end, paragraph)
                    first = at + 1
            offset += len(line) + 1

    def _sentence(self, start: int, end: int, paragraph: int) -> Sentence:
        text = " ".join(self._text[start:end].split())
        tokens = list(self._with_teams(text, self._lexicon.lex(text)))
        return Sentence(start, end, text, tokens, paragraph, self._writer)

    def _with_teams(self, text: str, tokens: list[Token]) -> Iterator[Token]:
        """Make one token of each team's name, and mark the names of owners."""
        at = 0
        while at < len(tokens):
            token, length = tokens[at], 1
            if team := self._team(text, tokens[at : at + _MOST_WORDS_IN_A_TEAM]):
                length, name = team
                token = token._replace(kinds=frozenset({"TEAM"}), value=name, names=())
            elif is_owner(tokens, at):
                kinds = {"OWNER", "NAMESAKE"} if token.names and not token.guessed else {"OWNER"}
                token = token._replace(kinds=frozenset(kinds), names=())
            elif is_particle(tokens, at):
                token = token._replace(kinds=frozenset({"TERMS"}))
            yield token
            at += length

    def _team(self, text: str, tokens: list[Token]) -> tuple[int, str] | None:
        for length in range(len(tokens), 0, -1):
            words = tokens[:length]
            if has([words[0], words[-1]], "MARK"):
                continue
            said = text[words[0].start : words[-1].end].removesuffix("'s").removesuffix("’s")
            fit, names = self._teams.match(said)
            # A team that has a player's surname is meant only where a player could not be.
            is_player = length == 1 and bool(words[0].names) and not self._is_addressed(text, words[0])
            if (
                len(names) == 1
                and not is_player
                and (fit is Fit.WHOLE or (fit is Fit.PART and not words[0].kinds))
            ):
                return length, names[0]
        return None

    @staticmethod
    def _is_addressed(text: str, word: Token) -> bool:
        return text[: word.start].lower().removesuffix("the ").endswith(("trade with ", " to ", " from "))
