"""Works out a line-up from whom a letter starts and whom it sits, wherever in the letter each is named."""

from collections import Counter
from collections.abc import Sequence

from pbmserver.games.league import squads
from pbmserver.games.league.state import LeagueView, team_of
from pbmserver.games.name_lists.sheet import series, shortened
from pbmserver.ruleset import Problem

Slots = dict[str, list[str]]


class Selection:
    def __init__(self, view: LeagueView, slots: Slots) -> None:
        self.slots = slots
        """The line-up before the letter."""
        self._view, self._scheme = view, view["scheme"]
        self._named: Slots = {}
        """Those who are to start, by the slot that the letter gives them."""
        self._coming: list[str] = []
        """Those who are to start wherever they fit."""
        self._going: dict[str, bool] = {}
        """Those who are to sit. True if that is an order, and not a copied bench or news of an injury."""
        self.spoilt: set[str] = set()
        """The slots for which some name was not clear."""

    def fits(self, name: str, slot: str) -> bool:
        return squads.fits(self._scheme, self._view["players"], name, slot)

    def slots_for(self, name: str) -> list[str]:
        return [slot for slot in squads.narrowest_first(self._scheme) if self.fits(name, slot)]

    def slot_of(self, name: str) -> str | None:
        """Return where a player starts, as far as the letter has gone."""
        for slot, names in self._named.items():
            if name in names:
                return slot
        if name in self._coming:
            return self.slots_for(name)[0]
        left = (slot for slot in self.slots if len(self._named.get(slot, ())) < self._count(slot))
        return next((slot for slot in left if name in self.slots[slot] and name not in self._going), None)

    def vacated_by(self, name: str) -> str | None:
        """Return the slot that a player has left, if the letter has put nobody there yet."""
        return next(
            (slot for slot in self.slots if name in self.slots[slot] and slot not in self._named), None
        )

    def _count(self, slot: str) -> int:
        return self._scheme["slots"][slot]["count"]

    def fill(self, slot: str, names: Sequence[str]) -> None:
        """Names that fill a slot replace any earlier ones. Fewer are added to them."""
        if len(names) >= self._count(slot):
            self._coming = [name for name in self._coming if self.slots_for(name) != [slot]]
            self._named[slot] = []
        earlier = self._named.get(slot, [])
        self._named[slot] = [*earlier, *(name for name in names if name not in earlier)]

    def start(self, names: Sequence[str], *, revising: bool) -> None:
        for slot in self.slots:
            here = [name for name in names if self.slots_for(name) == [slot]]
            if revising and len(here) == self._count(slot):
                self.fill(slot, here)
        self._coming = list(dict.fromkeys([*self._coming, *names]))

    def sit(self, names: Sequence[str], *, ordered: bool) -> None:
        self._going |= {name: ordered or self._going.get(name, False) for name in names}

    def swap(self, new: str, old: str, slot: str) -> None:
        self._coming = [name for name in self._coming if name != old]
        self._named[slot] = [*(name for name in self._named.get(slot, ()) if name not in (old, new)), new]
        self._going.pop(new, None)
        self._going[old] = False

    def settle(self, problems: list[Problem], *, may_choose: bool) -> Slots:
        """Return the slots that the letter sets. With `may_choose`, an only spare fills a vacancy."""
        given, settled = self._placed(), {}
        starting = {name for names in given.values() for name in names}
        for slot, before in self.slots.items():
            names, sitting = given.get(slot, []), [name for name in before if name in self._going]
            if slot in self.spoilt or not (names or sitting):
                continue
            staying = [name for name in before if name not in starting and name not in sitting]
            if not names and may_choose:
                names = self._only_spares(slot, starting, len(sitting))
            if len(names) < len(before) == len(names) + len(staying):
                incoming = (name for name in names if name not in before)
                names = [name if name in staying or name in names else next(incoming) for name in before]
            if fault := self._fault(slot, names, sitting):
                problems.append(fault)
            else:
                settled[slot] = names
        return self._without_repeats(settled, problems)

    def _placed(self) -> Slots:
        given = {slot: list(names) for slot, names in self._named.items()}

        def preference(name: str, slot: str) -> tuple[bool, ...]:
            here = given.get(slot, [])
            vacant = sum(old in self._going for old in self.slots[slot]) > len(here)
            return len(here) >= self._count(slot), name not in self.slots[slot], not vacant

        # Whoever fits the fewest slots chooses first.
        for name in sorted(self._coming, key=lambda name: len(self.slots_for(name))):
            if not any(name in names for names in given.values()):
                slot = min(self.slots_for(name), key=lambda slot: preference(name, slot))
                given.setdefault(slot, []).append(name)
        return given

    def _only_spares(self, slot: str, starting: set[str], wanted: int) -> list[str]:
        busy = {*starting, *self._going, *(name for names in self.slots.values() for name in names)}
        roster = self._view["rosters"][team_of(self._view)]
        spares = [name for name in roster if name not in busy and self.fits(name, slot)]
        return spares if len(spares) == wanted else []

    def _fault(self, slot: str, names: list[str], sitting: list[str]) -> Problem | None:
        count = len(self.slots[slot])
        if both := [name for name in names if self._going.get(name)]:
            return Problem(series(both), "The letter says both to start and to bench.")
        if len(names) == count:
            return None
        if len(names) < len(sitting):
            return Problem(f"Bench {series(sitting)}", f"Name who starts at {slot} instead.")
        reason = f"{slot} takes {count}, and this names {len(names)}. Name all who start there, or who sits."
        return Problem(shortened(f"{slot}: {', '.join(names)}"), reason)

    def _without_repeats(self, settled: Slots, problems: list[Problem]) -> Slots:
        # Refusing one slot puts its old players back, who may clash in their turn.
        while True:
            whole = self.slots | settled
            uses = Counter(name for names in whole.values() for name in names)
            twice = next((name for name, count in uses.items() if count > 1), None)
            if twice is None:
                return settled
            where = [slot for slot, names in whole.items() if twice in names]
            reason = f"That would start this player twice, at {series(where)}. Name somebody else for one."
            problems.append(Problem(twice, reason))
            settled = {slot: names for slot, names in settled.items() if slot not in where}
