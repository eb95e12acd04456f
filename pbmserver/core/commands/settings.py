"""SET: a GM changes a game's settings by mail, using the config's keys or njudge's names."""

import tomllib
from typing import Any

from pbmserver.config import times
from pbmserver.config.policy import KEYS, check_policy
from pbmserver.config.settings import SettingError
from pbmserver.core.commands.request import Needs, Reply, Request, verb
from pbmserver.core.notify.templates import Phrase, Refusal
from pbmserver.core.parsing.script import Command
from pbmserver.core.setup import reconfigure

# njudge's switches, with their spaces left out.
_SWITCHES: dict[str, dict[str, Any]] = {
    "nmr": {"missed": "hold"},
    "cd": {"missed": "hold"},
    "nonmr": {"missed": "wait"},
    "nocd": {"missed": "wait"},
    "dias": {"draws": "survivors"},
    "nodias": {"draws": "listed"},
    "nopress": {"press": "none"},
    "nofake": {"fake_press": False},
    "partialmaybefaked": {"fake_press": True},
    "gunboat": {"anonymous": True},
    "variantgunboat": {"anonymous": True},
    "standard": {},
    **{colour: {"press": colour} for colour in ("white", "grey", "white/grey", "grey/white")},
    **{
        prefix + word: {key: not prefix}
        for word, key in (
            ("partial", "private_press"),
            ("postalpress", "postal_press"),
            ("concessions", "concessions"),
        )
        for prefix in ("", "no")
    },
}
_KINDS = {
    "move": "movement",
    "moves": "movement",
    "retreat": "retreat",
    "adjust": "adjustment",
    "builds": "adjustment",
}


def changes_in(text: str, kinds: list[str]) -> dict[str, Any] | None:
    """Translate what follows SET into config keys, or return None if we have no such setting."""
    words = text.replace("=", " ", 1).split()
    if not words:
        return None
    first, rest = words[0].lower(), " ".join(words[1:])
    if "".join(words).lower() in _SWITCHES:
        return _SWITCHES["".join(words).lower()]
    if (
        first in _KINDS
        and len(words) % 2
        and words[1:]
        and words[1].isalpha()
        and words[1].lower() not in times.WEEKDAYS
    ):
        timing = _timing(_KINDS[first], dict(zip(map(str.lower, words[1::2]), words[2::2], strict=True)))
        if timing or first not in kinds:
            return timing
    if first == "players" and rest.isdecimal():
        return {"player_count": int(rest[:4])}
    if first in (*KEYS, *kinds) and first not in (*reconfigure.ROSTER_KEYS, "rules") and rest:
        return {first: rest if first == "comment" else _value(rest)}
    return None


def _timing(kind: str, pairs: dict[str, str]) -> dict[str, Any] | None:
    changes: dict[str, Any] = {}
    for name, value in pairs.items():
        if name == "next":
            # njudge GMs write 23 or 71 hours to mean whole days at a fixed time of day.
            hours = int(value) if value.isdecimal() and len(value) < 6 else 1
            changes[kind] = f"{(hours + 1) // 24}d" if hours % 24 in (0, 23) else f"{value}h"
        elif name in ("grace", "delay"):
            changes["grace" if name == "grace" else "cooling_off"] = f"{value}h"
        elif name == "clock" and value.isdecimal() and len(value) < 5:
            changes["clock"] = "{:02}:{:02}".format(*divmod(int(value), 60))
        elif name == "days" and len(value) == len(times.WEEKDAYS):
            changes["skip_days"] = [
                times.WEEKDAYS[i - 1].title() for i, mark in enumerate(value) if mark == "-"
            ]
        else:
            return None
    return changes


def _value(text: str) -> Any:
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        return {"yes": True, "on": True, "no": False, "off": False}.get(text.lower(), text)
    return _plain(value)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value.isoformat() if hasattr(value, "isoformat") else value


@verb("set", "set_no", needs=Needs.PROOF)
def set_option(request: Request, command: Command) -> Reply:
    game = request.game
    text = f"no{command.args[0]}" if command.name == "set_no" else command.args[0]
    changes = changes_in(text, list(request.session.rules.kinds))
    if changes is None:
        return Refusal("asking.unsupported")
    if not request.member.gm:
        return Refusal("letters.only_gm")
    if game.turn and (fixed := [key for key in changes if key in reconfigure.FIXED_AT_START]):
        return Refusal("config.fixed", keys=fixed)
    try:
        policy = check_policy(game.written | game.overrides | changes, game.setup)
    except SettingError as error:
        return Refusal("letters.bad_value", fix=str(error))
    game.overrides |= changes
    reconfigure.adopt(request.session, policy, changes)
    return Phrase("config.set", changes=changes)
