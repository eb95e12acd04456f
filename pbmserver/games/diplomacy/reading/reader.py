"""Merging one power's statements into its orders on file, with a problem for each that is refused."""

from collections.abc import Iterator, Sequence

from pbmserver.games.diplomacy.board import ARMY, province_of
from pbmserver.games.diplomacy.orders import (
    BUILD,
    CONVOY,
    DISBAND,
    HOLD,
    MOVE,
    RETREAT,
    SUPPORT,
    WAIVE,
    Order,
)
from pbmserver.games.diplomacy.position import Position
from pbmserver.games.diplomacy.reading import complaints
from pbmserver.games.diplomacy.reading.letter import ParsedLetter
from pbmserver.games.diplomacy.reading.lexer import Token
from pbmserver.games.diplomacy.reading.meaning import (
    Interpreter,
    OrderMeaning,
    Wish,
    Written,
    wishes,
    written,
)
from pbmserver.games.diplomacy.reading.sheet import OrderSheet
from pbmserver.games.diplomacy.reading.statements import Statement
from pbmserver.games.diplomacy.reading.syntax import Form, OrderPhrase
from pbmserver.games.diplomacy.reading.talk import Doubt, has
from pbmserver.ruleset import Problem, Reading

MOST_PROBLEMS = 50
_ONE_OR_TWO = "Is this one order or two? Write each on one line."
_CORRECTABLE = (MOVE, RETREAT, BUILD)


def _counts(group: list[Token], units: int) -> bool:
    """Say whether "both" or a number, if the group has one, fits so many units."""
    counts = [it.value if "NUMBER" in it.kinds else "2" for it in group if it.kinds & {"BOTH", "NUMBER"}]
    return not counts or counts[0] == str(units)


