"""Reads the trades in an owner's letter, and leaves the rest of it to the phase's own reader."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from math import prod

from pbmserver.games.league import trades
from pbmserver.games.league.offer_sentences import Finder, Sentence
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


def read(view: LeagueView, text: str, on_file: Sequence[str], read_rest: ReadRest) -> Reading:
    # An offer on file is read again as it stands, whatever its names might mean in a sentence.
    lines = text.split("\n")
    exact = [offer for offer in trades.offers(lines) if trades.is_possible(view, team_of(view), offer)]
    text = "\n".join(line for line in lines if trades.offer_in(line) not in exact)
    is_too_long = len(text) > LONGEST_TEXT or text.count("\n") > MOST_LINES
    sentences = [] if view["stage"] == "draft" or is_too_long else list(Finder(view, text).sentences())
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
            elif doubt and not sentence.is_command:
                self._unread.append(quote)
            else:
                self._problems.append(offer)
        elif doubt is None:
            self.take(offer)
        elif offer in self._offers:
            self._problems.append(Problem(quote, _STILL_ON_FILE))
        elif doubt in (Doubt.CHOICE, Doubt.DENIAL):
            self._unread.append(quote)
        else:
            self._problems.append(Problem(quote, doubt.value, (wrapped(str(offer)),)))
            self._queried.append(offer)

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
            whose = series([f"{self._owners[name]} has {name}" for name in gets])
            return Problem(quote, f"A trade is with one other team, and {whose}.")
        offer = Offer(self._owners[gets[0]], gives, gets)
        fault = trades.fault(self._view, self._team, offer)
        return Problem(quote, fault) if fault else offer

    def _players_meant(self, sentence: Sentence) -> set[str] | Problem:
        """Of namesakes, take those who make a trade with one other team, if only one choice does."""
        words = sentence.players
        owned = [[name for name in word.names if name in self._owners] for word in words]
        if free := next((word for word, names in zip(words, owned, strict=True) if not names), None):
            return Problem(free.text, f"On nobody's roster: {series(free.names, 3)}.")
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
        whose = series([f"{self._owners[name]} has {name}" for name in owned[vague][:6]])
        return Problem(words[vague].text, f"That fits several players: {whose}. Write the name in full.")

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
