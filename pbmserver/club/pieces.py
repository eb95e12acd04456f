"""Articles, letters and questions, and what the editor does with them."""

import re
from collections import Counter
from typing import Literal, cast

from pbmserver.club import zine
from pbmserver.club.context import ClubContext
from pbmserver.club.records import Person, Piece
from pbmserver.club.request import ClubRequest, Reply, quoted, verb
from pbmserver.club.script import ClubCommand
from pbmserver.core.notify.envelope import Rank
from pbmserver.core.notify.templates import Phrase

MAX_CHARACTERS = {"article": 12_000, "letter": 4000, "question": 1000, "answer": 4000}
MAX_TITLE = 80
MAX_WAITING = 5
MAX_UNDOS = 20


def _bad_text(command: ClubCommand) -> Reply:
    most = MAX_CHARACTERS[command.name]
    if not command.text.strip():
        return [Phrase("zine.empty", command=command.name)]
    if len(command.text) > most:
        return [Phrase("zine.too_long", length=len(command.text), most=most)]
    return []


def _shown(piece: Piece) -> str:
    return quoted(f"{piece.title}\n\n{piece.text}".strip("\n"))


@verb("article", "letter", "question", who="subscriber")
def _submit(request: ClubRequest, command: ClubCommand) -> Reply:
    club, person, by_editor = request.club, request.person, request.club.is_editor(request.address)
    title = " ".join(command.words.split()) if command.name == "article" else ""
    if command.name == "article" and not 0 < len(title) <= MAX_TITLE:
        return [Phrase("zine.needs_title", most=MAX_TITLE)]
    if fault := _bad_text(command):
        return fault
    if sum(not piece.approved for piece in club.records.of(Piece, request.address)) >= MAX_WAITING:
        return [Phrase("zine.too_many", most=MAX_WAITING)]
    piece = Piece(
        number=club.records.next_number(Piece),
        sort=cast(Literal["article", "letter", "question"], command.name),
        person=person.id,
        arrived=request.arrived,
        title=title,
        text=command.text,
        editorial=by_editor,
        approved=by_editor and command.name != "question",
    )
    club.records.put(piece)
    if piece.approved:
        return [Phrase("zine.approved", piece=piece, number=club.state.number)]
    club.tell(
        zine.terms(club).editor,
        Phrase("zine.for_approval", piece=piece, name=person.called, address=person.address),
        _shown(piece),
        rank=Rank.PRESS,
        piece=piece.number,
    )
    return [Phrase("zine.submitted", piece=piece, name=person.called)]


@verb("cancel", who="proven")
def _cancel(request: ClubRequest, command: ClubCommand) -> Reply:
    club = request.club
    own = [
        piece
        for piece in club.records.of(Piece, request.address)
        if (zine.is_live(club, piece) if piece.sort == "ad" else piece.issue is None)
    ]
    meant = [p for p in own if (p.number in command.numbers if command.numbers else p.sort == "ad")]
    for piece in meant:
        zine.close_ad(club, piece)
    return [Phrase("zine.cancelled", pieces=meant) if meant else Phrase("zine.cancel_which", pieces=own)]


def _meant(request: ClubRequest, command: ClubCommand) -> list[Piece | Phrase]:
    """Return the pieces that the editor names, or else the one whose notice they are answering."""
    numbers = command.numbers or [request.thread.get("piece", 0)]
    found = [(number, request.club.records.get(Piece, number)) for number in dict.fromkeys(numbers)]
    for number, piece in found:
        if piece and number not in request.before:
            request.before[number] = piece.model_copy(deep=True)
    return [
        piece or Phrase("zine.no_such_piece", number=number, waiting=zine.waiting(request.club))
        for number, piece in found
    ]


def _tell_writer(club: ClubContext, piece: Piece, phrase: Phrase, *parts: str) -> None:
    if (writer := club.records.get(Person, piece.person)) and not piece.editorial:
        club.tell(writer.address, phrase, *parts)


def tell_writers(request: ClubRequest) -> None:
    """Once the editor's letter is done, mail each piece's writer the state in which it was left."""
    club = request.club
    for old in request.before.values():
        if (piece := club.records.get(Piece, old.number)) is None:
            continue  # The writer has the rejection.
        facts, words = {"piece": piece, "number": club.state.number}, (piece.title, piece.text)
        if words != (old.title, old.text):
            undone = words in old.earlier[len(piece.earlier) :]
            _tell_writer(club, piece, Phrase("zine.yours_edited", undone=undone, **facts), _shown(piece))
        elif piece.approved and not old.approved:
            _tell_writer(club, piece, Phrase("zine.yours_approved", **facts))
    request.before.clear()


def _accept(club: ClubContext, piece: Piece) -> Phrase:
    if piece.issue is not None:
        return Phrase("zine.already_printed", piece=piece)
    if piece.sort == "ad":
        return Phrase("zine.ads_need_nothing", piece=piece)
    if piece.sort == "question" and not piece.answer:
        return Phrase("zine.needs_answer", piece=piece)
    piece.approved = True
    club.records.put(piece)
    return Phrase("zine.approved", piece=piece, number=club.state.number)


