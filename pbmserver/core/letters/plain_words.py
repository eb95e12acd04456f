"""A member's letter in plain words goes on to the GM, and the command that it seems to ask for is offered."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from pbmserver.config.schedule import DAY, HOUR
from pbmserver.core.commands import doubts, misdirected, offers, press
from pbmserver.core.commands.request import Request
from pbmserver.core.game.record import Offer
from pbmserver.core.identity import keys
from pbmserver.core.notify.envelope import words_hash
from pbmserver.core.notify.templates import Phrase, Refusal
from pbmserver.core.parsing import meanings, plain_dates, press_reply, talk
from pbmserver.core.parsing.game_script import GameScript
from pbmserver.core.parsing.meanings import Meaning

MAX_PASSED_ON = 20_000
MAX_PER_DAY = 5
"""Further letters go to the GM only on a YES, which an automatic reply does not give."""
REMEMBERED = 10
USUAL_EXTENSION = 2 * DAY
_TOLD_PASSWORD = re.compile(
    r"(?i)(\b(?:pass ?word|passwd|pw)\b"
    r"(?:[^\n.?!]{0,40}?(?:\b(?:is|was|be|to)\s+|[:=]\s*)|\s+(?=\S*[\d\"'])))\S+"
)
_FOR_ONE_PHASE = ("EXTEND", "PAUSE", "DRAW", "CONCEDE", "READY")


def is_plain(request: Request, script: GameScript, thread: Mapping[str, Any]) -> bool:
    """Say whether a member's letter has talk and no command, and answers no digest or query."""
    if not request.member.belongs or any(
        command.name not in ("orders", "signon") for command in script.commands
    ):
        return False
    if thread.get("digest") or (
        "held" in thread and thread["held"] in [it.code for it in request.held_letters()]
    ):
        return False
    return bool(request.without_name(talk.among(script.orders.splitlines())))


def take_as_talk(request: Request, script: GameScript, thread: Mapping[str, Any]) -> None:
    """A bare YES or NO that settles nothing may answer the offer of a seat or of a draw. Leave it as talk."""
    turn = request.game.open_turn
    was_asked = request.game.called_for(request.member) or (turn and "proposal" in thread)
    if was_asked and not ("offered" in thread or doubts.pending(request) or request.held_letters()):
        script.commands = [
            replace(each, name="orders", line="", body=[each.line])
            if each.name in ("yes", "okay", "no")
            else each
            for each in script.commands
        ]


def respond(request: Request, script: GameScript, thread: Mapping[str, Any]) -> bool:
    """Follow up a letter that has been obeyed, and say whether it was one in plain words."""
    if not (request.proven and request.member.belongs and request.game.member_by_id(request.member.id)):
        return False
    if any(answer.phrase and answer.phrase.key.startswith("plain.") for answer in request.answers):
        return True  # It answered an offer, or confirmed a letter in plain words.
    if (reply := press_reply.read(script.text)).to_all or reply.unclear:
        request.note(Refusal("plain.nothing_to_answer"))
        return True
    readings = request.readings.values()
    may_be_prose = any(each.chat and not (each.taken and each.unread) for each in readings)
    has_orders = request.gave_orders and not (
        may_be_prose and misdirected.is_free_text(request.session, list(request.readings))
    )
    refused = any(isinstance(answer.phrase, Refusal) for answer in request.answers)
    if refused or has_orders or request.calls or not is_plain(request, script, thread):
        # YES has another use here, so the command is only named.
        unread = [*(sentence for reading in readings for sentence in reading.unread), *request.unread]
        if unread and (offer := _meant(request, "\n\n".join(unread), thread)):
            request.note(Phrase("plain.line", offer=offer))
        if request.gave_orders:
            request.member.offer = None
        return False
    text = _TOLD_PASSWORD.sub(rf"\1{keys.BLANK}", request.blank(script.orders)).strip()
    offer = _meant(request, text, thread)
    if any(reading.taken or reading.edits or reading.queried for reading in readings):
        # A game of free text has filed it. Among other lines, "I give up" is part of the story.
        request.member.offer = None
        if offer and talk.is_one_line(text.splitlines()) and not any(each.queried for each in readings):
            offers.make(request, offer)
        return False
    earlier, request.member.offer = offers.standing(request), None
    if earlier and re.match(r"(?i)\W*y(es|ep|eah)\b", text) and offer is None:
        offers.make(request, earlier)  # A YES among other words: ask for it alone.
        return True
    question = _tell_gm(request, text, offer)
    if chosen := offer if offer and offer.line else question:
        offers.make(request, chosen)
    if offer and not offer.line:
        request.note(Phrase("plain.line", offer=offer))
    return True


