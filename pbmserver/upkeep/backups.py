"""Backing up while the server runs, and going back to a backup."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from pbmserver.config import Config
from pbmserver.core import results
from pbmserver.core.game import Pause
from pbmserver.core.office import Office
from pbmserver.core.table import Table
from pbmserver.core.trouble import contained
from pbmserver.core.wording import Phrase, Wording
from pbmserver.store import Store, StoreError, StoreTrouble, copies
from pbmserver.store.lock import sole_worker


@dataclass(frozen=True)
class Restored:
    taken: datetime
    paused: list[str]
    letters_carried: int
    old_file: Path | None


def _stamp(now: datetime) -> str:
    return f"{now.astimezone(UTC):%Y%m%d-%H%M%S}"


def back_up(database: Path, target: Path, now: datetime) -> Path:
    """Write a checked copy to a file, or under a dated name in a folder, and return its path."""
    if target.is_dir():
        target /= f"{database.stem}-{_stamp(now)}.db"
    own = [Path(f"{database.resolve()}{suffix}") for suffix in ("", ".lock", *copies.SIDE_FILES)]
    with Store.existing(database) as store:
        try:
            if target.resolve() in own or (target.exists() and not _may_replace(target, database)):
                raise StoreError(f"{target}: exists, and is not a backup. Choose another name.")
            with copies.draft(database, target.parent) as draft:
                with Store(draft) as copy:
                    copy.set_mark("backed_up", now.isoformat())
                copies.publish(draft, target)
        except (OSError, StoreTrouble) as error:
            why = getattr(error, "strerror", error)
            raise StoreError(f"{target}: not written ({why}). Check the folder and its free space.") from None
        with suppress(StoreTrouble):  # A full disk is just when a backup elsewhere is wanted.
            store.set_mark("backed_up", now.isoformat())
    return target


def _may_replace(target: Path, database: Path) -> bool:
    in_use = target.samefile(database) or Path(f"{target}-wal").exists()
    return target.is_file() and not in_use and (not target.stat().st_size or copies.is_database(target))


def restore(config: Config, backup: Path, now: datetime, *, pause: bool) -> Restored:
    """Nothing changes until the whole new file is ready, with its games paused."""
    database = config.server.database
    try:
        if not copies.is_database(backup) or (database.exists() and backup.samefile(database)):
            raise StoreError(f"{backup}: not a backup. Name a file that `pbmserver backup` made.")
        database.parent.mkdir(parents=True, exist_ok=True)
        names = (Path(f"{database}.before-{_stamp(now)}{f'-{n}' if n else ''}") for n in count())
        aside = next(name for name in names if not name.exists())
        with sole_worker(database), copies.draft(backup, database.parent) as draft:
            with Store(draft) as store:
                mark = store.mark("backed_up") or store.mark("attended")
                taken = datetime.fromisoformat(mark) if mark else now
                office = Office(store, config.server, Wording(config.server.templates), now)
                paused = _pause_all(office, taken) if pause else []
            carried = copies.install(draft, database, aside)
    except (OSError, StoreTrouble) as error:
        why = getattr(error, "strerror", error)
        fix = "Check the file, the free space, and what else has the database open."
        raise StoreError(f"{backup}: not restored ({why}). {fix}") from None
    return Restored(taken, paused, carried, aside if aside.exists() else None)


def _pause_all(office: Office, taken: datetime) -> list[str]:
    """Any game may have had orders, or results, that the backup never saw. Only its GM can judge."""
    games = office.store.games
    with office.store.transaction():
        playing = sorted(games.names("running") + games.names("paused"))
        for name in playing + games.names("forming"):
            with contained(office, f"{name}: its record cannot be opened"):
                if table := Table.load(office, name):
                    _pause(table, taken)
    return playing


def _pause(table: Table, taken: datetime) -> None:
    game, turn = table.game, table.game.turn
    phrase = Phrase("upkeep.restored", taken=taken, phase=turn and turn.phase)
    table.log("restored", taken=taken.isoformat())
    if turn:
        game.pause, turn.forced = Pause(since=game.pause.since if game.pause else table.now, by="gm"), False
        # Orders that were complete then may not be now, so nothing may run early on them.
        for filing in turn.filed.values():
            filing.complete = False
        table.publish(phrase)
        results.brief(table, table.audience, phrase)
    else:
        table.announce(phrase)
    table.save()