@verb("approve", who="editor")
def _approve(request: ClubRequest, command: ClubCommand) -> Reply:
    return [_accept(request.club, one) if isinstance(one, Piece) else one for one in _meant(request, command)]


@verb("answer", who="editor")
def _answer(request: ClubRequest, command: ClubCommand) -> Reply:
    (piece,) = _meant(request, command)
    if isinstance(piece, Phrase):
        return [piece]
    if piece.issue is not None or piece.sort == "ad":
        return [_accept(request.club, piece)]
    if fault := _bad_text(command):
        return fault
    piece.answer = command.text
    return [_accept(request.club, piece), Phrase("zine.with_answer"), quoted(piece.answer)]


def _replaced(piece: Piece, old: str, new: str) -> tuple[str, str] | Phrase:
    """Return the title and text with some words replaced, which may run over the end of a line."""
    words = r"\s+".join(map(re.escape, old.split()))
    pattern = re.compile(rf"(?:(?<!\w)|(?!\w)){words}(?:(?!\w)|(?<!\w))")
    (title, in_title), (text, in_text) = (pattern.subn(lambda _: new, it) for it in (piece.title, piece.text))
    if in_title + in_text != 1:
        return Phrase("zine.edit_where", piece=piece, count=in_title + in_text if words else 0)
    return title, text


def _rewritten(piece: Piece, command: ClubCommand) -> tuple[str, str] | Phrase:
    """Return the title and text that the editor has written out. With no title, the old one stays."""
    is_article = piece.sort == "article"
    title = command.words if is_article else ""
    text = "\n".join(map(str.rstrip, command.body)).strip("\n") if is_article else command.text
    # A signature or a note below the command must not become the whole piece.
    if text and not command.closed:
        return Phrase("zine.edit_unended", piece=piece)
    return title or piece.title, text


@verb("edit", who="editor")
def _edit(request: ClubRequest, command: ClubCommand) -> Reply:
    club, (piece,) = request.club, _meant(request, command)
    if isinstance(piece, Phrase):
        return [piece]
    if piece.issue is not None or piece.sort == "ad":
        return [_accept(club, piece)]
    if command.undoes:
        return _undo(club, piece)
    found = _replaced(piece, *command.replacement) if command.replacement else _rewritten(piece, command)
    if isinstance(found, Phrase):
        return [found]
    title, text, most = " ".join(found[0].split()), found[1], MAX_CHARACTERS[piece.sort]
    if (title, text) == (piece.title, piece.text) or not text.strip():
        return [Phrase("zine.edit_how", piece=piece)]
    if piece.sort == "article" and not 0 < len(title) <= MAX_TITLE:
        return [Phrase("zine.needs_title", most=MAX_TITLE)]
    if len(text) > most:
        return [Phrase("zine.too_long", length=len(text), most=most)]
    earlier = [*piece.earlier[: MAX_UNDOS - 1], (piece.title, piece.text)]
    edited = piece.model_copy(update={"title": title, "text": text, "earlier": earlier})
    reply = _save_edit(club, edited, undone=False)
    if command.replacement:
        return reply
    old, new = (Counter(re.findall(r"\w+", it.casefold())) for it in (piece.text, text))
    loss = Phrase("zine.little_left", piece=piece, kept=(old & new).total(), words=old.total())
    warning = [loss] if 2 * (old & new).total() < old.total() else []
    return [*warning, *reply, Phrase("zine.it_read"), _shown(piece)]


def _undo(club: ClubContext, piece: Piece) -> Reply:
    if not piece.earlier:
        return [Phrase("zine.nothing_to_undo", piece=piece)]
    piece.title, piece.text = piece.earlier.pop()
    return _save_edit(club, piece, undone=True)


def _save_edit(club: ClubContext, piece: Piece, *, undone: bool) -> Reply:
    club.records.put(piece)
    return [Phrase("zine.edited", piece=piece, number=club.state.number, undone=undone), _shown(piece)]


@verb("reject", who="editor")
def _reject(request: ClubRequest, command: ClubCommand) -> Reply:
    (piece,) = _meant(request, command)
    if isinstance(piece, Phrase):
        return [piece]
    # "REJECT 3, 4" must not mail the writer of 3 that the reason is "4".
    if command.words and not any(map(str.isalpha, command.words.replace("and", ""))):
        return [Phrase("zine.reject_one")]
    reason = command.words[: MAX_CHARACTERS["question"]]
    phrase = Phrase("zine.yours_rejected", piece=piece, why=bool(reason))
    _tell_writer(request.club, piece, phrase, reason and quoted(reason))
    request.club.records.delete(piece)
    return [Phrase("zine.rejected", piece=piece)]


@verb("preview", who="editor")
def _preview(request: ClubRequest, command: ClubCommand) -> Reply:
    zine.preview(request.club)
    return [Phrase("zine.copy_sent")]