class OrderReader:
    def __init__(
        self,
        position: Position,
        power: str,
        on_file: Sequence[str] = (),
        partners: Sequence[str] = (),
        misorders: bool = False,
    ) -> None:
        self.position, self.power, self.misorders = position, power, misorders
        self.partners = [Interpreter(position, partner) for partner in partners if partner != power]
        self.interpreter = Interpreter(position, power)
        self.sheet = OrderSheet(position, power, on_file)
        self.problems: list[Problem] = []
        self.remarks: list[str] = []
        self._bare = DISBAND if self.sheet.winter and position.removals_due(power) else BUILD
        self._doubted: list[tuple[Statement, list[Order]]] = []
        self._tried: set[str] = set()
        """The provinces that the letter has an order for, good or bad."""
        self._rest: list[Wish] = []
        self._helped: Order | None = None
        """The order that "it" would stand for."""
        self._moved: Order | None = None
        """The last order, if it was a move, a retreat or a build."""

    def read(self, letter: ParsedLetter) -> Reading:
        self.problems += letter.problems
        for statement in letter.statements:
            if not any(partner.power == statement.power for partner in self.partners):
                self._statement(statement, letter)
        for wish in self._rest:
            if self._tried.isdisjoint(wish.actor.provinces):
                self.record(self.interpreter.meaning(wish), "the rest hold")
        for statement, orders in self._doubted:
            self._report_doubt(statement, orders)
        self.sheet.trim()
        return self._reading(letter)

    def _reading(self, letter: ParsedLetter) -> Reading:
        sheet = self.sheet
        problems = list(dict.fromkeys(self.problems))
        if len(problems) > MOST_PROBLEMS:
            more = f"This and {len(problems) - MOST_PROBLEMS - 1} more lines were not taken either."
            problems[MOST_PROBLEMS:] = [Problem(problems[MOST_PROBLEMS].line, more)]
        return Reading(
            orders=tuple(map(str, sheet.orders)),
            spelt=tuple(map(sheet.spell, sheet.orders)),
            taken=tuple(map(str, sheet.taken)),
            problems=tuple(problems),
            remarks=tuple(dict.fromkeys([*self.remarks, *sheet.remarks()])),
            missing=sheet.missing(),
            written_for=letter.written_for,
            chat=letter.chat,
        )

    def _statement(self, statement: Statement, letter: ParsedLetter) -> None:
        phrase = statement.phrase
        if statement.power and statement.power != self.power and not statement.doubt:
            self.problems.append(Problem(statement.quote, Doubt.RIVAL.value))
        elif statement.doubt:
            self._doubt(statement)
        elif phrase is None:
            self._tried |= statement.subject
            self._helped = self._moved = None
            if not self._is_partners(statement.subject):
                self.problems.append(complaints.unreadable(self.sheet, statement))
        elif statement.line.doubtful_join and self._may_be_two(phrase, letter):
            self._one_or_two(phrase, statement)
        elif self._may_be_aided(phrase, statement):
            self._tried |= statement.subject
            self.problems.append(Problem(statement.line.text, _ONE_OR_TWO))
        else:
            for meaning in self._meanings(phrase, statement):
                self._settle(meaning, statement)

    def _one_or_two(self, phrase: OrderPhrase, statement: Statement) -> None:
        """Take the second line by itself if the two make no legal order together, and otherwise ask."""
        self._tried |= statement.subject
        second = statement.line.doubtful_join
        joined = any(meaning.legal for meaning in self._meanings(phrase, statement))
        if joined or not second or second.phrases[1:] or not second.ends_with_order:
            self.problems.append(Problem(statement.quote, _ONE_OR_TWO))
            return
        head = phrase.tokens[: -len(second.tokens)]
        quote = statement.quote.removesuffix(second.text).strip()
        self.problems.append(complaints.unreadable(self.sheet, Statement(None, head, second, quote=quote)))
        alone = Statement(second.phrases[0], second.tokens, second, quote=second.text, power=statement.power)
        for meaning in self._meanings(second.phrases[0], alone):
            self._settle(meaning, alone)

    def _may_be_two(self, phrase: OrderPhrase, letter: ParsedLetter) -> bool:
        """Say whether the second half of a support over two lines could be the helped unit's own order."""
        helped = {
            code
            for name in phrase.forms[0].names("helped")
            for code in written(phrase.tokens, name).provinces
        }
        own = {unit.province for unit in self.position.units_of(self.power)}
        return bool(helped & own) and helped.isdisjoint(letter.subjects)

    def _may_be_aided(self, phrase: OrderPhrase, statement: Statement) -> bool:
        """Say whether a move may be the rest of the order before it: "A Mar supports, A Par - Bur"."""
        before = statement.line.tokens[max(0, phrase.at - 3) : phrase.at]
        if len(before) < 3 or before[2].word not in (",", ".") or not before[0].provinces:
            return False
        verb = SUPPORT if has(before[1:], "SUPPORT") else CONVOY if has(before[1:], "CONVOY") else ""
        if (
            not verb
            or phrase.forms[0].verb != "move"
            or any(before[1] in it.tokens for it in statement.line.phrases)
        ):
            return False
        move = wishes(phrase, phrase.forms[0], self.position.phase, "")[0]
        return bool(
            self.interpreter.meaning(Wish(verb, Written(before[0].provinces), move.actor, move.target)).legal
        )

    def _is_partners(self, provinces: set[str]) -> bool:
        owners = {self.interpreter.units[code].power for code in provinces if code in self.interpreter.units}
        if not owners and self.sheet.winter:
            owners = {self.position.centers.get(code, "") for code in provinces}
        return self.power not in owners and any(partner.power in owners for partner in self.partners)

    def _meanings(self, phrase: OrderPhrase, statement: Statement) -> Iterator[OrderMeaning]:
        """Yield what a phrase asks of each unit, with the readings of all its parses together."""
        forms = [form for form in phrase.forms if self._coasts_fit(phrase, form)] or phrase.forms
        parses = [self._wishes(phrase, form, statement) for form in forms]
        parses = [parse for parse in parses if len(parse) == len(parses[0])]
        for alike in zip(*parses, strict=True):
            meanings = [self.interpreter.meaning(self._completed(wish)) for wish in dict.fromkeys(alike)]
            # "English Army Wales" is one unit, and not the Channel's army on its way to Wales.
            adjective = any(token.power and len(token.word) > 4 for token in phrase.tokens)
            named = [
                each
                for each in meanings
                if (unit := each.wish.helped) and unit.power and (unit.kind or adjective)
            ]
            meanings = [each for each in named if each.legal] or meanings
            legal = list(dict.fromkeys(order for meaning in meanings for order in meaning.legal))
            yield next((meaning for meaning in meanings if meaning.legal), meanings[0])._replace(legal=legal)

    def _coasts_fit(self, phrase: OrderPhrase, form: Form) -> bool:
        """In "Con - east coast Bulgaria", the coast goes with the province that has coasts."""
        provinces = self.position.board.provinces
        return all(
            any(provinces[code].coasts for code in phrase.tokens[name.place].provinces)
            for names in form.parts.values()
            for name in names
            if name.coast is not None and name.place is not None
        )

    def _wishes(self, phrase: OrderPhrase, form: Form, statement: Statement) -> list[Wish]:
        if form.verb == "waive":
            return [Wish(WAIVE)] * self._waived(phrase, form)
        if "group" not in form.words:
            return wishes(phrase, form, self.position.phase, statement.bare or self._bare)
        group = [phrase.tokens[at] for at in form.words["group"]]
        kind = next((token.value for token in group if "UNITS" in token.kinds), "")
        if form.verb == "disband":
            return self._disbanded(group, kind)
        spared = {code for name in form.names("exception") for code in written(phrase.tokens, name).provinces}
        units = [unit for unit in self.position.units_of(self.power) if kind in ("", unit.kind)]
        holds = [Wish(HOLD, Written((unit.province,))) for unit in units if unit.province not in spared]
        if self.position.phase[-1] != "M":
            return holds[:1]
        if not _counts(group, len(holds)) and not has(group, "REST"):
            return [Wish(HOLD, Written(kind=kind))]  # Which two?
        if has(group, "REST") or "exception" in form.words:
            if statement.doubt:
                return holds
            if not any(token.word in ("h", "hold", "holds", "holding") for token in phrase.tokens):
                # "The rest stand" may mean that their orders do.
                kept = {order.province for order in self.sheet.orders}
                holds = [wish for wish in holds if kept.isdisjoint(wish.actor.provinces)]
            self._rest = [*self._rest[-len(self.position.units) :], *holds]
            return []
        return holds

    def _disbanded(self, group: list[Token], kind: str) -> list[Wish]:
        """Return a disband for each unit of "both" or "all", if it is plain which they are."""
        units = [
            it for it in self.interpreter.units.values() if it.power == self.power and kind in ("", it.kind)
        ]
        too_many = self.sheet.winter and len(units) > self.position.removals_due(self.power)
        plain = has(group, "ALL", "NUMBER") and not has(group, "REST") and _counts(group, len(units))
        if not units or too_many or not plain:
            return [Wish(DISBAND, Written(kind=kind))]
        return [Wish(DISBAND, Written((unit.province,))) for unit in units]

    def _waived(self, phrase: OrderPhrase, form: Form) -> int:
        count = [phrase.tokens[at] for at in form.words.get("count", ())]
        numbers = [token.value for token in count if "NUMBER" in token.kinds and token.value.isdecimal()]
        due = max(self.sheet.due, 1)
        if numbers:
            return max(1, min(int(numbers[0][:3]), due))
        if has(count, "ALL"):
            return due
        plural = not count and any(token.word == "builds" for token in phrase.tokens)
        if has(count, "REST") or plural:
            built = self.sheet.orders if count else self.sheet.taken
            return max(due - sum(order.verb != WAIVE for order in built), 0 if self.sheet.due else 1)
        return 1

    def _completed(self, wish: Wish) -> Wish:
        """Put the order before in place of "it", or of a mover that a support leaves unnamed."""
        order = self._helped
        if wish.backs and wish.helped is None:
            if not self._moved:
                return wish._replace(verb=MOVE, target=Written())
            return wish._replace(actor=wish.actor._replace(provinces=(self._moved.province,)))
        aimed = order and wish.target and province_of(order.to) in wish.target.provinces
        if not order or not (wish.backs or (wish.verb == SUPPORT and wish.helped == Written() and aimed)):
            return wish._replace(helped=None, verb=MOVE, target=Written()) if wish.backs else wish
        target = wish.target or (Written((province_of(order.to),)) if order.to else None)
        return wish._replace(helped=Written((order.province,)), target=target)

    def _settle(self, meaning: OrderMeaning, statement: Statement) -> None:
        wish = meaning.wish
        self._tried.update([order.province for order in meaning.legal] or wish.actor.provinces)
        shared = not statement.power and any(partner.meaning(wish).legal for partner in self.partners)
        if shared and meaning.legal:
            reason = "This could be for more than one of your powers. Put it under the power's name."
            self.problems.append(Problem(statement.quote, reason))
        elif shared or (not meaning.legal and self._is_partners(set(wish.actor.provinces))):
            return
        elif wish.backs and not meaning.legal and self._is_foreign(wish):
            self.remarks.append(f"{wish.actor.word} is not your unit: its owner must order that help.")
        else:
            self.record(meaning, statement.quote)

    def _is_foreign(self, wish: Wish) -> bool:
        units = [self.position.units.get(code) for code in wish.actor.provinces]
        return any(units) and not any(unit and unit.power == self.power for unit in units)

    def record(self, meaning: OrderMeaning, quote: str) -> None:
        """Enter the one legal reading, or else say what is wrong."""
        certain = len(meaning.legal) == 1 and not meaning.wish.is_aimless
        order = meaning.legal[0] if certain else self._misorder(meaning)
        if order is None:
            self.problems.append(complaints.refusal(self.sheet, meaning, quote))
        else:
            self.sheet.enter(order)
            self.remarks += complaints.interpretations(self.sheet, meaning.wish, order)
        self._moved = order if order and order.verb in _CORRECTABLE else None
        if meaning.wish.verb not in (SUPPORT, CONVOY):
            self._helped = order
        elif order and order.helped:
            self._helped = Order(MOVE if order.to else HOLD, order.helped_kind, order.helped, order.to)

    def _misorder(self, meaning: OrderMeaning) -> Order | None:
        wish = meaning.wish
        if not self.misorders or meaning.legal or not meaning.impossible or self.position.phase[-1] != "M":
            return None
        names = [name for name in (wish.actor, wish.helped, wish.target) if name is not None]
        if any(len(name.provinces) != 1 and name.word.upper() not in name.provinces for name in names):
            return None
        meant = [name.provinces[0] if len(name.provinces) == 1 else name.word.upper() for name in names]
        unit = self.position.units.get(meant[0])
        if not unit or unit.power != self.power or wish.verb not in (MOVE, SUPPORT, CONVOY):
            return None
        fitting = [
            (order, reason)
            for order, reason in meaning.impossible
            if [province_of(place) for place in (order.place, order.helped, order.to) if place] == meant
        ]
        if not fitting:
            return None
        order, reason = fitting[0]
        order = order._replace(to=province_of(order.to)) if fitting[1:] else order
        order = order._replace(via=order.via and order.kind == ARMY)
        self.remarks.append(f"{self.sheet.spell(order)} is recorded as you wrote it, but will fail. {reason}")
        return order

    def _doubt(self, statement: Statement) -> None:
        phrase = statement.phrase
        orders = (
            [order for each in self._meanings(phrase, statement) for order in each.legal] if phrase else []
        )
        self._helped = None
        denied = statement.doubt in (Doubt.NEGATION, Doubt.CONTRAST) and len(orders) == 1
        self._moved = orders[0] if denied and orders[0].verb in _CORRECTABLE else None
        if statement.cancels:
            self._cancel(statement, orders)
            return
        if statement.doubt in (Doubt.NEGATION, Doubt.CONTRAST) and not statement.taken_back:
            for order in set(orders).intersection(self.sheet.taken):
                self.sheet.untake(order)
        if statement.doubt in (
            Doubt.ALTERNATIVE,
            Doubt.CONDITION,
            Doubt.BROKEN,
            Doubt.UNCLEAR,
            Doubt.QUESTION,
        ):
            self._tried |= statement.subject
        self._doubted.append((statement, orders))

    def _cancel(self, statement: Statement, orders: list[Order]) -> None:
        whole = statement.phrase is not None and statement.phrase.forms[0].verb != "mention"
        named = [
            each
            for each in self.sheet.orders
            if (each in orders if whole else each.province in statement.subject)
        ]
        for order in named:
            self.sheet.cancel(order)
            self.remarks.append(f"Cancelled: {self.sheet.spell(order)}.")
        if not named:
            statement.doubt = Doubt.CONTRAST
            self._doubted.append((statement, orders))

    def _report_objection(self, statement: Statement) -> None:
        sheet, subject = self.sheet, statement.subject
        kept = [
            each
            for each in sheet.orders
            if each not in sheet.taken and (not subject or each.province in subject)
        ]
        if kept:
            self.problems.append(complaints.still_on_file(sheet, statement.quote, kept))

    def _report_doubt(self, statement: Statement, orders: list[Order]) -> None:
        """Report a doubted order, unless it is plain chat or the letter leaves no question about its unit."""
        opens = has(statement.tokens[:1], "PLACE") and has(statement.tokens[1:2], "MOVE", "SUPPORT", "CONVOY")
        if statement.objects:
            self._report_objection(statement)
            if not opens:
                return
        own = {code for code, unit in self.interpreter.units.items() if unit.power == self.power}
        own.update(self.position.build_sites(self.power) if self.sheet.winter else ())
        subject = {order.province for order in orders} or statement.subject & own
        taken = self.sheet.taken
        ordered = bool(subject) and subject <= {order.province for order in taken}
        if self._is_partners(statement.subject) or (orders and set(orders) <= set(taken)):
            return
        if (ordered or (self.sheet.winter and taken)) and statement.doubt in (Doubt.CONTRAST, Doubt.STRUCK):
            return
        if ordered and not orders and (not statement.phrase or statement.doubt is Doubt.COMMENT):
            return
        formal = has(statement.tokens, "DASH") or any(token.text in ("A", "F") for token in statement.tokens)
        garbled = statement.doubt in (Doubt.BROKEN, Doubt.ALTERNATIVE, Doubt.UNCLEAR)
        formal |= opens or statement.doubt is Doubt.BROKEN
        typed = subject and has(statement.tokens, "UNIT_WORD")
        if (
            orders
            or typed
            or (formal and (subject or garbled))
            or (subject and garbled and statement.is_terse)
        ):
            self.problems.append(complaints.doubted(self.sheet, statement, orders))
