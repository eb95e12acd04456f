"""Setting a tournament up, entering it, and leaving it."""

import re

from pbmserver.club import script
from pbmserver.club.context import ClubContext
from pbmserver.club.records import Entry, Person, Tournament
from pbmserver.club.request import ClubRequest, Reply, verb
from pbmserver.club.script import ClubCommand
from pbmserver.club.tournaments import Director
from pbmserver.config import club as settings
from pbmserver.config.policy import check_policy
from pbmserver.core.notify.templates import Phrase
from pbmserver.mailboxes import is_among

MAX_ENTRANTS = 256
MAX_OPPONENTS = 5
MAX_NAME = 30


def configure(
    club: ClubContext, name: str, terms: settings.TournamentSettings, games: settings.Patterns, digest: str
) -> None:
    tournament = club.records.get(Tournament, name) or Tournament(name=name, terms=terms, games=games)
    if tournament.digest == digest:
        return
    tournament.digest = digest
    if tournament.status == "cancelled" and terms.closes > club.now:
        tournament.status = "open"
    if not tournament.stages:
        tournament.terms, tournament.games = terms, games
    else:
        # Entrants came in on these terms.
        fixed = {key: getattr(tournament.terms, key) for key in ("entries_close", "regions", "stages")}
        late = [key for key, value in fixed.items() if getattr(terms, key) != value]
        tournament.terms = terms.model_copy(update=fixed)
        if _shape(games) == _shape(tournament.games):
            tournament.games = games
        else:
            late.append("games")
        if late:
            club.tell(club.gm_address(terms), Phrase("tournaments.too_late", title=terms.title, keys=late))
    club.records.put(tournament)


def _shape(games: settings.Patterns) -> dict[str, object]:
    return {name: pattern.sides for name, pattern in games.items()}


def remove(club: ClubContext, tournament: Tournament) -> None:
    """One that has left the config is called off, unless it has begun."""
    if tournament.status == "open":
        tournament.digest = ""
        Director(club, tournament).cancel("removed")


def _bare(title: str) -> str:
    words = " ".join(re.findall(r"[^\W_]+", title.casefold()))
    return re.sub(r"^(?:me\b ?)?(?:(?:in|into|for|from|of) )?(?:the )?", "", words)


def called(club: ClubContext, words: str) -> list[Tournament]:
    """Return the tournament of this name, or else those of this title."""
    known = club.records.all(Tournament)
    exact = [t for t in known if t.name == words.lower()]
    return exact or [t for t in known if _bare(words) in {_bare(t.name), _bare(t.terms.title)} - {""}]


def _meant(request: ClubRequest, command: ClubCommand, statuses: tuple[str, ...]) -> Tournament | Phrase:
    known = request.club.records.all(Tournament)
    fitting = [tournament for tournament in known if tournament.status in statuses]
    named = called(request.club, command.words) if _bare(command.words) else fitting
    # Each year's cup may have the same title.
    named = [tournament for tournament in named if tournament in fitting] or named
    if len(named) != 1:
        return Phrase("tournaments.no_such", names=[tournament.name for tournament in fitting])
    if named[0].status not in statuses:
        return Phrase("tournaments.closed", title=named[0].terms.title, status=named[0].status)
    return named[0]


def _sees_secrets(tournament: Tournament, address: str) -> bool:
    policies = (
        check_policy(game.written, game.setup) for game in tournament.games.values() if game.setup.blind
    )
    return any(is_among(address, (policy.gm, *policy.deputies)) for policy in policies)


@verb("enter", who="proven")
def _enter(request: ClubRequest, command: ClubCommand) -> Reply:
    club, person, details = request.club, request.person, command.details
    if isinstance(tournament := _meant(request, command, ("open",)), Phrase):
        return [tournament]
    terms, entry = tournament.terms, Entry(tournament=tournament.name, person=person.id)
    before = club.records.get(Entry, entry.key)
    entry = before or entry
    entered = Director(club, tournament).entries
    if before is None and len(entered) >= MAX_ENTRANTS:
        return [Phrase("tournaments.full", most=MAX_ENTRANTS)]
    if _sees_secrets(tournament, person.address):
        return [Phrase("tournaments.gm_may_not")]
    asked = " ".join(details.get("region", entry.region).split()).rstrip(".").casefold()
    entry.region = next((region for region in terms.regions if region.casefold() == asked), "")
    if terms.regions and not entry.region:
        return [Phrase("tournaments.which_region", name=tournament.name, regions=terms.regions)]
    if "games" in details:
        entry.games = script.listed(details["games"].lower())
    if any(game not in tournament.games for game in entry.games):
        return [Phrase("tournaments.which_games", games=list(tournament.games))]
    if "opponents" in details:
        entry.opponents = script.listed(details["opponents"])
    if len(entry.opponents) > MAX_OPPONENTS or any(len(n) > MAX_NAME or "@" in n for n in entry.opponents):
        return [Phrase("tournaments.bad_opponents", most=MAX_OPPONENTS)]
    club.records.put(entry)
    known = {one.called.casefold() for one in club.records.all(Person) if one.id in entered}
    unknown = [name for name in entry.opponents if name.casefold() not in known]
    facts = {"entry": entry, "name": person.called, "closes": tournament.closes, "unknown": unknown}
    return [club.say(Phrase("tournaments.entered", title=terms.title, **facts), person.address, terms.zone)]


@verb("withdraw", who="proven")
def _withdraw(request: ClubRequest, command: ClubCommand) -> Reply:
    club = request.club
    if isinstance(tournament := _meant(request, command, ("open", "running")), Phrase):
        return [tournament]
    entry = club.records.get(Entry, Entry(tournament=tournament.name, person=request.person.id).key)
    if entry is None:
        return [Phrase("tournaments.not_entered", title=tournament.terms.title)]
    club.records.delete(entry)
    begun = tournament.status == "running"
    if begun:
        Director(club, tournament).update_games_of(entry.person)
    return [Phrase("tournaments.withdrawn", title=tournament.terms.title, begun=begun)]
