"""STOCK and FIGURE, for a game whose dice are published stock figures."""

import re
from datetime import date, time, timedelta

from pbmserver.config import times
from pbmserver.core.commands.request import MASTER, PLAYER, Needs, Reply, Request, verb
from pbmserver.core.game import dice_sources
from pbmserver.core.game.record import Quote
from pbmserver.core.notify.templates import Phrase, Refusal
from pbmserver.core.parsing.script import Command

MAX_STOCKS = 10
LONGEST_WAIT = timedelta(days=14)
_NAME = re.compile(r"[^\W_][\w .&'’-]{0,39}")


@verb("stock", needs=PLAYER | Needs.UNSEALED)
def stock(request: Request, command: Command) -> Reply:
    session, turn = request.session, request.session.turn
    seat = next((seat for seat in request.member.seats if seat in turn.phase.waiting), None)
    if request.game.policy.dice != "stock" or not request.game.setup.dice:
        return Refusal("dice.not_by_stock")
    if seat is None:
        return Refusal("deadlines.not_on_your_word", asked=False)
    named, day = _split_date(request, command.args[0])
    stocks = list(
        dict.fromkeys(" ".join(name.split()) for name in re.split(r",|;| and ", named) if name.strip())
    )
    if day is None or not 0 < len(stocks) <= MAX_STOCKS or not all(map(_NAME.fullmatch, stocks)):
        return Refusal("dice.stock_form", most=MAX_STOCKS)
    today, last = session.local(request.at).date(), session.local(turn.deadline).date() + LONGEST_WAIT
    if not today < day <= last or dice_sources.trading_day_after(day - timedelta(days=1)) != day:
        return Refusal("dice.bad_day", last=last)
    quotes = [Quote(seat=seat, stock=name, day=day) for name in stocks]
    turn.quotes = [quote for quote in turn.quotes if quote.seat != seat] + quotes
    return Phrase("dice.stock_named", quotes=quotes)


def _split_date(request: Request, text: str) -> tuple[str, date | None]:
    """Split "IBM, Ford on 10 March" into the stocks and the longest ending that is a date."""
    words, zone = text.split(), request.game.policy.zone
    for cut in range(max(1, len(words) - 5), len(words)):
        try:
            moment = times.moment(" ".join(words[cut:]), request.at, zone, time(23, 59))
        except ValueError:
            continue
        return re.sub(r"(?i)\s+(on|for)$", "", " ".join(words[:cut])), moment.astimezone(zone).date()
    return text, None


@verb("figure", needs=MASTER | Needs.TURN)
def figure(request: Request, command: Command) -> Reply:
    session, draw = request.session, request.session.turn.draw
    if draw is None or not draw.quotes or draw.complete:
        return Refusal("dice.no_figure_wanted")
    match = re.fullmatch(r"(?:(.*?)[\s:=]+)??(\d{1,20}|\d{1,3}(?:[,.' ]\d{3}){1,5})", command.args[0])
    name = (match[1] or "").lower() if match else ""
    wanted = [quote for quote in draw.quotes if not quote.figure]
    meant = [q for q in wanted if name in ("", q.stock.lower(), f"{q.stock} {q.day}".lower())]
    if match is None or len({(quote.stock.lower(), quote.day) for quote in meant}) != 1:
        return Refusal("dice.figure_form", quotes=wanted)
    if session.local(request.at).date() < meant[0].day:
        return Refusal("dice.too_soon", quote=meant[0])
    for quote in meant:
        quote.figure = str(int(re.sub(r"\D", "", match[2])))
    request.touch()
    session.log("draw", **draw.model_dump(mode="json"))
    return Phrase("dice.figure_taken", quote=meant[0], wanted=[q for q in wanted if not q.figure])
