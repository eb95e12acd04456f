"""What a reader is shown, as plain JSON with the names that templates print."""

from pbmserver.games.civilization import bureaucracy, disasters, legality
from pbmserver.games.civilization.calendar import phase_of
from pbmserver.games.civilization.decrees import MIGRATE, Decree, spell
from pbmserver.games.civilization.ledger import forecast, open_ledger
from pbmserver.games.civilization.terms import FANATICISM, MELTDOWN
from pbmserver.games.civilization.world import MOVEMENT, TREASURY, Books, World
from pbmserver.games.diplomacy.reports import dislodged_facts
from pbmserver.ruleset import Json, View


def view_of(world: World, key: str | None) -> View:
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


def _provinces(world: World, codes: list[str]) -> list[Json]:
    return [
        {"name": world.spell(code), "centre": code in world.atlas.centers, **vars(world.lands[code])}
        for code in sorted(codes, key=world.spell)
    ]


def _nation_facts(world: World, key: str) -> Json:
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
        "boats": sorted([world.spell(sea), count] for sea, count in nation.boats.items()),
        "units": [f"{unit.kind} {world.spell(unit.place)}" for unit in world.forces(key)],
        "dislodged": [dislodged_facts(world.board, entry) for entry in beaten],
        "kept": nation.kept,
        "lingering": nation.lingering,
        "leaks": [world.spell(centre) for owner, centre in world.leaks if owner == key],
    }


def _own_facts(world: World, key: str) -> Json:
    nation = world.nations[key]
    lines = open_ledger(world, key).lines
    facts = {
        "hand": nation.books.hand,
        "budget": -sum(line["amount"] for line in lines if line["item"] not in ("surplus", "deficit")),
        "carried": sum(line["amount"] for line in lines if line["item"] in ("surplus", "deficit")),
        "forecast": forecast(world, key),
        "sick": world.is_sick(key),
        "sails": world.sails(key),
    }
    if world.stage == MOVEMENT:
        facts["example"] = _example(world, key)
    return facts | (_choices(world, key) if world.stage == TREASURY else {})


def _example(world: World, key: str) -> str | None:
    """Return a migration that the nation could order."""
    moves = [
        Decree(MIGRATE, 1, origin, target)
        for origin in world.owned(key)
        for target in world.board.army_adjacency[origin]
    ]
    legal = [move for move in moves if not legality.fault(world, key, move)]
    best = max(legal, key=lambda move: world.room(move.to) - world.room(move.place), default=None)
    return best and spell(world, best)


def _choices(world: World, key: str) -> Json:
    """Return what there is to decide in a treasury phase, with the defaults."""
    nation, terms, trial = world.nations[key], world.terms, world.copy()
    bureaucracy.run_offices(trial, key, ())
    where = {event.kind: event.data["where"] for event in trial.events}
    reactor = disasters.default_reactor(world, key) if MELTDOWN in nation.books.hand else None
    rivals = [other for other in world.living if other != key]
    leaks = [centre for owner, centre in world.leaks if owner == key and legality.downwind(world, centre)]
    return {
        "conversions": where.get("conversion", []),
        "removals": where.get("removal", []),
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
