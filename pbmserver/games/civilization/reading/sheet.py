"""One nation's orders on file, and what a receipt should point out about them."""

from collections.abc import Iterator, Sequence

from pbmserver.games.civilization import bureaucracy, disasters, legality
from pbmserver.games.civilization import decrees as d
from pbmserver.games.civilization.dealings import answer
from pbmserver.games.civilization.decrees import Decree, parse_decree, spell, those
from pbmserver.games.civilization.ledger import forecast
from pbmserver.games.civilization.reading.letter import (
    MOST_ORDERS,
    PLACEHOLDER,
    MaskedLetter,
    has_placeholder,
)
from pbmserver.games.civilization.reading.meaning import DecreeMeaning, meaning_of, pensionable
from pbmserver.games.civilization.terms import MELTDOWN
from pbmserver.games.civilization.world import MOVEMENT, RETREAT, TREASURY, World
from pbmserver.games.diplomacy import reading as diplomacy
from pbmserver.games.diplomacy.board import FLEET
from pbmserver.games.diplomacy.orders import Order, parse_order
from pbmserver.ruleset import Problem, Reading

MOST_PROBLEMS = 50
_TANGLED = "I cannot tell how this fits with the words around it. Write each order whole, on its own line."
_DEALS = (d.GIVE, d.ACCEPT, d.SELL, d.BUY)
_COSTLY = (d.BUY_OFF, d.BUILD, d.PENSION, d.CONVERT)
_NO_MOVES = "Units move in a movement phase. In this one they can only be built or sold."


