"""What a reader is shown, as plain JSON with the names that templates print."""

from pbmserver.games.civilization import bureaucracy, disasters, legality
from pbmserver.games.civilization.calendar import phase_of
from pbmserver.games.civilization.decrees import MIGRATE, Decree, spell
from pbmserver.games.civilization.events import ConversionEvent, RemovalEvent, data_if
from pbmserver.games.civilization.ledger import forecast, open_ledger
from pbmserver.games.civilization.state import (
    CivilizationView,
    NationFacts,
    PrivateFacts,
    ProvinceFacts,
    TreasuryChoices,
)
from pbmserver.games.civilization.terms import FANATICISM, MELTDOWN
from pbmserver.games.civilization.world import MOVEMENT, TREASURY, Books, World
from pbmserver.games.diplomacy.shared import dislodged_facts


def view_of(world: World, key: str | None) -> CivilizationView:
    """Blank the other nations' books in `world`, and describe what is left."""
    for other, nation in world.nations.items():
        if other != key:
            nation.books = Books()
    free = [code for code, land in world.lands.items() if land.owner is None and (land.people or land.rebel)]
    return {
        "seat": key and world.name(key),
        "nation": key,
        "world": world.to_json(),
        "title": phase_of(world.turn, world.stage).title,
        "over": world.winners is not None,
        "nations": [_nation_facts(world, other) for other in world.nations],
        "neutral": _provinces(world, free),
        "wasted": sorted(map(world.spell, world.wasted)),
        "own": _own_facts(world, key) if key in world.living and key and world.winners is None else None,
    }


def _provinces(world: World, codes: list[str]) -> list[ProvinceFacts]:
    return [_province_facts(world, code) for code in sorted(codes, key=world.spell)]


def _province_facts(world: World, code: str) -> ProvinceFacts:
    land = world.lands[code]
    return {
        "name": world.spell(code),
        "centre": code in world.atlas.centers,
        "owner": land.owner,
        "workers": land.workers,
        "bureaucrats": land.bureaucrats,
        "rebel": land.rebel,
    }


def _nation_facts(world: World, key: str) -> NationFacts:
    nation = world.nations[key]
    beaten = world.position().dislodged_of(key) if world.dislodged else []
    return {
        "name": world.name(key),
        "level": nation.level,
        "fell": nation.fell,
        "columns": nation.columns,
        "centres": len(world.centres(key)),
        "workers": world.workers(key),
        "bureaucrats": world.bureaucrats(key),
        "pensioners": nation.pensioners,
        "provinces": _provinces(world, world.owned(key)),
        "boats": [[world.spell(sea), nation.boats[sea]] for sea in sorted(nation.boats, key=world.spell)],
        "units": [f"{unit.kind} {world.spell(unit.place)}" for unit in world.forces(key)],
        "dislodged": [dislodged_facts(world.board, entry) for entry in beaten],
        "kept": nation.kept,
        "lingering": nation.lingering,
        "leaks": [world.spell(centre) for owner, centre in world.leaks if owner == key],
    }


def _own_facts(world: World, key: str) -> PrivateFacts:
    nation = world.nations[key]
    lines = open_ledger(world, key).lines
    facts: PrivateFacts = {
        "hand": nation.books.hand,
        "budget": -sum(line["amount"] for line in lines if line["item"] not in ("surplus", "deficit")),
        "carried": sum(line["amount"] for line in lines if line["item"] in ("surplus", "deficit")),
        "forecast": forecast(world, key),
        "sick": world.is_sick(key),
        "sails": world.sails(key),
    }
    if world.stage == MOVEMENT:
        facts["example"] = _example(world, key)
    return {**facts, **_choices(world, key)} if world.stage == TREASURY else facts


def _example(world: World, key: str) -> str | None:
    """Return a migration that the nation could order."""
    moves = [
        Decree(MIGRATE, 1, origin, target)
        for origin in world.owned(key)
        for target in world.board.army_adjacency[origin]
    ]
    legal = [move for move in moves if not legality.fault(world, key, move)]
    best = max(legal, key=lambda move: world.room(move.to) - world.room(move.place), default=None)
    return spell(world, best) if best else None


def _choices(world: World, key: str) -> TreasuryChoices:
    """Return what there is to decide in a treasury phase, with the defaults."""
    nation, terms, trial = world.nations[key], world.terms, world.copy()
    bureaucracy.run_bureaucracy(trial, key, ())
    converted = [data["where"] for event in trial.events if (data := data_if(ConversionEvent, event))]
    removed = [gone["where"] for event in trial.events if (gone := data_if(RemovalEvent, event))]
    reactor = disasters.default_reactor(world, key) if MELTDOWN in nation.books.hand else None
    rivals = [other for other in world.living if other != key]
    leaks = [centre for owner, centre in world.leaks if owner == key and legality.downwind(world, centre)]
    return {
        "conversions": converted[0] if converted else [],
        "removals": removed[0] if removed else [],
        "bureaucrats": trial.bureaucrats(key),
        "may_pension": nation.level >= terms.pension_level,
        "sites": [world.spell(site) for site in world.position().build_sites(key)],
        "poorer": [world.name(other) for other in rivals if world.nations[other].level < nation.level],
        "rival": world.name(max(rivals, key=lambda other: world.nations[other].level)),
        "passable": [card for card in terms.passable if card in nation.books.hand],
        "reactor": reactor and world.spell(reactor),
        "fallout": [
            {
                "source": world.spell(centre),
                "default": world.spell(disasters.default_fallout(world, key, centre) or ""),
                "choices": [world.spell(code) for code in legality.downwind(world, centre)],
            }
            for centre in leaks
        ],
        "sacrifices": [name for name in terms.fanaticism_targets if nation.has(name)]
        if terms.disasters[FANATICISM]
        else [],
    }
