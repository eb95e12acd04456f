"""Reads the trades in an owner's letter, and leaves the rest of it to the phase's own reader."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from math import prod

from pbmserver.games.league import trades
from pbmserver.games.league.offer_sentences import Finder, Sentence
from pbmserver.games.league.offer_sides import Side
from pbmserver.games.league.state import LeagueView, team_of
from pbmserver.games.league.trades import Offer
from pbmserver.games.name_lists.sheet import capped, series, shortened, wrapped
from pbmserver.reading import Doubt, has
from pbmserver.reading.text import LONGEST_TEXT, MOST_LINES
from pbmserver.ruleset import Edit, Problem, Reading

ReadRest = Callable[[LeagueView, str, Sequence[str]], Reading]
_MOST_CHOICES = 1000
_STILL_ON_FILE = 'Your trade is still on file. Write "Cancel the trade" if it is off.'
_HOW = 'Name the players on both sides, as in "Trade Smith for Jones".'
_OTHER_WAY = "By the rosters, a player would go the other way from the one that you wrote."


def read(view: LeagueView, text: str, on_file: Sequence[str], read_rest: ReadRest) -> Reading:
    # An offer on file is read again as it stands, whatever its names might mean in a sentence.
    lines = text.split("\n")
    exact = [offer for offer in trades.offers(lines) if trades.is_possible(view, team_of(view), offer)]
    text = "\n".join(line for line in lines if trades.offer_in(line) not in exact)
    is_too_long = len(text) > LONGEST_TEXT or text.count("\n") > MOST_LINES
    sentences = [] if view["stage"] == "draft" or is_too_long else list(Finder(view, text).sentences())
    sentences = [it for it in sentences if not _is_line_up(view, it, read_rest)]
    if exact or any(it.players for it in sentences):
        # Beside the terms, "I accept" lacks nothing.
        sentences = [it for it in sentences if it.players or not it.accepts]
    for sentence in reversed(sentences):
        text = text[: sentence.start] + text[sentence.end :]
    rest = read_rest(view, text, trades.other_orders(on_file))
    # "Cancel everything" covers the trades too.
    cancels_all = Edit("") in (rest.edits or ())
    editor = _OfferEditor(view, [] if cancels_all else trades.offers(on_file))
    for offer in exact:
        editor.take(offer)
    for sentence in sentences:
        editor.obey(sentence)
    return editor.added_to(rest)


def _is_line_up(view: LeagueView, sentence: Sentence, read_rest: ReadRest) -> bool:
    """Leave to the line-up such as "I face Bob's Goff, so use Burrow for Allen"."""
    if not sentence.doubt or has(sentence.tokens, "DEAL") or not sentence.players:
        return False
    reading = read_rest(view, sentence.text, ())
    return bool(reading.taken or reading.queried)


def _states_terms(sentence: Sentence) -> bool:
    """Say whether only strange words make a trade doubtful, so that a fault in its names is worth telling."""
    return sentence.doubt is Doubt.UNCLEAR and {Side.MINE, Side.THEIRS} <= set(sentence.sides)


class _OfferEditor:
    def __init__(self, view: LeagueView, on_file: list[Offer]) -> None:
        self._view, self._team, self._offers = view, team_of(view), on_file
        self._owners = {name: team for team, roster in view["rosters"].items() for name in roster}
        self._taken: list[Offer] = []
        self._dropped: list[Offer] = []
        self._queried: list[Offer] = []
        self._problems: list[Problem] = []
        self._unread: list[str] = []
        self._remarks: list[str] = []

    def obey(self, sentence: Sentence) -> None:
        quote, doubt = shortened(sentence.text), sentence.doubt
        if sentence.cancels:
            self._cancel(sentence)
            return
        offer = self._offer(sentence)
        if isinstance(offer, Problem):
            if self._offers and has(sentence.tokens, "CANCEL"):
                self._problems.append(Problem(quote, _STILL_ON_FILE))
            elif doubt and not (sentence.is_command or sentence.accepts or _states_terms(sentence)):
                self._unread.append(quote)
            else:
                self._problems.append(offer)
        elif doubt is None and (offer in self._offers or not self._is_reversed(sentence, offer)):
            self.take(offer)
        elif offer in self._offers:
            self._problems.append(Problem(quote, _STILL_ON_FILE))
        elif doubt in (Doubt.CHOICE, Doubt.DENIAL):
            self._unread.append(quote)
        else:
            reason = doubt.value if doubt else _OTHER_WAY
            self._problems.append(Problem(quote, reason, (wrapped(str(offer)),)))
            self._queried.append(offer)

    def _is_reversed(self, sentence: Sentence, offer: Offer) -> bool:
        """A letter that is sent again after its trade was made must not offer to undo it."""
        return any(
            side and set(word.names).isdisjoint(offer.gives if side is Side.MINE else offer.gets)
            for word, side in zip(sentence.players, sentence.sides, strict=True)
        )

    def take(self, offer: Offer) -> None:
        """File an offer in place of any that has one of the same players."""
        self._drop([it for it in self._offers if it != offer and it.names & offer.names])
        self._offers = [*(it for it in self._offers if it != offer), offer]
        self._taken.append(offer)

    def _cancel(self, sentence: Sentence) -> None:
        partners = sentence.teams - {self._team}
        meant = [
            offer
            for offer in self._offers
            if partners <= {offer.partner} and all(offer.names & set(it.names) for it in sentence.players)
        ]
        if not meant:
            self._problems.append(Problem(shortened(sentence.text), "You have no such trade on file."))
        self._drop(meant)

    def _drop(self, offers: list[Offer]) -> None:
        self._offers = [offer for offer in self._offers if offer not in offers]
        self._dropped += offers
        self._remarks += [f"Withdrawn: {series(it.gives)} for {series(it.gets)}." for it in offers]

    def _offer(self, sentence: Sentence) -> Offer | Problem:
        quote, partners = shortened(sentence.text), sentence.teams - {self._team}
        if self._view["stage"] not in trades.STAGES:
            return Problem(quote, "Owners trade between the draft and the final. Ask the commissioner.")
        if isinstance(names := self._players_meant(sentence), Problem):
            return names
        gives = tuple(sorted(name for name in names if self._owners[name] == self._team))
        gets = tuple(sorted(names.difference(gives)))
        if not (gives and gets):
            return Problem(quote, _HOW)
        if len(partners | {self._owners[name] for name in gets}) > 1:
            return Problem(quote, f"A trade is with one other team. You ask for {self._by_team(gets)}.")
        offer = Offer(self._owners[gets[0]], gives, gets)
        fault = trades.fault(self._view, self._team, offer)
        return Problem(quote, fault) if fault else offer

    def _players_meant(self, sentence: Sentence) -> set[str] | Problem:
        """Of namesakes, take those who make a trade with one other team, if only one choice does."""
        words = sentence.players
        owned = [[name for name in word.names if name in self._owners] for word in words]
        if free := next((word for word, names in zip(words, owned, strict=True) if not names), None):
            return Problem(free.text, f"On nobody's roster: {series(free.names, 3)}.")
        owned = [self._on_side(names, side) for names, side in zip(owned, sentence.sides, strict=True)]
        vague = next((at for at, names in enumerate(owned) if len(names) > 1), None)
        if vague is None:
            return {names[0] for names in owned}
        choices = product(*owned) if prod(map(len, owned)) <= _MOST_CHOICES else ()
        teams = sentence.teams | {self._team}
        possible = [names for names in choices if self._is_between(teams, names)]
        # In "Allen and Monk for Toon", the two who are listed together are one team's.
        orderly = [
            names
            for names in possible
            if all(self._owners[names[at - 1]] == self._owners[names[at]] for at in sentence.listed_on)
        ]
        if len(meant := {frozenset(names) for names in orderly or possible}) == 1:
            return set(*meant)
        vague = next((at for at in range(len(words)) if len({names[at] for names in possible}) > 1), vague)
        whose = self._by_team(owned[vague][:6])
        return Problem(words[vague].text, f"That fits several players: {whose}. Write the name in full.")

    def _on_side(self, names: list[str], side: Side) -> list[str]:
        """An owner can send only their own Allen."""
        fitting = [name for name in names if (self._owners[name] == self._team) == (side is Side.MINE)]
        return fitting if side and fitting else names

    def _by_team(self, names: Sequence[str]) -> str:
        teams = dict.fromkeys(self._owners[name] for name in names)
        return "; ".join(
            f"{series([it for it in names if self._owners[it] == team])} ({team})" for team in teams
        )

    def _is_between(self, teams: set[str], names: Sequence[str]) -> bool:
        owners = {self._owners[name] for name in names}
        return len(owners) == 2 and teams <= owners

    def added_to(self, rest: Reading) -> Reading:
        taken = [offer for offer in self._offers if offer in self._taken]
        for offer in taken:
            self._remarks.append(
                f"The trade is made at this phase's end, if {offer.partner} has named the same players to me "
                f"by then. You can start {series(offer.gets)} from week {self._view['week'] + 1}."
            )
            if gaps := trades.gaps(self._view, self._team, offer):
                self._remarks.append(f"It would leave you short at {series(gaps)}.")
        edits = (
            *(Edit(str(offer)) for offer in self._dropped),
            *(rest.edits or ()),
            *(Edit(str(offer), str(offer)) for offer in taken),
        )
        return replace(
            rest,
            orders=(*rest.orders, *map(str, self._offers)),
            spelt=(*rest.spelt, *(wrapped(str(offer)) for offer in self._offers)),
            taken=(*rest.taken, *map(str, taken)),
            problems=(*rest.problems, *capped(self._problems)),
            remarks=(*rest.remarks, *self._remarks),
            unread=(*rest.unread, *self._unread),
            chat=rest.chat or bool(self._unread),
            queried=(*rest.queried, *map(str, self._queried)),
            edits=edits if edits or rest.edits is not None else None,
        )
