"""What a receipt adds when a letter did nothing, or had orders in a place where they do not count."""

import re
from collections.abc import Mapping
from typing import Any

from pbmserver.core.commands import dispatch, doubts, misdirected, press
from pbmserver.core.commands.request import Needs, Request
from pbmserver.core.identity import held
from pbmserver.core.letters import plain_words
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.parsing import game_script, talk
from pbmserver.core.parsing.game_script import GameScript
from pbmserver.core.setup import entries
from pbmserver.mail.incoming.extract import Letter
from pbmserver.reading import free_text

MAX_SEARCHED = 5000
_POINTS_AT_QUOTE = re.compile(r"(?i)\b(below|in-?line|see|here (are|is|they)|as follows|filled in|edited)\b")
_CONTACT = re.compile(r"(?i)\w@\w|https?://|www\.|(?:[0-9][ ().-]{0,2}){9}")


def add(
    request: Request,
    script: GameScript,
    letter: Letter,
    thread: Mapping[str, Any],
    *,
    did_something: bool,
    stranger: bool,
) -> None:
    """`did_something` says whether any command was answered."""
    member = request.member
    if request.game.practice and request.game.ending:
        return  # Its receipt says how to start another, and it has no GM to read the letter.
    if request.has_said("press.from_former_player"):
        return
    idle, code = not request.gave_orders and not did_something, thread.get("held")
    is_plain = plain_words.respond(request, script, thread)
    if idle and thread.get("digest"):
        request.note(Phrase("budget.not_passed_on"))
    elif idle and code and held.find(request.context, code, member.address):
        request.note(doubts.still_held(request))
    elif place := _place_of_lost_orders(request, script, letter, in_quote=idle):
        request.note(Phrase("letters.orders_unread", place=place))
    elif not member.belongs and entries.are_open(request.game) and not did_something:
        request.note(Phrase("letters.no_entry", game=request.game.name))
    elif not member.belongs and request.game.has_played(request.sender) and (script.orders.strip() or idle):
        request.note(request.not_a_member())
    elif stranger and not member.belongs and (script.orders.strip() or not did_something):
        request.note(Phrase("letters.not_in_game", game=request.game.name, address=request.sender))
    elif idle and not (is_plain or request.game.ending):
        request.note(Phrase("letters.nothing_found", seats=request.game.orders_for(member)))


def _place_of_lost_orders(request: Request, script: GameScript, letter: Letter, *, in_quote: bool) -> str:
    quoted = _quoted(request, letter) if in_quote else ""
    for place, text in (("signoff", script.unread), ("signature", letter.signature), ("quoted", quoted)):
        if text.strip() and _would_count(request, text[:MAX_SEARCHED], commands_too=place != "quoted"):
            return place
    return ""


def _quoted(request: Request, letter: Letter) -> str:
    """Return the quoted text. If the writer added anything, leave out what is our own mail."""
    quoted = re.sub(r"(?m)^[> ]+", "", letter.quoted[:MAX_SEARCHED])
    if not letter.text.strip():
        return quoted
    ref = letter.in_reply_to.strip("<>").partition("@")[0]
    ours = " ".join(request.context.store.outbox.text(ref).split())
    names_us = request.context.server.judge.address in quoted.lower() or ":: Judge:" in quoted
    # Our own mail has examples of orders, and a mail program may rewrite it past recognition.
    about_something_else = talk.among(letter.text.splitlines()) and not _POINTS_AT_QUOTE.search(letter.text)
    if (names_us and not ours) or (ours and about_something_else):
        return ""
    return "\n".join(line for line in quoted.splitlines() if " ".join(line.split()) not in ours)


def _would_count(request: Request, text: str, *, commands_too: bool) -> bool:
    found = game_script.read(text, request.context.store.games.exists).commands if commands_too else []
    if dispatch.any_needs(found, Needs.PROOF):
        return True
    if not press.holds_orders(request, text):
        return False
    seats = request.game.orders_for(request.member)
    return not misdirected.is_free_text(request.session, seats) or not _only_signs(request, text)


def _only_signs(request: Request, text: str) -> bool:
    """A game of free text would take even a name or a phone number for an order."""
    return all(
        not re.search(r"\w", line)
        or free_text.is_name(line)
        or free_text.is_courtesy(line, "FOOTER")
        or _CONTACT.search(line)
        for line in request.without_name(talk.among(text.splitlines()))
    )