class DecreeSheet:
    def __init__(self, world: World, nation: str, on_file: Sequence[str], partners: Sequence[str]) -> None:
        self.world, self.nation, self.partners = world, nation, partners
        self.decrees = [decree for text in on_file if (decree := parse_decree(text))]
        self.units = [order for text in on_file if not parse_decree(text) and (order := parse_order(text))]
        self.was_spending = bool(those(self.decrees, *_COSTLY))
        self.taken: list[Order | Decree] = []
        self.problems: list[Problem] = []
        self.remarks: list[str] = []

    def read(self, text: str) -> Reading:
        letter = MaskedLetter(self.world, text)
        heard = self._read_as_diplomacy(letter, self.nation, self.partners, self.units)
        self._take_units(heard)
        self._take_complaints(heard, letter)
        # An order that a partner would take too has no nation's name over it.
        shared = (
            self._read_as_diplomacy(letter, self.partners[0], [self.nation], ()).taken
            if self.partners
            else ()
        )
        corrected = {code for problem in heard.problems for code in PLACEHOLDER.findall(problem.reason)}
        for order in heard.taken:
            if (match := PLACEHOLDER.fullmatch(order)) and match[1] in letter.phrases.keys() - corrected:
                meaning = meaning_of(self.world, self.nation, letter.phrases[match[1]])
                if order not in shared or self._is_mine(meaning, letter, match[1]):
                    self._take(meaning, letter.quotes[match[1]])
        if self.world.stage == RETREAT:
            reason = "Only retreats are ordered now. Send this again in its own phase."
            self.problems += [Problem(quote, reason) for quote in letter.quotes.values()]
        if letter.surplus:
            reason = f"A letter may hold {MOST_ORDERS} such orders. Send this and those after it in another."
            self.problems.append(Problem(letter.surplus[0], reason))
        return self._reading(heard, letter)

    def _read_as_diplomacy(
        self, letter: MaskedLetter, nation: str, partners: Sequence[str], units: Sequence[Order]
    ) -> Reading:
        return diplomacy.read(letter.position(nation), nation, letter.text, list(map(str, units)), partners)

    def _spell(self, order: Order | Decree) -> str:
        return spell(self.world, order)

    def _take_units(self, heard: Reading) -> None:
        world, before = self.world, {order.province: order for order in self.units}
        self.units = []
        for text in heard.orders:
            if PLACEHOLDER.match(text) or not (order := parse_order(text)):
                continue
            reason = legality.barred(world, self.nation, order) if world.stage == MOVEMENT else ""
            if reason := _NO_MOVES if world.stage == TREASURY else reason:
                self.problems.append(Problem(self._spell(order), reason))
                self.units += filter(None, [before.get(order.province)])
            else:
                self.units.append(order)
                if text in heard.taken:
                    self.taken.append(order)

    def _take_complaints(self, heard: Reading, letter: MaskedLetter) -> None:
        self.remarks += [remark for remark in heard.remarks if not has_placeholder(remark)]
        for problem in heard.problems:
            line, reason = letter.restored(problem.line), problem.reason
            if has_placeholder(reason):
                tangled = [letter.restored(code) for code in PLACEHOLDER.findall(reason)]
                self.problems += [Problem(quote, _TANGLED) for quote in tangled or [line]]
                continue
            codes = [
                code.upper() for code in PLACEHOLDER.findall(problem.line) if code.upper() in letter.phrases
            ]
            if not codes and self.world.stage == TREASURY:
                self.problems.append(Problem(line, f"I cannot read this as a treasury order. {_NO_MOVES}"))
                continue
            if (left := [code for code in codes if not any(code in order for order in heard.taken)]) != codes:
                # Of "this instead of that", only one was not taken.
                line, codes = "; ".join(letter.quotes[code] for code in left) or line, left
            meanings = [meaning_of(self.world, self.nation, letter.phrases[code]) for code in codes]
            named = [decree for meaning in meanings for decree in meaning.decrees]
            if kept := [self._spell(old) for old in self.decrees if any(new.replaces(old) for new in named)]:
                reason += f' On file from before: {kept[0]}. To drop that, write "Cancel {kept[0]}".'
            readings = [each for each in problem.readings if not has_placeholder(each)]
            self.problems.append(Problem(line, reason, tuple(readings)))

    def _is_mine(self, meaning: DecreeMeaning, letter: MaskedLetter, code: str) -> bool:
        """Say whether an order that names none of the writer's nations can only be this one's."""
        others = [meaning_of(self.world, other, letter.phrases[code]) for other in self.partners]
        if all(other.refusal for other in others):
            return True
        if not meaning.refusal:
            reason = "This could be for more than one of your nations. Put it under the nation's name."
            self.problems.append(Problem(letter.quotes[code], reason))
        return False

    def _take(self, meaning: DecreeMeaning, quote: str) -> None:
        if meaning.refusal:
            self.problems.append(Problem(quote, meaning.refusal.reason, meaning.refusal.readings))
            return
        self.remarks += meaning.remarks
        if meaning.cancels:
            gone: list[Order | Decree] = [*filter(meaning.cancels, self.decrees)]
            if meaning.clears:
                gone += self.units
            self.remarks += [f"Cancelled: {self._spell(order)}." for order in gone]
            if not gone and not meaning.decrees:
                self.remarks.append(f'"{quote}" changes nothing on file.')
            self.decrees = [decree for decree in self.decrees if decree not in gone]
            self.units = [order for order in self.units if order not in gone]
        for decree in meaning.decrees:
            for old in legality.enter(self.world, self.nation, self.decrees, decree):
                why = (
                    "" if decree.replaces(old) or old.verb != d.MIGRATE else ", as there are too few for both"
                )
                self.remarks.append(f'"{self._spell(decree)}" replaces "{self._spell(old)}"{why}.')
            self.taken.append(decree)

    def _reading(self, heard: Reading, letter: MaskedLetter) -> Reading:
        orders: list[Order | Decree] = [*self.units, *self.decrees]
        problems = list(dict.fromkeys(self.problems))
        if len(problems) > MOST_PROBLEMS:
            more = f"This and {len(problems) - MOST_PROBLEMS - 1} more lines were not taken either."
            problems[MOST_PROBLEMS:] = [Problem(problems[MOST_PROBLEMS].line, more)]
        year = heard.written_for and heard.written_for.year
        named = [phase for season, (_, phase) in letter.headings.items() if str(year) in season]
        return Reading(
            orders=tuple(map(str, orders)),
            spelt=tuple(map(self._spell, orders)),
            taken=tuple(dict.fromkeys(str(order) for order in self.taken if order in orders)),
            problems=tuple(problems),
            remarks=tuple(dict.fromkeys([*self.remarks, *self._cautions(), *self._outlook()])),
            missing=() if those(self.decrees, d.DEFAULTS) else tuple(self._missing()),
            written_for=named[0] if named else None,
            chat=heard.chat,
        )

    def _cautions(self) -> Iterator[str]:
        world, nation = self.world, self.nation
        for decree in those(self.decrees, *_DEALS):
            reply = self._spell(answer(nation, decree))
            yield f'{world.name(decree.other)} must order "{reply}", or there is no deal.'
        moves = those(self.decrees, d.MIGRATE)
        if any(move.place in world.lands and move.to not in world.lands for move in moves):
            yield "Boat people pay no taxes and never come home. They land only in a nation of higher level."
        for code in dict.fromkeys(move.to for move in moves if move.to in world.lands):
            gain = sum(move.number * ((move.to == code) - (move.place == code)) for move in moves)
            if (over := gain - world.room(code)) > 0:
                yield f"{world.spell(code)} holds {world.limit(code)}. As things stand, {over} won't fit."
        for verb, due in (
            (d.CONVERT, sum(bureaucracy.conversions_due(world, nation))),
            (d.REMOVE, bureaucracy.removals_due(world, nation)),
            (d.PENSION, pensionable(world, nation)),
        ):
            if sum(decree.number for decree in those(self.decrees, verb)) > due:
                yield f"You will have only {due} to {verb}. The first that you named come first."
        if not world.sails(nation) and any(each.item == FLEET for each in those(self.decrees, d.BUILD)):
            yield f"Without {world.terms.seafaring}, a new fleet will never move."

    def _outlook(self) -> Iterator[str]:
        """Forecast the turn's balance again, now with the orders on file."""
        world = self.world
        if world.stage != TREASURY or not (self.was_spending or those(self.decrees, *_COSTLY)):
            return
        outlook = forecast(world, self.nation, self.decrees)
        balance, cards = outlook["balance"], outlook["cards"]
        if balance >= 0:
            end = f"with ${balance}"
        elif cards:
            end = f"${-balance} short, which costs you {d.counted(cards, 'extra card')}"
        else:
            end = f"${-balance} short, which becomes a debt of ${-balance * world.terms.deficit_factor}"
        unknown = (
            ["the overrun on each build"]
            if those(self.decrees, d.BUILD) and world.terms.overrun_cards
            else []
        )
        unknown += ["any deal"] if those(self.decrees, *_DEALS) else []
        caveat = f" That is before {' and '.join(unknown)}." if unknown else ""
        yield f"With these orders you end the turn {end}.{caveat}"

    def _missing(self) -> Iterator[str]:
        world, nation, own = self.world, self.nation, self.world.nations[self.nation]
        if world.stage != TREASURY:
            yield from diplomacy.read(world.position(), nation, "", list(map(str, self.units))).missing
            return
        played = {decree.item for decree in those(self.decrees, d.PASS, d.DISCARD)}
        for card in world.terms.passable:
            if card not in played and card in own.books.hand:
                yield f"{card} (it strikes you)"
            elif card not in played and card in own.kept:
                yield f"{card} (it is discarded)"
        site = disasters.default_reactor(world, nation)
        if site and MELTDOWN in own.books.hand and MELTDOWN not in played and not those(self.decrees, d.MELT):
            yield f"{MELTDOWN} (it destroys {world.spell(site)})"
        for owner, centre in () if those(self.decrees, d.FALLOUT) else world.leaks:
            if owner == nation and (site := disasters.default_fallout(world, nation, centre)):
                yield f"The fallout from {world.spell(centre)} (it destroys {world.spell(site)})"
