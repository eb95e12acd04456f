"""Runs a tournament: draws each stage, starts its games, takes their results and advances the winners."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any

from pbmserver.club import games, holds, pairings, scoring, standings
from pbmserver.club.context import ClubContext
from pbmserver.club.records import Bout, Entry, Fixture, Group, Match, News, Person, Tournament
from pbmserver.config.club import StageSettings, fitting
from pbmserver.config.schedule import DAY
from pbmserver.core.game import endings
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Phrase
from pbmserver.dice import KeyedDice, seeded
from pbmserver.ruleset import Json


def new_match(players: list[int]) -> Match:
    return (
        Match(players=players, how="bye", winner=players[0]) if len(players) == 1 else Match(players=players)
    )


LONG_OVERDUE = 270 * DAY


class Director:
    def __init__(self, club: ClubContext, tournament: Tournament, number: int | None = None) -> None:
        """`number` is the stage to work on, counting from 1. By default it is the latest."""
        self._number = number
        self.club = club
        self.tournament = tournament
        self.terms = tournament.terms

    @cached_property
    def entries(self) -> dict[int, Entry]:
        """The entries of players who have neither withdrawn nor been erased."""
        return standings.entries(self.club, self.tournament)

    @property
    def _stage_number(self) -> int:
        return self._number or len(self.tournament.stages)

    @property
    def stage(self) -> StageSettings:
        return self.terms.stages[self._stage_number - 1]

    def _dice(self, *purpose: object) -> KeyedDice:
        return seeded(self.tournament.seed, f"{self._stage_number} {purpose}")

    def _person(self, number: int) -> Person | None:
        return self.club.records.get(Person, number)

    def tell(self, players: Iterable[int], key: str, *parts: str, gm: bool = False, **facts: Any) -> None:
        people = (self._person(player) for player in players if player in self.entries)
        phrase = Phrase(key, **({"title": self.terms.title, "name": self.tournament.name} | facts))
        addresses = [one.address for one in people if one]
        if gm:
            addresses.append(self.club.gm_address(self.terms))
        for address in dict.fromkeys(addresses):
            self.club.tell(address, phrase, *parts, zone=self.terms.zone)

    # The draw.

    def begin(self) -> None:
        if len(self.entries) < 2:
            self.cancel("too_few")
            return
        self.tournament.status = "running"
        self._open_stage(list(self.entries))
        self.advance()

    def cancel(self, why: str) -> None:
        self.tournament.status = "cancelled"
        self.tell(self.entries, "tournaments.cancelled", gm=True, why=why)
        self.club.records.put(self.tournament)

    def _open_stage(self, players: list[int]) -> None:
        """After the first stage, `players` come best first."""
        groups: list[Group] = []
        self.tournament.stages.append(groups)
        for region in self.terms.regions if self.stage.by_region else ("",):
            if field := [player for player in players if region in ("", self._region(player))]:
                groups.append(Group(region=region, players=field, rounds=self._draw(region, field)))
        text = standings.text(self.club, self.tournament, latest_only=True)
        facts: Json = {"stage": self.stage, "number": len(self.tournament.stages), "terms": self.terms}
        self.tell(players, "tournaments.draw", text, gm=True, **facts)

    def _region(self, player: int) -> str:
        """A player whose region has been removed from the config plays in the first region."""
        own, regions = self.entries[player].region, self.terms.regions
        return own if own in regions or not regions else regions[0]

    def _draw(self, region: str, field: list[int]) -> list[list[Match]]:
        dice = self._dice("draw", region)
        if len(field) < 2 or self.stage.format == "boards":
            return []
        if self.stage.format == "round_robin":
            rounds = pairings.round_robin(pairings.shuffled(field, dice))
        else:
            fresh = len(self.tournament.stages) == 1
            rounds = [
                pairings.drawn_round(field, self._affinity, dice) if fresh else pairings.seeded_round(field)
            ]
            while len(rounds[-1]) > 1:
                rounds.append([[] for _ in rounds[-1][::2]])
        return [[new_match(players) for players in one_round] for one_round in rounds]

    @cached_property
    def _wanted_opponents(self) -> dict[int, set[int]]:
        by_name = {self.club.name_of(player).casefold(): player for player in self.entries}
        named = {p: {name.casefold() for name in entry.opponents} for p, entry in self.entries.items()}
        return {
            player: {by_name[name] for name in names if name in by_name} for player, names in named.items()
        }

    def _affinity(self, one: int, other: int) -> int:
        """Rank a pairing: both asked for it, then both own the same game, then only one asked for it."""
        wishes = (other in self._wanted_opponents[one]) + (one in self._wanted_opponents[other])
        own, theirs = ({*(self.entries[p].games or self.tournament.games)} for p in (one, other))
        if wishes == 2:
            return pairings.MUTUAL
        return wishes + 2 if own & theirs else wishes

    def _favourite(self, players: Sequence[int]) -> str:
        """Return the game that most of these players own. A tie goes to the one that they rank highest."""
        choices = fitting(self.stage, self.tournament.games)
        lists = [self.entries[player].games for player in players if self.entries[player].games]

        def dislike(game: str) -> tuple[int, int]:
            places = [own.index(game) for own in lists if game in own]
            return -len(places), sum(places)

        return min(choices, key=dislike)

    # Play.

    def advance(self) -> None:
        """Decide finished matches, start new games, and open the next stage when one ends."""
        tournament = self.tournament
        while tournament.status == "running":
            groups = tournament.stages[-1]
            for group in groups:
                if not group.ranking and self._play_on(group):
                    group.ranking = self.ranking(group)
            if not all(group.ranking for group in groups):
                break
            through = self.qualifiers()
            if len(tournament.stages) < len(self.terms.stages) and through:
                out = [player for group in groups for player in group.ranking if player not in through]
                if self.stage.format != "knockout":
                    self.tell(out, "tournaments.out", standings.text(self.club, tournament, latest_only=True))
                self._open_stage(through)
            else:
                self._finish(through[0] if through else None)
        self.club.records.put(tournament)

    def ranking(self, group: Group) -> list[int]:
        return scoring.ranked(group, self.stage, lambda player: self._dice("lot", player).roll(2**64))

    def qualifiers(self, also: Collection[int] = ()) -> list[int]:
        """Return who goes on from a finished stage, best first. Those in `also` may have withdrawn since."""
        groups = self.tournament.stages[self._stage_number - 1]
        if not all(group.ranking for group in groups):
            return []
        left = [[p for p in group.ranking if p in self.entries or p in also] for group in groups]
        return [one[n] for n in range(self.stage.advance) for one in left if n < len(one)]

    def _finish(self, champion: int | None) -> None:
        tournament = self.tournament
        tournament.status, tournament.champion, tournament.ended = "over", champion, self.club.now
        text = standings.text(self.club, tournament)
        self.tell(
            self.entries, "tournaments.over", text, gm=True, champion=champion and self.club.name_of(champion)
        )

    def _play_on(self, group: Group) -> bool:
        """Decide or start the group's matches, and return True once all are decided."""
        if self.stage.format == "boards":
            return self._play_boards(group)
        too_soon = False
        for number, one_round in enumerate(group.rounds):
            for index, match in enumerate(one_round):
                if self.stage.format == "knockout" and number:
                    feeders = group.rounds[number - 1][2 * index : 2 * index + 2]
                    if not all(feeder.how for feeder in feeders):
                        continue
                    match.players = [feeder.winner for feeder in feeders if feeder.winner is not None]
                # A match that has begun goes on, even if a game of an earlier round has been reopened.
                if too_soon and not match.bouts:
                    continue
                if not match.how and all(bout.finishes for bout in match.bouts):
                    self._play_match(group, number, match)
            if self.stage.format == "round_robin" and not all(match.how for match in one_round):
                too_soon = True
        return all(match.how for match in scoring.matches(group))

    def _play_match(self, group: Group, number: int, match: Match) -> None:
        where = standings.place(self.club, self.tournament, group, number)
        self.decide(group, number, match)
        if match.how:
            names = [self.club.name_of(player) for player in match.players]
            last = number == len(group.rounds) - 1
            for index, player in enumerate(match.players if match.how != "bye" else ()):
                facts: Json = {
                    "match": match,
                    "won": match.winner == player,
                    "stage": self.stage,
                    "last": last,
                }
                score = scoring.wins(match)[:: -1 if index else 1]
                self.tell(
                    [player], "tournaments.decided", where=where, other=names[index - 1], score=score, **facts
                )
            return
        first = pairings.shuffled(match.players, self._dice("sides", group.region, number, match.players))
        order = first[::-1] if len(match.bouts) % 2 else first
        self._start(match, self._favourite(order), order, where)

    def decide(self, group: Group, number: int, match: Match) -> None:
        purpose = (group.region, number, match.players)
        stage, played, wins = self.stage, len(match.bouts), scoring.wins(match)
        here = [player for player in match.players if player in self.entries]
        if len(here) < 2:
            match.how = "bye" if len(match.players) < 2 else "walkover"
            match.winner = here[0] if here else None
        elif scoring.is_won(match, stage.best_of):
            match.how, match.winner = "played", here[wins[1] > wins[0]]
        elif stage.format == "round_robin":
            match.how = "drawn" if played >= stage.best_of else ""
        elif played >= stage.best_of + stage.replays:
            own, theirs = scoring.strengths(match)
            match.how = "lot" if own == theirs else "strength"
            match.winner = here[self._dice("lot", purpose).roll(2) - 1 if own == theirs else theirs > own]

    def _play_boards(self, group: Group) -> bool:
        for match in scoring.matches(group):
            match.how = "played" if match.bouts[0].finishes else ""
        if not all(match.how for match in scoring.matches(group)):
            return False
        field = [player for player in group.players if player in self.entries]
        if len(group.rounds) == self.stage.rounds or len(field) < 2:
            return True
        kind, number = self._favourite(field), len(group.rounds)
        earlier = [match.bouts[0].players for match in scoring.matches(group)]
        size = len(self.tournament.games[kind].sides)
        seating = pairings.boards(field, size, earlier, self._dice("boards", group.region, number))
        group.rounds.append([Match(players=sorted(p for p in board if p is not None)) for board in seating])
        for match, board in zip(group.rounds[-1], seating, strict=True):
            self._start(match, kind, board, standings.place(self.club, self.tournament, group, number))
        return False

    def _start(self, match: Match, kind: str, order: Sequence[int | None], where: str) -> None:
        club, tournament, pattern = self.club, self.tournament, self.tournament.games[kind]
        if held := next((bout for bout in tournament.held if bout.players == list(order)), None):
            tournament.held.remove(held)
            match.bouts.append(held)
            holds.release(club, tournament, held)
            return
        name, tournament.started = games.free_name(club, tournament.name, tournament.started)
        anonymous = bool(pattern.written.get("anonymous", pattern.setup.defaults.get("anonymous")))
        sides = [list(side) for side in pattern.sides]
        match.bouts.append(Bout(game=name, players=list(order), sides=sides, anonymous=anonymous))
        limit = tournament.limit_from(club.now)
        club.records.put(Fixture(game=name, tournament=tournament.name, limit=limit))
        facts: Json = {
            "game": name,
            "where": where,
            "count": len(match.bouts),
            "stage": self.stage,
            "limit": limit,
        }
        for index, player in enumerate(match.players):
            others = [
                self.club.name_of(other) for other in match.players if other != player and not anonymous
            ]
            score = scoring.wins(match)[:: -1 if index else 1]
            self.tell([player], "tournaments.game", others=others, score=score, **facts)
        people = [None if player is None else self._person(player) for player in order]
        games.start(
            club,
            name,
            pattern,
            [one.address if one else None for one in people],
            f"{self.terms.title}: {where}",
        )

    # The games in play.

    def update_games_of(self, player: int) -> None:
        for bout in self.tournament.bouts():
            if player in bout.players and not bout.finishes:
                self.club.records.put(News(game=bout.game, at=self.club.now))

    def supervise(self, fixture: Fixture, bout: Bout, session: GameSession) -> None:
        """Keep a running game to the tournament's terms, and end it if it cannot go on."""
        self._remove_standbys(session)
        self._end_if_deserted_or_overdue(fixture, bout, session)

    def _remove_standbys(self, session: GameSession) -> None:
        """Remove the game's standbys: only the tournament's entrants may hold its seats."""
        standbys = [member for member in session.game.members if member.standby]
        for member in standbys:
            member.standby = False
        for seat in session.game.seats.values():
            seat.call = None
        session.mailer.tell(standbys, Phrase("tournaments.no_standbys", title=self.terms.title))

    def _end_if_deserted_or_overdue(self, fixture: Fixture, bout: Bout, session: GameSession) -> None:
        game, in_time = session.game, fixture.limit is None or self.club.now < fixture.limit
        staying = [
            side
            for player, side in zip(bout.players, bout.sides, strict=True)
            if player in self.entries and not games.has_left(session, side) and {*side} & {*game.survivors}
        ]
        clock_in_doubt = fixture.limit is not None and self.club.now - fixture.limit > LONG_OVERDUE
        if len(bout.sides) == 2 and len(staying) == 1:
            winner = next(seat for seat in staying[0] if seat in game.survivors)
            session.mailer.announce(Phrase("tournaments.forfeit", title=self.terms.title))
            endings.end(session, "concession", [winner], forfeit=True)
        elif staying and not in_time and (game.pause or clock_in_doubt):
            fixture.limit = self.club.now + DAY
        elif not staying or not in_time:
            session.mailer.announce(
                Phrase("tournaments.called", title=self.terms.title, deserted=not staying)
            )
            endings.end(session, "draw", game.survivors)
        session.save()
