"""Decides whether a letter at its game's table is obeyed, passed on as press, or held."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from pbmserver.core.commands import dispatch, lookalikes, press
from pbmserver.core.commands.request import Answer, Needs, Request
from pbmserver.core.game import orders
from pbmserver.core.identity import held, keys
from pbmserver.core.identity.held import Held
from pbmserver.core.letters import receipts, routing, staleness
from pbmserver.core.letters.identify import Identity
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.parsing import script
from pbmserver.core.parsing.script import Command, Script
from pbmserver.core.setup import entries
from pbmserver.mail.incoming.extract import Letter

MAX_PASSWORDS = 8
MAX_UNREAD = 5000
_WISH = re.compile(r"(?i)\b(draw|resign|take ?over|extend|pause|concede)\b")
Kind = Literal["unproven", "stale", "press", "signup"]


def hash_passwords(written: Script) -> list[str | None]:
    words = [routing.new_password(command) for command in written.commands]
    hashes = {word: keys.hashed(word) for word in list(dict.fromkeys(filter(None, words)))[-MAX_PASSWORDS:]}
    return [hashes.get(word) for word in words]


class Triage:
    def __init__(
        self, request: Request, letter: Letter, written: Script, who: Identity, thread: Mapping[str, Any]
    ) -> None:
        self._request = request
        self._letter = letter
        self._script = written
        self._who = who
        self._thread = thread
        self._queries: list[str | None] = []

    def conduct(self, confirming: Held | None, *, coded: bool) -> tuple[str, str | None]:
        """Return the letter's status, and the reference of the mail that answers it."""
        request, who = self._request, self._who
        was_member = request.member.belongs
        for note in who.notes:
            request.note(note)
        request.answers += [
            Answer("", None, note) for note in (self._letter.refusal, *self._letter.notes) if note
        ]
        word = None if self._answered_press() else self._script.first("confirm", "send")
        if who.refusal:
            request.note(who.refusal)
        elif not self._letter.refusal:
            if word:
                self._confirm(word, confirming, coded)
            self._decide()
        if self._queries and not word:
            return "held", self._queries[-1]
        status = (
            "refused" if who.refusal or self._letter.refusal else "obeyed" if request.proven else "answered"
        )
        return status, receipts.send(request, self._letter, was_member=was_member)

    def _answered_press(self) -> dict[str, Any] | None:
        """Return the press that the letter replies to, unless the letter is plainly meant for the judge."""
        answered: dict[str, Any] | None = self._thread.get("press")
        if (
            answered is None
            or self._thread["game"] != self._request.game.name
            or not self._request.member.belongs
        ):
            return None
        for_judge = any(
            c.name in ("signon", "bad_press", "nested_press", *script.PRESS)
            or (
                c.name not in ("orders", "unreadable", "stray_if")
                and (c.line.split()[0].isupper() or c.line[:4].lower() == "set ")
            )
            for c in self._script.commands
        )
        return None if for_judge or not self._letter.text.strip() else answered

    def _decide(self) -> None:
        request, written, answered = self._request, self._script, self._answered_press()
        lookalikes.unmask(request, written, self._letter.text)
        if (
            "press" in self._thread
            and not answered
            and written.orders.strip()
            and not written.first("signon")
        ):
            request.note(Phrase("press.not_a_reply"))
        if request.proven:
            if answered:
                self._reply_to_press(request, answered, self._letter.text)
            elif why := staleness.why_stale(
                request, written, self._letter.subject, self._who.key_serial, self._thread
            ):
                self._hold("stale", why)
            else:
                self._obey(request, written, hash_passwords(written))
        elif not request.member.belongs:
            entering = entries.is_entry(request.session, request.member, written.orders)
            if entering or written.first("join", "observe", "standby"):
                self._hold("signup", "entry" * entries.are_open(request.game))
            else:
                self._obey(request, written, [])
        elif (
            answered
            or lookalikes.has_orders(request, written.orders)
            or entries.is_entry(request.session, request.member, written.orders)
            or dispatch.any_needs(written.commands, Needs.PROOF)
        ):
            self._hold("unproven", self._who.doubt)
        else:
            self._obey(request, written, [])

    def _obey(self, request: Request, written: Script, passwords: list[str | None]) -> None:
        for command, password in zip(written.commands, passwords, strict=False):
            command.password = password
        before = len(request.answers)
        dispatch.obey(request, written.commands)
        if written is self._script:
            self._point_out(
                did_something=len(request.answers) > before or written.first("confirm", "send") is not None
            )

    def _point_out(self, *, did_something: bool) -> None:
        """Say where orders stood that did not count, and that a letter held nothing for us."""
        request, letter = self._request, self._letter
        gave_orders = any(reading.taken or reading.problems for reading in request.readings.values())
        idle, code = not gave_orders and not did_something, self._thread.get("held")
        if idle and code and held.find(request.context, code, request.member.address):
            request.note(Phrase("held.still_held"))
            return
        if idle and request.member.belongs and (word := _WISH.search(letter.text[:MAX_UNREAD])):
            request.note(Phrase("letters.near_command", word=word[0].lower().replace(" ", "")))
            return
        quoted = "" if gave_orders or did_something else re.sub(r"(?m)^[> ]+", "", letter.quoted[:MAX_UNREAD])
        for place, text in (
            ("signoff", self._script.unread),
            ("signature", letter.signature),
            ("quoted", quoted),
        ):
            if text.strip() and _would_count(request, text[:MAX_UNREAD], commands_too=place != "quoted"):
                request.note(Phrase("letters.orders_unread", place=place))
                return
        if (
            not request.member.belongs
            and (self._script.orders.strip() or not did_something)
            and self._who.member is None
        ):
            request.note(Phrase("letters.not_in_game", game=request.game.name, address=request.sender))
        elif not gave_orders and not did_something:
            request.note(Phrase("letters.nothing_found", seats=request.game.orders_for(request.member)))

    def _reply_to_press(self, request: Request, answered: dict[str, Any], text: str) -> None:
        readings = orders.trial(request.session, request.game.orders_for(request.member), text).values()
        if any(reading.taken or reading.problems for reading in readings) and not any(
            r.chat for r in readings
        ):
            kept = self._held("press", "", text, [], answered).model_copy(update={"arrived": request.arrived})
            self._query(kept, Script([Command("orders", "", body=[text])]))
        else:
            request.note(press.reply(request, answered, text))

    def _hold(self, kind: Kind, why: str = "") -> None:
        written, answered = self._script, self._answered_press()
        kept = self._held(kind, why, self._letter.text, hash_passwords(written), answered)
        if kind == "signup" or not (
            lookalikes.has_orders(self._request, written.orders)
            or dispatch.any_needs(written.commands, Needs.TURN)
        ):
            kept.serial = None
        self._query(kept, Script([]) if answered else written)

    def _held(
        self, kind: Kind, why: str, text: str, passwords: list[str | None], answered: dict[str, Any] | None
    ) -> Held:
        request = self._request
        return Held(
            kind=kind,
            why=why,
            game=request.game.name,
            address=request.member.address,
            member=request.member.id or None,
            serial=request.game.serial,
            arrived=request.arrived,
            sender=request.sender,
            names=request.names,
            text=request.blank(text),
            passwords=passwords,
            press=answered,
        )

    def _query(self, kept: Held, written: Script) -> None:
        self._queries.append(held.query(self._request, kept, written, receipts.thread(self._letter)))

    def _confirm(self, word: Command, kept: Held | None, coded: bool) -> None:
        request, session = self._request, self._request.session
        if kept is None:
            waiting = held.waiting(session, request.member)
            # Without a code there must be no doubt which letter is meant: a forger may have slipped one in.
            meant = [one for one in waiting if one.code == self._thread.get("held", one.code)]
            uncoded = request.proven and not coded and len(word.args[0]) != keys.CODE_LENGTH
            if not uncoded or len(meant) != 1 or (word.name == "send" and meant[0].kind != "press"):
                others = [(one.code, held.excerpt(one.text, 60)) for one in waiting]
                request.answers.append(Answer(word.line, Phrase("held.which", others=others, word=word.name)))
                return
            kept = meant[0]
        request.context.store.inbox.release(kept.code)
        if kept.kind == "address":
            member = held.change_address(session, kept)
            request.member = member or request.member
            request.note(Phrase("letters.moved_here" if member else "held.clash"))
        elif kept.serial not in (None, request.game.serial) or kept.member not in (None, request.member.id):
            request.note(Phrase("held.lapsed", arrived=kept.arrived))
        else:
            self._release(kept, send=word.name == "send")

    def _release(self, kept: Held, *, send: bool) -> None:
        request = self._request
        request.note(Phrase("held.confirmed", arrived=kept.arrived))
        # It shares this visit's answers and readings, so that one receipt covers both letters.
        earlier = replace(request, arrived=kept.arrived, sender=kept.sender, names=kept.names)
        if kept.press and kept.kind != "press":
            self._reply_to_press(earlier, kept.press, kept.text)
        elif kept.press and send:
            request.note(press.reply(earlier, kept.press, kept.text))
        else:
            store = request.context.store
            written = script.read(kept.text, store.games.exists)
            signon = routing.sign_on(written, store, kept.address)
            seat = request.game.called_for(request.member)
            if seat and isinstance(signon, routing.SignOn) and seat == request.session.seat(signon.role):
                routing.as_takeover(written)
            lookalikes.unmask(request, written, kept.text)
            self._obey(earlier, written, kept.passwords)


def _would_count(request: Request, text: str, *, commands_too: bool) -> bool:
    found = script.read(text, request.context.store.games.exists).commands if commands_too else []
    acts = dispatch.any_needs(found, Needs.PROOF)
    return acts or press.holds_orders(request, text)
