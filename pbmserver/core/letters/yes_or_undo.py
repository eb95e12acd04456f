"""Works out which earlier letter a YES or an UNDO is about."""

from typing import Any

from pbmserver.core.commands import doubts
from pbmserver.core.commands.request import Answer, Request
from pbmserver.core.letters import staleness
from pbmserver.core.parsing.game_script import GameScript


def place(
    request: Request,
    script: GameScript,
    thread: dict[str, Any],
    subject: str,
    key_serial: int | None,
    *,
    asked: bool,
) -> None:
    """Set `request.answering`. `asked` says that the letter replies to a query about a held one."""
    asked = asked or script.first("confirm", "send") is not None
    if asked and (yes := script.first("yes", "okay", "no")):
        # YES does not confirm: the query may be about a forgery, or offer both CONFIRM and SEND.
        script.commands.remove(yes)
        if not script.first("confirm", "send"):
            request.answers.append(Answer(yes.line, doubts.still_held(request)))
    stale = staleness.why_stale(request, script, subject, key_serial, thread, whatever_it_says=True)
    elsewhere = asked or stale or "press" in thread or thread.get("game") not in (None, request.game.name)
    request.answering = 0 if elsewhere else thread.get("letters")
    kept = next((each for each in request.held_letters() if each.code == request.query), None)
    if kept and kept.why == "undo" and request.proven and script.first("undo"):
        # Asked whether they meant UNDO, the writer has said it again.
        request.context.store.inbox.release(kept.code)
        request.answering = kept.answering
