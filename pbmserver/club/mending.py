"""Takes each game's result into its tournament, and mends the tournament when a result changes."""

import re
from typing import Literal

from pbmserver.club import games, holds, ratings, scoring, script, standings
from pbmserver.club.context import ClubContext
from pbmserver.club.records import Bout, Finish, Fixture, Person, Tournament
from pbmserver.club.request import ClubRequest, Reply, verb
from pbmserver.club.rework import Rework
from pbmserver.club.script import ClubCommand
from pbmserver.club.tournaments import Director
from pbmserver.core.game import endings
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Phrase
from pbmserver.mailboxes import is_among
from pbmserver.ruleset import Json

Cause = Literal["reopened", "ended", "gm"]
_RULING = re.compile(
    r"(?i)(?:(?P<played>as played)|(?P<draw>drawn?\b:?(?: among\b| between\b)?)? ?(?:winner:? |won by )?"
    r"(?P<names>.*?)(?: wins| won)?)(?P<void>[,;]? void later games)?\.?"
)


class Mender:
    """One game of a tournament."""

    def __init__(self, club: ClubContext, fixture: Fixture, session: GameSession) -> None:
        tournament = club.records.get(Tournament, fixture.tournament)
        assert tournament is not None, "tournaments are never deleted"
        self.club, self.fixture, self.session, self.tournament = club, fixture, session, tournament

    @property
    def bout(self) -> Bout:
        return next(bout for bout in self.tournament.bouts() if bout.game == self.fixture.game)

    def follow(self) -> None:
        """Bring the tournament and the ratings up to date with the game."""
        fixture, game = self.fixture, self.session.game
        if fixture.waits_for:
            holds.keep_paused(self.tournament, fixture, self.session)
        if fixture.waits_for or fixture.void:
            self.club.records.put(fixture)
            return
        reopened = fixture.counted and not fixture.open_again and not game.ending
        if reopened:
            fixture.open_again, fixture.limit = True, self.tournament.limit_from(self.club.now)
        if not game.ending:
            Director(self.club, self.tournament).supervise(fixture, self.bout, self.session)
        is_new = not fixture.counted or fixture.open_again or fixture.endings != self._endings()
        if game.ending and is_new:
            self._offer(games.finishes(self.session, self.bout.sides), "ended")
        elif reopened:
            self._offer([], "reopened")
        if is_new or reopened:
            self._note_result()
        self._save()

    def _endings(self) -> int:
        return len(self.session.entries("ended"))

    def _note_result(self) -> None:
        """Only for a new result: a player who is erased later would look as if they had forfeited."""
        fixture, bout = self.fixture, self.bout
        fixture.counted, fixture.overruled = bool(bout.finishes), []
        if self.session.game.ending:
            fixture.open_again, fixture.endings = False, self._endings()
            winners = scoring.winners(bout.finishes)
            if winners != scoring.winners(games.finishes(self.session, bout.sides)):
                fixture.overruled = [bout.sides[side] for side in winners]

    def _save(self) -> None:
        self.club.records.put(self.fixture)
        ratings.record_result(self.club, self.session, self.bout)

    def _played(self, rework: Rework) -> list[str]:
        return [bout.game for bout in rework.dropped if holds.is_played(self.club, bout)]

    def _offer(self, finishes: list[Finish], cause: Cause) -> None:
        """Take the game's own result, or ask the GM if games have been played that rest on the old one."""
        rework = Rework(self.club, self.tournament, self.fixture.game, finishes)
        if not (played := self._played(rework)):
            self._apply(rework, finishes, cause)
            return
        terms, facts = self.tournament.terms, self._facts(finishes) | {"played": played}
        choices = {"dropped": [bout.game for bout in rework.dropped], "keep": self._ruling_words()}
        self.club.tell(
            self.club.gm_address(terms), Phrase("mending.ask", **facts, **choices), zone=terms.zone
        )
        self.session.mailer.announce(
            Phrase("mending.asked", **facts), but=[self.session.game.member(terms.gm)]
        )

    def _apply(self, rework: Rework, finishes: list[Finish], cause: Cause) -> None:
        club, fixture, before = self.club, self.fixture, self.bout.finishes
        facts, played = self._facts(finishes), self._played(rework)
        players = [player for player in self.bout.players if player is not None]
        champion, tournament = self.tournament.champion, rework.tournament
        changed = before and (rework.affected or scoring.winners(before) != scoring.winners(finishes))
        if changed:
            tournament.mended += 1
        for bout in rework.dropped:
            if bout.game in played:
                holds.void(club, tournament, bout)
            else:
                tournament.held.append(bout)
        is_mended = bool(finishes) and fixture.open_again and not before
        fixture.counted, fixture.open_again = bool(finishes), not finishes
        fixture.withdrawn = [] if finishes else before
        club.records.put(fixture)
        self.tournament, director = tournament, Director(club, tournament)
        director.advance()
        voided = [*played, *self._settle_held()]
        club.records.put(tournament)
        if changed or is_mended or cause == "gm":
            facts |= {"cause": cause, "voided": voided, "held": [bout.game for bout in tournament.held]}
            facts |= {"limit": fixture.limit, "was_withdrawn": is_mended}
            facts["former"] = club.name_of(champion) if champion not in (None, tournament.champion) else None
            told = [*players, *sorted(rework.affected)]
            director.tell(told, "mending.mended", standings.text(club, tournament), gm=True, **facts)

    def _settle_held(self) -> list[str]:
        """Hold the games that left the draw while a reopened game is undecided, and then void them."""
        club, tournament = self.club, self.tournament
        if not tournament.held:
            return []
        undecided = (club.records.get(Fixture, bout.game) for bout in tournament.bouts() if not bout.finishes)
        if awaited := next((one.game for one in undecided if one and one.open_again), None):
            for bout in tournament.held:
                holds.hold(club, tournament, bout, awaited)
            return []
        unwanted, tournament.held = tournament.held, []
        for bout in unwanted:
            holds.void(club, tournament, bout)
        return [bout.game for bout in unwanted]

    # Results in words.

    def _names(self) -> list[str]:
        """Name each side by its player, or by a seat if it is a bot's or the game hides names."""
        return [
            side[0] if player is None or self.session.game.hides_names else self.club.name_of(player)
            for player, side in zip(self.bout.players, self.bout.sides, strict=True)
        ]

    def _winners(self, finishes: list[Finish]) -> list[str]:
        names = self._names()
        return [names[side] for side in scoring.winners(finishes)]

    def _facts(self, finishes: list[Finish]) -> Json:
        return {
            "title": self.tournament.terms.title,
            "game": self.fixture.game,
            "rated": not ratings.had_bots(self.session),
            "old": self._winners(self.bout.finishes or self.fixture.withdrawn),
            "new": self._winners(finishes),
        }

    def _ruling_words(self) -> str:
        """Return the words after RESULT and the game that give the result which now stands."""
        names = self._winners(self.bout.finishes)
        if len(names) == 1:
            return names[0]
        return "DRAW" if len(self.bout.sides) == 2 else f"DRAW {', '.join(names)}"

    # The GM's RESULT.

    def _side_named(self, word: str) -> int | None:
        word, seat = word.casefold(), self.session.seat(word)
        people = [self.club.records.get(Person, player) for player in self.bout.players]
        for side, person in enumerate([] if self.session.game.hides_names else people):
            if person and (word == person.called.casefold().rstrip(".") or is_among(word, [person.address])):
                return side
        named = (side for side, name in enumerate(self._names()) if name.casefold() == word)
        seated = (side for side, seats in enumerate(self.bout.sides) if seat in seats)
        return next(named, next(seated, None))

    def _ruled(self, ruling: re.Match[str]) -> list[Finish] | Phrase:
        session, bout, words = self.session, self.bout, ruling["names"]
        if ruling["played"]:
            if session.game.ending is None:
                return Phrase("mending.not_ended", game=bout.game)
            return games.finishes(session, bout.sides)
        is_one = self._side_named(words) is not None
        named = [self._side_named(word) for word in ([words] if is_one else script.listed(words))]
        winners = {side for side in named if side is not None}
        if ruling["draw"] and not named:
            left = {side for side, seats in enumerate(bout.sides) if {*seats} & {*session.game.survivors}}
            winners = left if len(left) > 1 else set(range(len(bout.sides)))
        if None in named or not winners or bool(ruling["draw"]) != (len(winners) > 1):
            return Phrase("mending.which_result", game=bout.game, names=self._names())
        if sorted(winners) == scoring.winners(bout.finishes):
            return bout.finishes
        return games.awarded(session, bout.sides, winners)

    def rule(self, words: str) -> Phrase:
        """Set the result that the GM has written, and return the answer."""
        ruling, session = _RULING.fullmatch(words), self.session
        assert ruling is not None, "the pattern takes any line"
        if isinstance(finishes := self._ruled(ruling), Phrase):
            return finishes
        rework = Rework(self.club, self.tournament, self.fixture.game, finishes)
        if (played := self._played(rework)) and not ruling["void"]:
            dropped = [bout.game for bout in rework.dropped]
            line = f"{self.fixture.game} {words.rstrip('.')}"
            return Phrase("mending.would_void", line=line, played=played, dropped=dropped)
        if not session.game.ending:
            sides = [self.bout.sides[side] for side in scoring.winners(finishes)]
            left = [[seat for seat in side if seat in session.game.survivors] or side for side in sides]
            seats = [seat for side in left for seat in side]
            endings.end(session, "terminated", seats if sides[1:] else seats[:1])
            session.save()
        facts = self._facts(finishes)
        self._apply(rework, finishes, "gm")
        self._note_result()
        self._save()
        session.mailer.publish(Phrase("mending.ruled", title=facts["title"], sentence=self._counted_as()))
        return Phrase("mending.done", **facts)

    def _counted_as(self) -> str:
        sides = [self.bout.sides[side] for side in scoring.winners(self.bout.finishes)]
        return standings.counted_as(self.club, self.tournament, sides)


def fixture_named(club: ClubContext, command: ClubCommand) -> Fixture | None:
    return club.records.get(Fixture, "".join(command.words.lower().split()[:1]).strip(":,"))


def is_gm_of(club: ClubContext, fixture: Fixture, address: str) -> bool:
    tournament = club.records.get(Tournament, fixture.tournament)
    return tournament is not None and is_among(address, [tournament.terms.gm])


@verb("result", who="proven")
def _result(request: ClubRequest, command: ClubCommand) -> Reply:
    club = request.club
    if (fixture := fixture_named(club, command)) is None:
        return [Phrase("mending.which_game")]
    if not is_gm_of(club, fixture, request.address):
        return [Phrase("mending.only_gm")]
    if fixture.void or fixture.waits_for:
        return [Phrase("mending.not_in_draw", game=fixture.game, waits_for=fixture.waits_for)]
    return [Mender(club, fixture, games.load(club, fixture.game)).rule(" ".join(command.words.split()[1:]))]
