"""A GM's commands from the command line, and the operator's views of a game."""

from typing import Any

from pbmserver.core import chance, commands, disguises, endings, receipts, results, script
from pbmserver.core.game import Member
from pbmserver.core.sitting import hash_passwords
from pbmserver.core.table import Table
from pbmserver.core.visit import Visit
from pbmserver.core.wording import Phrase, Refusal

EXPORT_FORMAT = 1


def run(table: Table, member: Member, text: str) -> tuple[str, bool]:
    """Obey the text as a proven letter. Return the receipt, and whether every command was carried out."""
    written = script.read(text, table.office.store.games.exists)
    visit = Visit(table, member, member.address, table.now, table.now)
    disguises.unmask(visit, written, text)
    for command, password in zip(written.commands, hash_passwords(written), strict=True):
        command.password = password
    commands.obey(visit, written.commands)
    table.save()
    readings = visit.readings.values()
    understood = bool(visit.answers or any(r.taken for r in readings)) and not any(
        r.problems for r in readings
    )
    if not visit.answers and not any(r.taken or r.problems for r in readings):
        visit.note(Phrase("letters.nothing_found", seats=[]))
    return receipts.body(visit), understood and not any(
        isinstance(answer.phrase, Refusal) for answer in visit.answers
    )


def show(table: Table) -> dict[str, Any]:
    game, turn = table.game, table.game.open_turn
    position = table.rules.describe(table.state()) if game.turn else {"phase": None}
    filed = turn.filed if turn else {}
    return position | {
        "game": game.name,
        "status": game.status,
        "deadline": turn and table.local(turn.deadline).isoformat(),
        "orders": {_key(seat): filing.orders for seat, filing in sorted(filed.items()) if filing.orders},
        "winners": [_key(seat) for seat in game.ending.winners] if game.ending else [],
    }


def export(table: Table) -> dict[str, Any]:
    """Return the whole game as an observer may see it."""
    game, turn = table.game, table.game.open_turn
    turns = []
    for entry in table.played():
        played = results.Played.logged(entry)
        turns.append(
            {
                "number": played.turn.number,
                "phase": played.turn.phase.code,
                "deadline": table.local(played.turn.deadline).isoformat(),
                "played": table.local(entry.at).isoformat(),
                "before": table.rules.describe(table.state(entry.data["before"])),
                "events": [
                    {"kind": event.kind, **event.data} for event in results.visible(played.events, ())
                ],
                "press": [
                    {key: piece[key] for key in ("dateline", "byline", "text")}
                    for piece in played.turn.postal_press
                ],
            }
            | chance.evidence(table, entry)
        )
    return {
        "format": EXPORT_FORMAT,
        "game": game.name,
        "rules": game.policy.rules,
        "variant": game.setup.variant,
        "status": game.status,
        "deadline": turn and table.local(turn.deadline).isoformat(),
        "seats": endings.roster(table),
        "position": table.rules.describe(table.state()) if game.turn else None,
        "dice": chance.terms(table),
        "turns": turns,
        "announcements": [{"at": table.local(e.at).isoformat(), **e.data} for e in table.entries("public")],
        "ending": game.ending and game.ending.model_dump(mode="json"),
        "scores": endings.scores(table) if game.turn else {},
    }


def _key(seat: str) -> str:
    return seat.upper().replace(" ", "")