def _tell_gm(request: Request, text: str, offer: Offer | None) -> Offer | None:
    """Pass the letter on, or return the offer to do so if the writer must be asked first."""
    member, masters = request.member, request.game.masters
    if member.gm or not masters:
        request.note(Phrase("plain.not_passed_on", why="own" if member.gm else "no_gm", asks=False))
        return None
    neutral, words = [gm for gm in masters if gm.neutral_gm], words_hash(text)
    today = [at for at, _ in member.passed_on if request.at - at < DAY]
    repeated = len(today) >= MAX_PER_DAY or any(earlier == words for _, earlier in member.passed_on)
    why = "long" if len(text) > MAX_PASSED_ON else "plays" if not neutral else "repeated" if repeated else ""
    if why:
        asks = why != "long" and not (offer and offer.line)
        request.note(Phrase("plain.not_passed_on", why=why, asks=asks))
        return Offer(meaning="PRESS", line="PRESS TO GM", body=text, at=request.at) if asks else None
    member.passed_on = [*member.passed_on, (request.at, words)][-REMEMBERED:]
    note = Phrase("plain.for_gm", writer=None if member.seats else member.address, offer=offer)
    press.to_gms(request, neutral, f"{text}\n\n{request.session.mailer.say(note, neutral[0])}")
    request.note(Phrase("plain.passed_on"))
    return None


def _meant(request: Request, text: str, thread: Mapping[str, Any]) -> Offer | None:
    """Return the weightiest command that the text seems to ask for and its writer may give."""
    game, member = request.game, request.member
    found = meanings.find(text, [seat for seat in game.seats if seat not in member.order_seats])
    lines: dict[str, str] = {}
    for meaning in found[:20]:
        name = meaning.name.removeprefix("DATED_")
        if not lines.get(name) and (line := _line(request, meaning, found)) is not None:
            lines[name] = line
    agrees = bool(re.match(r"(?i)\W*(yes|yep|yeah|sure|ok|okay|agreed|i agree)\b", text))
    if game.called_for(member):
        declines = any(each.name == "DECLINE" for each in found) or re.match(r"(?i)\W*no\W*([,.!]|$)", text)
        accepts = any(each.name == "TAKEOVER" for each in found)
        answer = "DECLINE" if declines and not agrees else "TAKEOVER" if accepts else None
        return Offer(meaning=answer, line=answer, at=request.at) if answer else None
    if agrees and "proposal" in thread and thread.get("serial") == game.serial and member.seats:
        lines["DRAW"] = f"DRAW {', '.join(thread['proposal'])}".strip()
    order = ("RESIGN", "ABSENCE", *_FOR_ONE_PHASE)
    best = min(lines, key=lambda name: (not lines[name], order.index(name)), default=None)
    if best is None:
        return None
    return Offer(
        meaning=best, line=lines[best], at=request.at, serial=game.serial if best in _FOR_ONE_PHASE else None
    )


def _line(request: Request, meaning: Meaning, found: list[Meaning]) -> str | None:
    """Return the command, "" if the letter lacks something that it needs, or None if it is of no use."""
    game, member, turn, name = request.game, request.member, request.game.open_turn, meaning.name
    if game.practice and name not in ("RESIGN", "READY"):
        return None
    if name == "RESIGN":
        dated = any(each.name == "DATED_ABSENCE" and each.sentence == meaning.sentence for each in found)
        if dated and _period(request, meaning.sentence):
            return None  # "I'm out 20 to 30 March."
        stays = member.neutral_gm or game.ending or (member.seats and turn is None)
        return None if stays else "RESIGN" if member.order_seats or member.entrant else "LEAVE"
    plays = bool(set(member.seats) - set(game.out))
    if turn is None or not (plays or (member.gm and name in ("EXTEND", "PAUSE"))):
        return None
    if name in ("ABSENCE", "DATED_ABSENCE"):
        days = _period(request, meaning.sentence)
        longer = _period(request, f"{meaning.sentence} {meaning.following}")
        days = days if days and (days[0] < days[1] or not longer) else longer
        if days is None or (
            name == "DATED_ABSENCE" and days[0] == days[1] and "away" not in meaning.sentence
        ):
            return "" if name == "ABSENCE" else None
        return "SET ABSENCE " + " TO ".join(f"{day.day} {day:%b %Y}" for day in days)
    if name == "READY":
        return None if turn.phase.runs == "deadline" else name
    if game.setup.open and plays:
        return None
    vote = "VOTE " if member.gm and plays else ""
    if name == "EXTEND":
        hours = _extension(request, meaning) // HOUR
        return f"{vote}EXTEND " + (f"{hours}h" if hours % 24 else f"{hours // 24}d")
    named = [seat for seat in game.survivors if re.search(rf"(?i)\b{re.escape(seat)}\b", meaning.sentence)]
    if name == "CONCEDE" and game.policy.concessions:
        return f"CONCEDE {named[0]}" if len(named) == 1 else ""
    if name == "DRAW" and game.policy.draws != "none":
        proposes = any(each.name == "PROPOSAL" and each.sentence == meaning.sentence for each in found)
        sharers = [] if game.policy.draws == "survivors" or not named else [*member.seats, *named]
        return f"{'PROPOSE DRAW' if proposes else 'DRAW'} {', '.join(dict.fromkeys(sharers))}".strip()
    return f"{vote}PAUSE" if name == "PAUSE" else None


def _period(request: Request, text: str) -> tuple[date, date] | None:
    return plain_dates.period(text, request.session.local(request.arrived).date())


def _extension(request: Request, meaning: Meaning) -> timedelta:
    text = f"{meaning.sentence} {meaning.following}"
    if length := plain_dates.length(text):
        return length
    due = request.session.local(request.session.turn.deadline).date()
    days = plain_dates.period(text, due)
    return days[1] - due if days and DAY <= days[1] - due <= 60 * DAY else USUAL_EXTENSION
