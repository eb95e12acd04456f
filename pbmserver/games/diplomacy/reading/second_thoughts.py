"""What "scratch that", "or maybe not" and "don't move Paris" do to the orders before them."""

from pbmserver.games.diplomacy.reading import talk
from pbmserver.games.diplomacy.reading.statements import Statement, TakeBack
from pbmserver.games.diplomacy.reading.talk import Doubt, has

_FARTHEST = 200
_DESCRIBING = (Doubt.PAST, Doubt.REPORT, Doubt.SUPPOSAL)


def settle(events: list[Statement | TakeBack]) -> list[Statement]:
    """Return the statements, with a doubt on each that the writer took back."""
    statements: list[Statement] = []
    for at, event in enumerate(events):
        if isinstance(event, Statement):
            _unsettle(event, statements[-_FARTHEST:])
            statements.append(event)
            continue
        if event.cancels:
            statements.append(_objection(event))
            continue
        following = next((each for each in events[at + 1 : at + 4] if isinstance(each, Statement)), None)
        for statement in _taken_back(event, statements, following):
            replaced = event.doubt is Doubt.CANCEL and following and statement.subject & following.subject
            statement.taken_back = True
            statement.doubt = statement.doubt or (Doubt.CONTRAST if replaced else event.doubt)
        if has(event.words, "PLACE") or (has(event.words, "PLURAL") and has(event.words, "CANCEL")):
            statements.append(_objection(event))
    return statements


def _unsettle(statement: Statement, earlier: list[Statement]) -> None:
    """Spread an order's doubt to earlier ones that share its sentence, or that it may replace."""
    if not statement.doubt or not statement.phrase or statement.doubt is Doubt.CONTRAST:
        return
    for each in earlier:
        if (
            statement.line.finished_below
            and each.block == statement.block
            and each.line is not statement.line
        ):
            each.doubt = each.doubt or statement.doubt
        elif statement.revises and each.subject & statement.subject and _places(each) != _places(statement):
            each.doubt = each.doubt or Doubt.CANCEL


def _places(statement: Statement) -> list[tuple[str, ...]]:
    return [token.provinces for token in statement.tokens if token.provinces]


def _objection(event: TakeBack) -> Statement:
    quote = event.line.text[event.words[0].start : event.words[-1].end]
    return Statement(None, event.words, event.line, Doubt.CANCEL, quote, cancels=event.cancels, objects=True)


def _taken_back(event: TakeBack, earlier: list[Statement], following: Statement | None) -> list[Statement]:
    words = event.words
    earlier = [each for each in earlier[-_FARTHEST:] if not each.objects]
    if any(word.word in ("previous line", "line above") for word in words):
        earlier = [each for each in earlier if each.line.text != event.line.text]
    if not earlier:
        return []
    if places := {code for word in words if not talk.is_harmless([word]) for code in word.provinces}:
        named = [each for each in earlier if each.subject & places]
        aimed = [each for each in earlier if any(places.intersection(it.provinces) for it in each.tokens)]
        if len([word for word in words if word.provinces]) == 1 and has(words[:1], "CONTRAST"):
            # "Not Burgundy" leaves "A Par-Pic" alone, but not "A Par-Bur".
            return named or [each for each in aimed if each is earlier[-1]]
        return named or aimed
    if has(words, "PLURAL"):
        return earlier
    last = earlier[-1]
    if not following and talk.doubt_in(words) in _DESCRIBING and not has(words, "CANCEL", "TAKE_BACK"):
        return [each for each in earlier if each.block == last.block]  # "That's what I played last game."
    if event.doubt is Doubt.ALTERNATIVE or any(
        "last" in word.word for word in words if "line" not in word.word
    ):
        return [last]
    if following and not following.doubt:
        # The order that comes instead shows which one was wrong.
        replaced = [each for each in earlier if each.subject & following.subject]
        if last in replaced or (replaced and following.line.text == event.line.text):
            return replaced
        if following.line.text == event.line.text and last.block != event.block and len(words) == 1:
            return []  # A "No," that opens a paragraph answers a quoted line.
    return [each for each in earlier if each.line.text == last.line.text]
