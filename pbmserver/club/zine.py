"""The zine's calendar, and how an issue is previewed, printed and mailed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, count
from urllib.parse import quote

from pbmserver.club import contents
from pbmserver.club.desk import Desk, mention
from pbmserver.club.games import CONTESTS
from pbmserver.club.records import Issue, Mailing, Person, Piece
from pbmserver.config.club import TAG, Patterns, Zine
from pbmserver.core.markup import Text
from pbmserver.core.office import Priority, Ration
from pbmserver.core.wording import Phrase, when
from pbmserver.mail.compose import Mail
from pbmserver.ruleset import Json

COPIES_A_COMMIT = 25
_HAVE_TABLES = ("league", *CONTESTS)
ISSUES_AN_AD_LASTS = 2


@dataclass(frozen=True)
class Coming:
    number: int
    date: datetime
    ads_close: datetime


def terms(desk: Desk) -> Zine:
    assert desk.charter.zine is not None, "the commands that need a zine are refused without one"
    return desk.charter.zine


def configure(desk: Desk, new: Zine | None, games: Patterns) -> None:
    """The caller saves the charter. A change of calendar never sends an issue for a date that is past."""
    charter, old = desk.charter, desk.charter.zine
    charter.zine, charter.games = new, games
    if new is None:
        return
    desk.admit(new.editor)
    charter.number = max((charter.reported or 0) + 1, new.first_number)
    charter.since = charter.since or desk.now - new.interval
    if old is None or (old.first_issue, old.every, old.timezone) != (
        new.first_issue,
        new.every,
        new.timezone,
    ):
        charter.date, charter.previewed = next(new.dates(desk.now)), False


def coming(desk: Desk) -> Iterator[Coming]:
    zine, first = terms(desk), desk.charter.date
    assert first is not None
    for number, date in zip(count(desk.charter.number), chain([first], zine.dates(max(first, desk.now)))):
        yield Coming(number, date, zine.ads_close(date))


def issue_for_ad(desk: Desk, arrived: datetime) -> Coming:
    return next(issue for issue in coming(desk) if arrived.replace(microsecond=0) <= issue.ads_close)


def is_live(desk: Desk, piece: Piece) -> bool:
    """Say whether this is an ad that may still be matched and answered."""
    recent = piece.issue is None or piece.issue >= desk.charter.number - ISSUES_AN_AD_LASTS
    return piece.sort == "ad" and not piece.closed and recent


def close_ad(desk: Desk, piece: Piece) -> None:
    """What has been printed stays in its issue."""
    if piece.issue is None:
        desk.files.delete(piece)
    else:
        desk.files.put(piece.model_copy(update={"closed": True}))


def waiting(desk: Desk) -> list[Piece]:
    return [piece for piece in desk.files.all(Piece) if not piece.approved]


def own_words(desk: Desk, text: str, address: str) -> str:
    """Withhold every address but the writer's own."""
    parts = re.split(rf"(?i)(?<![\w.+'-])({re.escape(address)})(?![\w@-]|\.\w)", text)
    return "".join(part if index % 2 else desk.censor(part) for index, part in enumerate(parts))


def printed(desk: Desk, piece: Piece) -> Json:
    writer = desk.files.get(Person, piece.person)
    assert writer is not None, "a person's pieces are erased with them"
    return {
        **desk.censor(piece.model_dump(include={"number", "sort", "title", "games", "side", "level"})),
        "by": None if piece.editorial else mention(piece.person),
        "text": own_words(desk, piece.text, writer.address),
        "answer": own_words(desk, piece.answer, desk.charter.zine.editor if desk.charter.zine else "@"),
    }


def _gather(desk: Desk) -> tuple[Issue, list[Piece]]:
    this, following = next(issues := coming(desk)), next(issues)
    pieces = [
        piece
        for piece in desk.files.all(Piece)
        if piece.approved and piece.issue is None
        if piece.sort != "ad" or issue_for_ad(desk, piece.arrived) == this
    ]
    zine, day = terms(desk), this.date.astimezone(desk.zone)
    content = contents.gather(desk, zine, day.date()) | {
        "title": zine.title,
        "number": this.number,
        "date": f"{day.day} {day:%B %Y}",
        "pieces": [piece.number for piece in pieces],
        "next": {"date": when(following.date, [zine.zone]), "ads": when(following.ads_close, [zine.zone])},
    }
    return Issue(number=this.number, content=content), pieces


