"""One nation's decrees on file, and what one text has done to them."""

from collections.abc import Sequence

from pbmserver.games.civilization import legality
from pbmserver.games.civilization.decrees import MIGRATE, Decree, parse_decree, spell
from pbmserver.games.civilization.world import World


class DecreeSheet:
    def __init__(self, world: World, nation: str, on_file: Sequence[str]) -> None:
        self._world, self._nation = world, nation
        self.before = tuple(decree for text in on_file if (decree := parse_decree(text)))
        self.filed = list(self.before)
        self.cleared: dict[str, None] = {}
        self.remarks: list[str] = []
        self._entered: set[Decree] = set()

    @property
    def taken(self) -> list[Decree]:
        return [decree for decree in self.filed if decree in self._entered]

    def enter(self, decree: Decree) -> None:
        for old in legality.enter(self._world, self._nation, self.filed, decree):
            why = "" if decree.replaces(old) or old.verb != MIGRATE else ", as there are too few for both"
            self.remarks.append(f'"{spell(self._world, decree)}" replaces "{spell(self._world, old)}"{why}.')
            if old.slot != decree.slot:
                self.cleared[old.slot] = None
        self._entered.add(decree)

    def strike(self, decrees: Sequence[Decree]) -> None:
        """Clear these decrees' slots, whether or not they are on file."""
        for decree in decrees:
            self.cleared[decree.slot] = None
            if decree in self.filed:
                self.filed.remove(decree)
                self.remarks.append(f"Cancelled: {spell(self._world, decree)}.")
