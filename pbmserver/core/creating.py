"""CREATE: a game made by mail, where the config allows it."""

from fnmatch import fnmatchcase
from typing import Any

from pbmserver.core import reconfigure
from pbmserver.core.commands import settings
from pbmserver.core.office import Office
from pbmserver.core.script import Command
from pbmserver.core.table import Table
from pbmserver.core.wording import Phrase
from pbmserver.policy import GAME_NAME, GAME_NAME_FIX, GameConfig, check_game
from pbmserver.settings import SettingError

MAX_GAMES = 20
_RESERVED = "reserved names"


def reserve(office: Office, name: str) -> None:
    """Keep a name from games made by mail, as something else answers at its address."""
    office.store.set_mark(_RESERVED, sorted({name, *reserved(office)}))


def reserved(office: Office) -> list[str]:
    return office.store.mark(_RESERVED) or []


def name_in(command: Command) -> str:
    return command.args[0].lower().removeprefix("?")


def plan(office: Office, sender: str, command: Command) -> GameConfig | Phrase:
    """Return the game that this command would make, or why it cannot."""
    name = name_in(command)
    if not any(fnmatchcase(sender, pattern.lower()) for pattern in office.server.creators):
        return Phrase("seats.may_not_create")
    if not GAME_NAME.fullmatch(name):
        return Phrase("letters.bad_value", fix=GAME_NAME_FIX)
    if office.store.games.exists(name) or name in reserved(office):
        return Phrase("seats.name_taken", game=name)
    if sum(office.store.games.of_member(sender, MAX_GAMES).values()) >= MAX_GAMES:
        return Phrase("seats.too_many_games", most=MAX_GAMES)
    table: dict[str, Any] = {"gm": sender}
    # The password may be left out, and then an option stands in its place.
    table |= settings.changes_in(command.args[1], []) or {}
    for word in command.args[2].split():
        changes = settings.changes_in(word, [])
        table |= {"map": word.lower()} if changes is None else changes
    try:
        return check_game(table, _no_files)
    except SettingError as error:
        return Phrase("letters.bad_value", fix=str(error))


def create(office: Office, sender: str, command: Command) -> Table | Phrase:
    config = plan(office, sender, command)
    return config if isinstance(config, Phrase) else reconfigure.create(office, name_in(command), config)


def _no_files(name: str) -> str:
    raise SettingError(("map", f'there is no variant "{name}". A game made by mail cannot name a file.'))
