"""One game's table in the config, checked."""

import hashlib
import json
import re
import string
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time
from difflib import get_close_matches
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, StrictInt

from pbmserver import rulesets
from pbmserver.config import times
from pbmserver.config.schedule import Calendar, Weekly
from pbmserver.config.settings import (
    ONE_OR_MANY,
    Address,
    Addresses,
    Length,
    SettingError,
    Settings,
    check,
    readable_by,
)
from pbmserver.dice import seeded
from pbmserver.mail.addresses import checked_address
from pbmserver.mailboxes import mailbox
from pbmserver.ruleset import OptionError, Ruleset, Seat, Setup

BOT = "bot"
MAX_TEAM = 12
MAX_SEATS = 500
SEAT_NAME = re.compile(r"[^\W_][\w .'’&-]{0,29}")
NO_SEAT_NAMES = frozenset({"gm", "m", "master", "o", "observer", "observers", "all", "team", "bot"})
GAME_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,19}")
GAME_NAME_FIX = "a game's name is up to 20 letters, digits, hyphens or underscores."


def _date_and_time(value: object) -> datetime:
    try:
        if isinstance(value, str) and ":" in value:
            value = datetime.fromisoformat(value)
    except ValueError:
        pass
    if not isinstance(value, datetime) or not 1970 < value.year < 9000:
        raise ValueError(f'"{value}" is not a date with a time. Write it like 2031-03-07T18:00:00.')
    return value


Moment = Annotated[datetime, BeforeValidator(_date_and_time)]


class Policy(Settings):
    rules: str = "diplomacy"
    gm: Address = Field(examples=["gm@example.org"])
    deputies: Addresses = ()
    identity: Literal["key", "sender"] = "key"
    comment: str = Field("", max_length=200)

    players: Mapping[str, str] = Field(default_factory=dict)
    teams: Mapping[str, Addresses] = Field(default_factory=dict)
    player_count: Annotated[StrictInt, Field(ge=1)] | None = None
    bots: StrictBool = False
    bot_level: Literal["strong", "easy"] | None = None
    """With None, the game has its `default_bot_level`."""
    anonymous: StrictBool = False
    show_orders_in: StrictBool = True
    observers: Addresses = ()
    standbys: Addresses = ()

    timezone: Annotated[str, AfterValidator(times.zone_name)] = "UTC"
    first_deadline: Moment | None = None
    paces: Mapping[str, str] = Field(default_factory=dict)
    """Each kind of phase is a key of its own in the config; they are gathered here."""
    clock: Annotated[str, readable_by(times.clock)] | None = None
    deadlines: Mapping[str, Moment] = Field(default_factory=dict)
    skip_days: Annotated[tuple[Annotated[str, readable_by(times.weekday)], ...], ONE_OR_MANY] = ()
    holidays: Annotated[tuple[Annotated[str, readable_by(times.days)], ...], ONE_OR_MANY] = ()
    reminders: Annotated[tuple[Length, ...], ONE_OR_MANY] = ("24h",)
    early: StrictBool = False
    cooling_off: Length = "30m"
    run_ahead: StrictBool = False
    max_absence: Length = "15d"

    grace: Length = "24h"
    missed: Literal["hold", "wait", "standby", "bot"] = "hold"
    standby_time: Length = "48h"
    dropout_after: Annotated[StrictInt, Field(ge=1)] = 2
    silent_start: StrictBool = False

    press: Literal["white", "grey", "white/grey", "grey/white", "none"] = "white"
    private_press: StrictBool = True
    fake_press: StrictBool = False
    postal_press: StrictBool = True
    attachments: StrictBool | None = None
    """With None, the ruleset decides."""

    dice: Literal["commit", "beacon", "stock"] = "commit"
    stock: str = Field("IBM", min_length=1, max_length=40)

    draws: Literal["survivors", "listed", "none"] = "survivors"
    concessions: StrictBool = True
    last_year: StrictInt | None = None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def shows_orders_in(self) -> bool:
        # When a seat orders could be matched against who is known to be awake or away.
        return self.show_orders_in and not self.anonymous

    def instant(self, moment: datetime) -> datetime:
        return (moment if moment.tzinfo else moment.replace(tzinfo=self.zone)).astimezone(UTC)

    def calendar(self, fallback: time | None = None) -> Calendar:
        clock = fallback
        if self.clock:
            clock = times.clock(self.clock)
        elif first := self.first_deadline:
            clock = (first.astimezone(self.zone) if first.tzinfo else first).time()
        closed = frozenset(map(times.weekday, self.skip_days))
        return Calendar(self.zone, clock, closed, tuple(map(times.days, self.holidays)))


