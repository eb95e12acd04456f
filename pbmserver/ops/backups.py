"""Backing up while the server runs, and going back to a backup."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from pbmserver.config import Config
from pbmserver.core.context import Context
from pbmserver.core.faults import contained
from pbmserver.core.game.record import Pause
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Phrase, Templates
from pbmserver.core.phases import results
from pbmserver.store import Store, StoreError, StoreTrouble, backups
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
    own = [Path(f"{database.resolve()}{suffix}") for suffix in ("", ".lock", *backups.SIDE_FILES)]
    with Store.existing(database) as store:
        try:
            if target.resolve() in own or (target.exists() and not _may_replace(target, database)):
                raise StoreError(f"{target}: exists, and is not a backup. Choose another name.")
            with backups.draft(database, target.parent) as draft:
                with Store(draft) as copy:
                    copy.set_meta("backed_up", now.isoformat())
                backups.publish(draft, target)
        except (OSError, StoreTrouble) as error:
            why = getattr(error, "strerror", error)
            raise StoreError(f"{target}: not written ({why}). Check the folder and its free space.") from None
        with suppress(StoreTrouble):  # The backup must succeed even if the database's disk is full.
            store.set_meta("backed_up", now.isoformat())
    return target


def _may_replace(target: Path, database: Path) -> bool:
    in_use = target.samefile(database) or Path(f"{target}-wal").exists()
    return target.is_file() and not in_use and (not target.stat().st_size or backups.is_database(target))


def restore(config: Config, backup: Path, now: datetime, *, pause: bool) -> Restored:
    """Replace the database with a backup. The new file is prepared in full, games paused, before the swap."""
    database = config.server.database
    try:
        if not backups.is_database(backup) or (database.exists() and backup.samefile(database)):
            raise StoreError(f"{backup}: not a backup. Name a file that `pbmserver backup` made.")
        database.parent.mkdir(parents=True, exist_ok=True)
        names = (Path(f"{database}.before-{_stamp(now)}{f'-{n}' if n else ''}") for n in count())
        aside = next(name for name in names if not name.exists())
        with sole_worker(database), backups.draft(backup, database.parent) as draft:
            with Store(draft) as store:
                mark = store.meta("backed_up") or store.meta("attended")
                taken = datetime.fromisoformat(mark) if mark else now
                context = Context(store, config.server, Templates(config.server.templates), now)
                paused = _pause_all(context, taken) if pause else []
            carried = backups.install(draft, database, aside)
    except (OSError, StoreTrouble) as error:
        why = getattr(error, "strerror", error)
        fix = "Check the file, the free space, and what else has the database open."
        raise StoreError(f"{backup}: not restored ({why}). {fix}") from None
    return Restored(taken, paused, carried, aside if aside.exists() else None)


def _pause_all(context: Context, taken: datetime) -> list[str]:
    """Pause every game for its GM to check, as it may have had orders or results since the backup."""
    games = context.store.games
    with context.store.transaction():
        playing = sorted(games.names("running") + games.names("paused"))
        for name in playing + games.names("forming"):
            with contained(context, f"{name}: its record cannot be opened"):
                if session := GameSession.load(context, name):
                    _pause(session, taken)
    return playing


def _pause(session: GameSession, taken: datetime) -> None:
    game, turn = session.game, session.game.turn
    phrase = Phrase("upkeep.restored", taken=taken, phase=turn and turn.phase)
    session.log("restored", taken=taken.isoformat())
    if turn:
        game.pause, turn.forced = Pause(since=game.pause.since if game.pause else session.now, by="gm"), False
        # Orders that were complete then may not be now, so nothing may run early on them.
        for filing in turn.filed.values():
            filing.complete = False
        session.mailer.publish(phrase)
        results.brief(session, session.mailer.audience, phrase)
    else:
        session.mailer.announce(phrase)
    session.save()
