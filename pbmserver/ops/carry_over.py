"""What a restored database learns from the one that it replaces: what was answered, and who has access."""

from dataclasses import replace
from datetime import datetime, timedelta

from pbmserver.club.records import Person, Records
from pbmserver.config.club import TAG
from pbmserver.core.context import Context
from pbmserver.core.game import at_once
from pbmserver.core.game.record import Game
from pbmserver.core.game.session import GameSession
from pbmserver.core.identity import held
from pbmserver.core.identity.accounts import Account
from pbmserver.core.identity.held import Held
from pbmserver.core.letters import reread, restoring
from pbmserver.core.letters.restoring import Past, Report
from pbmserver.core.phases import standbys
from pbmserver.mail import mime
from pbmserver.ops.stalls import sources
from pbmserver.store import Store

_MARGIN = timedelta(days=3)


def continues(old: Store, new: Store, names: list[str]) -> bool:
    """Say whether `old` went on from the backup `new`. It may be older, or started afresh after a loss."""
    if old.meta(restoring.PREFIX) or (old.meta("attended") is None) != (new.meta("attended") is None):
        return False
    if any(old.backlog.total_ever(table) < new.backlog.total_ever(table) for table in ("inbox", "outbox")):
        return False
    games = [(_game(old, name), _game(new, name)) for name in names[:20]]
    return all(theirs and theirs.seed == ours.seed for theirs, ours in games if ours)


def _game(store: Store, name: str) -> Game | None:
    try:
        return Game.model_validate_json(store.games.record(name) or "")
    except ValueError:
        return None


def letters_and_mail(old: Store, new: Store, taken: datetime) -> None:
    starts = [taken, new.recovery.first_unread(), *(source.read_through for source in sources(new))]
    since = min(filter(None, starts)) - _MARGIN
    for letter, head in old.recovery.letters_read(since):
        data = letter.data
        query = old.outbox.about(data.get("receipt") or "") if letter.status == "held" else None
        past = Past(
            arrived=letter.arrived,
            obeyed=letter.status in ("obeyed", "recovered"),
            phase=data.get("phase"),
            seats=data.get("seats", []),
            later=data.get("later"),
            gave_orders=bool(data.get("taken")),
            code=(query or data).get("held") or "",
        )
        restoring.note_past(new, letter.sender, mime.head(head), past)
    new.recovery.copy_mail_from(old.recovery, taken)
    new.files.copy_from(old.files, taken)


def calls(old: Store | None, session: GameSession) -> None:
    theirs = _game(old, session.game.name) if old and session.rules.acts_at_once else None
    later = GameSession(replace(session.context, store=old), theirs) if old and theirs else None
    at_once.carry_over(session, later)


def access(old: Store, session: GameSession) -> Report:
    """Give each member their latest key, password and address, and each seat its latest holder."""
    game, theirs = session.game, _game(old, session.game.name)
    if theirs is None or theirs.seed != game.seed:
        for member in game.members:
            member.password = None
        return Report()
    report = Report(serial=theirs.serial, phase=theirs.turn.phase.code if theirs.turn else None)
    for member in game.members:
        latest = theirs.member_by_id(member.id) or theirs.member_at(member.address)
        report.moved |= {second.address: (latest or member).address for second in member.second_addresses}
        if latest and latest.address != member.address:
            report.moved[member.address] = latest.address
            session.context.store.people.move(game.name, member.address, latest.address)
            reread.move(game, member, latest.address)
        for role in ("gm", "team", "observer", "standby"):
            if not (latest and getattr(latest, role)) and (role != "gm" or game.masters != [member]):
                setattr(member, role, None if role == "team" else False)
        member.replace_keys()
        member.password = None
    for name in game.seats if game.open_turn else ():
        holder, successor = game.holder(name), theirs.holder(name)
        if (holder and holder.address) != (successor and successor.address):
            report.changed_seats.append(name)
            if successor:
                standbys.hand_over(session, [name], game.admit(successor.address), "restored")
            else:
                standbys.vacate(session, [name])
    for member in game.members:
        if latest := theirs.member_at(member.address):
            _copy_secrets(latest, member)
    for kept in _held_since(old, session.context, game.name):
        writer = theirs.member_by_id(kept.member or 0)
        ours = game.member_at(writer.address) if writer else None
        kept.member = ours.id if ours else None  # Those who joined since have other ids here, or none.
        if kept.serial not in (None, game.serial):
            kept.serial = 0  # Its orders are for another phase, whose serial may be used again.
        held.keep(session.context, kept)
    return report


def _held_since(old: Store, context: Context, name: str) -> list[Held]:
    """Return the letters that still wait for CONFIRM, and that the backup lacks."""
    waiting = map(Held.model_validate_json, old.recovery.held(name))
    return [kept for kept in waiting if not context.store.inbox.held(kept.code)]


def _copy_secrets(latest: Account, account: Account) -> None:
    for name in Account.model_fields.keys() - {"id"}:
        setattr(account, name, getattr(latest, name))


def club_access(old: Store | None, context: Context) -> None:
    records = Records(context.store)
    for person in records.all(Person):
        if old and (latest := Records(old).get(Person, person.id)):
            context.store.club.move(person.address, latest.address)
            _copy_secrets(latest, person)
        else:
            person.replace_keys()
            person.password = None
        records.put(person)
    for kept in _held_since(old, context, TAG) if old else ():
        held.keep(context, kept)