KEYS = tuple(key for key in Policy.model_fields if key != "paces")


@dataclass(frozen=True)
class GameConfig:
    written: Mapping[str, Any]
    """The table as the GM wrote it, in JSON's types."""
    policy: Policy
    setup: Setup
    files: str = ""
    """A hash of the files that it names, if any."""


def check_game(table: object, load: Callable[[str], str]) -> GameConfig:
    if not isinstance(table, dict):
        raise SettingError(("", "a game is a table. Begin it with a line such as [games.heron]."))
    written = json.loads(json.dumps(table, default=lambda value: value.isoformat()))
    try:
        rules = rulesets.find(str(written.get("rules", "diplomacy")).lower())
    except LookupError as error:
        raise SettingError(("rules", str(error))) from None
    # The ruleset names the kinds of phase, and gets every key that the core does not know.
    kinds, players = rules.kinds, written.get("players")
    for key in (key for key in (*KEYS, *kinds) if isinstance(players, dict) and key in players):
        if "@" not in str(players[key]):
            raise SettingError(
                (f"players.{key}", "this is the game's key. Move it above the players' heading.")
            )
    options = {key: value for key, value in written.items() if key not in KEYS and key not in kinds}
    texts: list[str] = []

    def load_and_note(name: str) -> str:
        texts.append(load(name))
        return texts[-1]

    try:
        setup = set_up(rules, options, load_and_note, players)
    except OptionError as error:
        near = get_close_matches(error.key.lower(), [*KEYS, *kinds], 1, 0.75)
        raise SettingError(
            (error.key, f"unknown key. Did you mean {near[0]}?" if near else error.fix)
        ) from None
    files = hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:32] if texts else ""
    return GameConfig(written, check_policy(written, setup), setup, files)


def set_up(
    rules: Ruleset, options: Mapping[str, Any], load: Callable[[str], str], players: object = None
) -> Setup:
    if rules.names_seats:
        named = [_title(key) for key in players] if isinstance(players, dict) else []
        key = "seats" if "seats" in options else "players"
        options = {**options, "seats": _seat_names(key, options.get("seats", named))}
    return rules.configure(options, load)


def _title(key: str) -> str:
    return string.capwords(key.replace("_", " ")) if key.islower() else key


def _seat_names(key: str, names: object) -> list[str]:
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names) or names[MAX_SEATS:]:
        raise OptionError(key, f'write a list of up to {MAX_SEATS} names, like ["Axis", "Allies"].')
    seen: set[str] = set()
    for name in names:
        if not SEAT_NAME.fullmatch(name) or _bare(name) in NO_SEAT_NAMES:
            raise OptionError(key, f'"{name}" cannot name a seat. Use another name, of up to 30 letters.')
        if _bare(name) in seen:
            raise OptionError(key, f'"{name}" is named twice. Remove one.')
        seen.add(_bare(name))
    return [" ".join(name.split()) for name in names]


def check_policy(written: Mapping[str, Any], setup: Setup) -> Policy:
    written = {**setup.defaults, **written}
    policy = check(Policy, {key: value for key, value in written.items() if key in KEYS})
    rules = rulesets.find(policy.rules.lower())
    paces = {kind: str(written.get(kind, default)) for kind, default in rules.kinds.items()}
    closed = policy.calendar().closed_weekdays
    faults = []
    if len(closed) == len(times.WEEKDAYS):
        faults.append(("skip_days", "every day is skipped. Leave at least one for deadlines."))
    for kind, text in paces.items():
        try:
            pace = times.pace(text)
            if isinstance(pace, Weekly) and pace.weekdays <= closed:
                raise ValueError(f'"{text}" falls only on skip_days. Change one of the two.')
        except ValueError as error:
            faults.append((kind, str(error)))
    counts = range(1, len(setup.seats) + 1) if policy.bots else sorted({*setup.shares, len(setup.seats)})
    if policy.player_count is not None and policy.player_count not in counts:
        faults.append(("player_count", f"this game can seat {', '.join(map(str, counts))} players."))
    if policy.anonymous and written.get("show_orders_in"):
        faults.append(("show_orders_in", "an anonymous game never shows who has orders in. Remove this key."))
    faults += _unknown_phases(policy, setup) if policy.deadlines else []
    players = _players(policy, setup, faults)
    teams = _teams(policy, setup, players, faults)
    playing = {*players.values(), *(address for team in teams.values() for address in team)}
    if setup.blind and set(map(mailbox, playing)) & set(map(mailbox, (policy.gm, *policy.deputies))):
        faults.append(
            ("gm", "the GM of this game sees its secrets, and so may not play. Name somebody else.")
        )
    if faults:
        raise SettingError(*faults)
    checked = {"rules": policy.rules.lower(), "paces": paces, "players": players, "teams": teams}
    return policy.model_copy(update=checked)


