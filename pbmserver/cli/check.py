"""`check`: validate a config, and list the coming deadlines."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pbmserver import config as configs
from pbmserver import rulesets
from pbmserver.cli.options import at_option, config_option, plain_errors
from pbmserver.clock import Clock
from pbmserver.config import Config, times
from pbmserver.config.policy import GameConfig, seat_groups
from pbmserver.core.context import Context
from pbmserver.core.game import timetable
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Templates, series, template_faults, when
from pbmserver.core.setup import forming, reconfigure
from pbmserver.dice import seeded
from pbmserver.ruleset import Phase, State
from pbmserver.service import connection_check
from pbmserver.store import Store

if TYPE_CHECKING:
    from pbmserver.config.club import ClubSettings

DEADLINES_LISTED = 4


@click.command()
@config_option
@at_option
@click.option("--live", is_flag=True, help="Also test the logins, the DNS records and a round trip of mail.")
def check(path: Path, clock: Clock, live: bool) -> None:
    """Check a config, and list each game's coming deadlines and any position given. Changes nothing.

    \b
    Example:
      pbmserver check --config pbm.toml
    """
    with plain_errors():
        config = configs.load(path)
        if faults := template_faults(config.server.templates):
            raise configs.ConfigError("\n".join(f"{path}: server.templates: {fault}" for fault in faults))
        click.echo(f"{path} is good.")
        for warning in (*connection_check.missing(config), *connection_check.cautions(config)):
            click.echo(f"Warning: {warning}")
        if not config.games and not config.club:
            click.echo("It names no game. Add one under a line such as [games.heron].")
        sessions = _stored_games(config, clock())
        for name, game in config.games.items():
            click.echo("\n" + "\n  ".join(_schedule(name, game, sessions.get(name), clock())))
            if {"position", "listing"} & game.written.keys():
                click.echo(_starting_position(name, game, config))
        if config.club:
            click.echo("\n".join(_club_schedule(config.club, clock())))
        if live:
            _check_live(config)


def _starting_state(game: GameConfig) -> State:
    seats = [seat for group in forming.played_groups(game.policy, game.setup) for seat in group]
    return rulesets.find(game.policy.rules).start(game.setup.options, seats, seeded("", "")).state


def _starting_position(name: str, game: GameConfig, config: Config) -> str:
    """Show the position that a game is taken over in, so that the GM can compare it with its source."""
    rules, setup, state = rulesets.find(game.policy.rules), game.setup, _starting_state(game)
    phase = rules.phase(state)
    listing = Templates(None).render(
        f"{game.policy.rules}/position.txt",
        judge=config.server.code,
        game=name,
        variant=setup.variant,
        turn=1,
        view=rules.view(state, None),
        next=phase if isinstance(phase, Phase) else None,
        deadline=None,
    )
    out = f"\nEliminated, and needing no player: {', '.join(setup.eliminated)}." if setup.eliminated else ""
    return f"\n{name} starts from this position:\n\n{listing.strip()}{out}"


def _club_schedule(club: "ClubSettings", now: datetime) -> Iterator[str]:
    if zine := club.zine:
        yield f"\n{zine.title}:"
        for date in islice(zine.dates(now), DEADLINES_LISTED):
            yield f"  issue   {when(date, [zine.zone])}; ads close {when(zine.ads_close(date), [zine.zone])}"
    for name, (terms, _) in club.tournaments.items():
        closes = when(terms.closes, [terms.zone])
        yield f"\n{name}: entries {'close' if terms.closes > now else 'closed'} on {closes}"


def _check_live(config: Config) -> None:
    click.echo()
    good = True
    for finding in connection_check.findings(config):
        click.echo(f"{'ok' if finding.good else 'FAILED':<7}{finding.text}")
        good &= finding.good
    if not good:
        raise click.ClickException("Mend what failed, and run `pbmserver check --live` again.")


def _stored_games(config: Config, now: datetime) -> dict[str, GameSession | None]:
    if not config.server.database.exists():
        return {}
    with Store(config.server.database) as store:
        context = Context(store, config.server, Templates(None), now)
        return {name: GameSession.load(context, name) for name in config.games}


def _schedule(name: str, config: GameConfig, session: GameSession | None, now: datetime) -> list[str]:
    policy = config.policy
    kind, text = next(iter(policy.paces.items()))
    pace, zones = times.pace(text), [policy.zone]
    game = session.game if session else None
    calendar = policy.calendar(game.clock if game else None)
    if game and game.status in ("over", "paused"):
        return [f"{name}: {game.status}"]
    if game and game.turn:
        lines, deadline, first = [f"{name}: running"], game.turn.deadline, game.turn.phase.code
        first_kind = game.turn.phase.kind
        if fixed := reconfigure.too_late(session, config.written) if session else []:
            lines.append(f"Warning: {', '.join(fixed)} cannot change now that it has started.")
        was = timetable.planned(game, game.turn.phase, game.turn.number)
        game.policy = policy
        planned = timetable.planned(game, game.turn.phase, game.turn.number)
        deadline = planned if planned and planned != was and planned > now else deadline
    else:
        named = sum(group[0] in policy.players for group in seat_groups(policy, config.setup))
        places = forming.places(policy, config.setup) - sum(
            member.entrant for member in (game.members if game else ())
        )
        state = f"starts when {places} more have signed up" if places > 0 else "starts at once"
        lines, first = [f"{name}: {named} seats named; {state}"], "first"
        phase = rulesets.find(policy.rules).phase(_starting_state(config))
        first_kind = phase.kind if isinstance(phase, Phase) else kind
        deadline = policy.instant(policy.first_deadline) if policy.first_deadline else now
        if policy.first_deadline and deadline <= now:
            lines.append(f"Warning: first_deadline, {when(deadline, zones)}, is past; it will be moved.")
        if deadline <= now:
            first_pace = times.pace(policy.paces[first_kind])
            deadline = calendar.following(now.replace(second=0, microsecond=0), first_pace)
    which = "" if first_kind == kind else f", the {first_kind} phase"
    lines.append(f"{first:<7} {_dated(deadline, config)}{which}")
    if config.setup.open:
        return lines
    for _ in range(DEADLINES_LISTED - 1):
        deadline = calendar.following(deadline, pace)
        lines.append(f"{'then':<7} {_dated(deadline, config)}")
    if kinds := [f"{other} ({interval})" for other, interval in policy.paces.items() if other != kind]:
        these = "The later ones" if which else "These"
        lines.append(f"{these} are {kind} phases; {series(kinds)} phases come between when needed.")
    return lines + [
        f"{code:<7} {_dated(policy.instant(moment), config)}" for code, moment in policy.deadlines.items()
    ]


def _dated(moment: datetime, config: GameConfig) -> str:
    local = moment.astimezone(config.policy.zone)
    return f"{local:%a %Y-%m-%d %H:%M %z} ({config.policy.timezone})"