def opened(desk: Desk, issue: Issue) -> Json:
    """Return an issue for its templates, with the names and the pieces that have not been erased."""
    kept = (desk.files.get(Piece, number) for number in issue.content["pieces"])
    shown: Json = desk.named(issue.content | {"pieces": [printed(desk, piece) for piece in kept if piece]})
    shown["tables"] = []
    for game in (*shown["running"], *shown["finished"]):
        if game["rules"] in _HAVE_TABLES and game["played"] and game["position"]:
            shown["tables"].append(dict(game))
            game["position"] = ""
    return shown


def flowed(text: str) -> list[str]:
    """Return paragraphs that fit any width. Verse, lists and tables keep their lines."""
    blocks = re.split(r"\n(?:[ \t]*\n)+", text.strip("\n"))
    laid_out = re.compile(r"(?m)^[ \t]|\S {3}")
    return [b if laid_out.search(b) else re.sub(r"(?<=[^\n]{55})\n(?![-*>\d])| +", " ", b) for b in blocks]


def _worded(desk: Desk, issue: Issue, *, preview: bool = False) -> tuple[Text, list[Json]]:
    shown = opened(desk, issue)
    figures = [figure for game in (*shown["running"], *shown["finished"]) for figure in game["figures"]]
    return desk.render("issue", issue=shown, flowed=flowed, preview=preview), figures


def preview(desk: Desk) -> None:
    issue, _ = _gather(desk)
    (text, figures), editor = _worded(desk, issue, preview=True), terms(desk).editor
    facts = {"title": issue.content["title"], "number": issue.number, "date": desk.charter.date}
    phrase = Phrase("zine.preview", waiting=waiting(desk), **facts)
    topic, note = desk.office.wording.notice(phrase, desk.office.zones(editor, desk.zone))
    mail = Mail(desk.subject(topic), desk.body([note, text]), figures=figures)
    desk.office.post(desk.envelope(editor, Priority.NOTICE), mail)


def step(desk: Desk) -> None:
    charter = desk.charter
    assert charter.date is not None
    if not charter.previewed:
        preview(desk)
        charter.previewed = True
    else:
        issue, pieces = _gather(desk)
        desk.files.put(issue)
        for piece in pieces:
            desk.files.put(piece.model_copy(update={"issue": issue.number}))
        readers = [one.id for one in desk.files.all(Person) if one.subscribed or desk.is_editor(one.address)]
        desk.files.put(Mailing(number=issue.number, at=charter.date, people=readers))
        # After a long stop, the issues that were missed do not follow on each other's heels.
        charter.date = next(terms(desk).dates(max(charter.date, desk.now)))
        charter.number, charter.previewed = issue.number + 1, False
        charter.reported, charter.since = issue.number, desk.now
    desk.files.put(charter)


def mail_some(desk: Desk, mailing: Mailing) -> None:
    issue = desk.files.get(Issue, mailing.number)
    assert issue is not None
    people = (desk.files.get(Person, number) for number in mailing.people[:COPIES_A_COMMIT])
    send(desk, issue, [one for one in people if one and (one.subscribed or desk.is_editor(one.address))])
    mailing.people = mailing.people[COPIES_A_COMMIT:]
    (desk.files.put if mailing.people else desk.files.delete)(mailing)


def send(desk: Desk, issue: Issue, readers: Sequence[Person], ration: Ration | None = None) -> bool:
    text, figures = _worded(desk, issue)
    topic = desk.words(Phrase("zine.subject", title=issue.content["title"], number=issue.number))
    sent = []
    for reader in readers:
        code = f"{reader.id}-{reader.leaving}"
        link = f"mailto:{desk.office.server.address}?subject={quote(f'unsubscribe {TAG} {code}')}"
        link += "&body=UNSUBSCRIBE"
        body = desk.body([text, desk.render("unsubscribe", code=code, link=link)])
        # Issues get passed round, so they carry no key.
        envelope = replace(desk.envelope(reader.address, Priority.NOTICE, keyed=False), ration=ration)
        mail = Mail(desk.subject(topic), body, figures=figures, unsubscribe=link)
        sent.append(desk.office.post(envelope, mail))
    return all(sent)