def _teams(
    policy: Policy, setup: Setup, players: Mapping[str, str], faults: list[tuple[str, str]]
) -> dict[str, tuple[str, ...]]:
    teams, placed = {}, list(map(mailbox, players.values()))
    for key, addresses in policy.teams.items():
        seat = seat_named(key, setup.seats)
        placed += map(mailbox, addresses)
        twice = next((address for address in addresses if placed.count(mailbox(address)) > 1), None)
        if seat is None or players.get(seat, BOT) == BOT:
            faults.append((f"teams.{key}", "a team needs a commander. Name one for this seat under players."))
        elif len(addresses) >= MAX_TEAM:
            faults.append((f"teams.{key}", f"a team is at most {MAX_TEAM}, with its commander. Remove some."))
        elif twice or seat in teams:
            faults.append((f"teams.{key}", f"{twice or seat} is named twice. Remove one."))
        else:
            teams[seat] = addresses
    return teams


def _unknown_phases(policy: Policy, setup: Setup) -> list[tuple[str, str]]:
    rules = rulesets.find(policy.rules.lower())
    state = rules.start(setup.options, [seat.name for seat in setup.seats], seeded("", "")).state
    view, first = rules.view(state, None), rules.phase(state)
    fix = f"this is not a phase's code. Write it like {getattr(first, 'code', '')}."
    found = {key: rules.find_phase(view, key) for key in policy.deadlines}
    return [
        (f"deadlines.{key}", fix)
        for key, phase in found.items()
        if phase is None or key.upper() not in (phase.code.upper(), phase.label.upper())
    ]


def _players(policy: Policy, setup: Setup, faults: list[tuple[str, str]]) -> dict[str, str]:
    players: dict[str, str] = {}
    for key, address in policy.players.items():
        seat = seat_named(key, setup.seats)
        try:
            if seat is None:
                raise ValueError(
                    f"no such seat. Use one of: {', '.join(s.name.lower() for s in setup.seats)}."
                )
            if seat in players:
                raise ValueError(f"{seat} is named twice. Remove one line.")
            players[seat] = BOT if address.lower() == BOT else checked_address(address)
        except ValueError as error:
            faults.append((f"players.{key}", str(error)))
    groups = seat_groups(policy, setup)
    for seat in players:
        group = next((group for group in groups if seat in group), None)
        if group is None:
            fix = f"nobody plays {seat} with player_count = {policy.player_count}. Remove one of the two."
            faults.append((f"players.{seat.lower()}", fix))
        elif len({mailbox(players[other]) for other in group if other in players}) > 1:
            fix = f"with player_count = {policy.player_count}, one person plays {' and '.join(group)}."
            faults.append((f"players.{seat.lower()}", fix))
    return {seat: players[named] for group in groups for named in group if named in players for seat in group}


def seat_groups(policy: Policy, setup: Setup) -> tuple[tuple[str, ...], ...]:
    """Return the seats that are played, grouped by the player who takes them together."""
    if not policy.bots and policy.player_count and policy.player_count in setup.shares:
        return setup.shares[policy.player_count]
    return tuple((seat.name,) for seat in setup.seats)


def seat_named(word: str, seats: Sequence[Seat]) -> str | None:
    word = _bare(word)
    for seat in seats:
        if word and word in map(_bare, (seat.name, seat.initial, *seat.aliases)):
            return seat.name
    return None


def _bare(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())
