"""What holds in any game, whatever is ordered."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from pbmserver.core.notify.templates import Templates
from pbmserver.dice import seeded
from pbmserver.games.civilization import bot, opening, turn
from pbmserver.games.civilization import decrees as d
from pbmserver.games.civilization.dealings import answer
from pbmserver.games.civilization.decrees import Decree
from pbmserver.games.civilization.terms import DISASTERS
from pbmserver.games.civilization.world import World
from pbmserver.games.diplomacy.board import map_names, province_of
from tests.games.civilization.sample_game import RULES, CivilizationGame

OPTIONS = st.fixed_dictionaries(
    {
        "map": st.sampled_from(map_names()),
        "decline_cards": st.integers(1, 4),
        "disasters": st.integers(1, 4).map(lambda copies: dict.fromkeys(DISASTERS, copies)),
        "province_limit": st.integers(1, 4),
        "growth": st.integers(1, 2),
        "pension_level": st.integers(10, 19),
    }
)


def wild_orders(world, dice):
    """The bots' orders, and then as many more at random, legal or not, with half of the deals agreed."""

    def any_of(things):
        return list(things)[dice.roll(len(things)) - 1]

    orders = {key: bot.choose(world, key, dice) for key in world.living}
    for key in world.living:
        places = [*world.owned(key), *world.nations[key].boats] or ["NOWHERE"]
        for _ in range(8):
            place, other, count = any_of(places), any_of(world.living), dice.roll(4)
            near = any_of(sorted(world.atlas.borders.get(place, ())) or [place])
            deal = any_of([Decree(d.GIVE, 9 * count, other=other), Decree(d.SELL, count, place, other=other)])
            head_count = Decree(any_of([d.CONVERT, d.REMOVE, d.PENSION, d.LOSE]), count, place)
            orders[key] += [
                Decree(d.MIGRATE, count, place, near),
                deal,
                head_count,
                Decree(d.BUILD, 0, place, item="A"),
            ]
            if dice.roll(2) == 2:
                orders[other].append(answer(key, deal))
    return {key: list(map(str, given)) for key, given in orders.items()}


def phases(options, seed):
    """Yield the world before and after each phase of a wild game."""
    setup, dice = RULES.configure(options, str), seeded(str(seed), "test")
    world = opening.set_up(setup.options, [seat.name for seat in setup.seats])
    opening.open_turn(world, dice)
    while world.winners is None and world.turn < 7:
        before, world.events = World.from_json(world.to_json()), []
        turn.play(world, wild_orders(world, dice), dice)
        yield before, world


def check_that_ledgers_add_up_as_printed_and_no_dollar_is_lost_between_nations(before, after):
    ledgers = [event for event in after.events if event.kind == "ledger"]
    assert len(ledgers) == (len(before.living) if before.stage == "treasury" else 0)
    dealt = 0
    for key, event in zip(before.living, ledgers, strict=False):
        text = Templates(None).render("fall-of-civilization/events.txt", events=[event])
        *lines, total = map(int, re.findall(r"(?m) ([-+]?\d+)$", text))
        items = [(line["item"], line["amount"]) for line in event.data["lines"]]
        carried = before.nations[key].books.balance
        assert sum(lines) == total
        assert after.nations[key].fell or after.nations[key].books.balance == total
        assert sum(n for item, n in items if item in ("surplus", "deficit")) == min(carried, 2 * carried)
        assert -total <= dict(items).get("workers", 0)
        assert event.audience == (before.name(key),)
        dealt += sum(n for item, n in items if item in ("aid_given", "aid_taken", "sold", "bought"))
    assert dealt == 0


def check_that_limits_hold(before, world, options):
    for code, land in world.lands.items():
        assert min(land.workers, land.bureaucrats) >= 0
        assert land.people <= (6 if code in world.atlas.centers else options["province_limit"])
        assert land.owner in world.living or (land.owner is None and not land.bureaucrats)
    for code, unit in world.units.items():
        assert code == province_of(unit.place) and code not in world.wasted and unit.power in world.living
        assert code not in world.lands or world.owner(code) == unit.power or world.lands[code].rebel
    for key, nation in world.nations.items():
        assert nation.level <= before.nations[key].level
        assert not nation.pensioners or nation.level >= options["pension_level"]
        assert all(count > 0 and sea not in world.lands for sea, count in nation.boats.items())
    assert set(before.wasted) <= set(world.wasted)


def check_that_in_a_movement_phase_workers_are_lost_only_to_conquest(before, after):
    def heads(world):
        afloat = sum(sum(nation.boats.values()) for nation in world.nations.values())
        return afloat + sum(land.workers for land in world.lands.values())

    if before.stage != "treasury" and before.living == after.living:
        killed = sum(event.data["workers"] for event in after.events if event.kind == "conquest")
        assert heads(after) == heads(before) - killed


@settings(max_examples=12)
@given(OPTIONS, st.integers())
def test_every_phase_of_a_wild_game_keeps_the_ledgers_the_limits_and_the_workers(options, seed):
    for before, after in phases(options, seed):
        check_that_ledgers_add_up_as_printed_and_no_dollar_is_lost_between_nations(before, after)
        check_that_limits_hold(before, after, options)
        check_that_in_a_movement_phase_workers_are_lost_only_to_conquest(before, after)


WORDS = (
    "2 1 0 all a A F workers boat people bureaucrats Par Bur Bre MAO Nor Swi Italy France - to from in for "
    "and , : ( ) \n $20 $ give send accept sell buy off pension convert remove lose build pass discard "
    "cancel no Terrorism Law meltdown fallout sacrifice sail land stay turn /nc Workers: Builds: deals waive"
)


@settings(max_examples=200)
@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=9), st.booleans())
def test_whatever_is_taken_from_any_jumble_reads_back_and_is_obeyed(words, treasury):
    game = (
        CivilizationGame().treasury(France=["Terrorism", "Nuclear Meltdown"])
        if treasury
        else CivilizationGame()
    )

    reading = game.read(" ".join(words))

    assert game.read("\n".join(reading.orders)).orders == reading.orders
    assert not game.force(France=reading.orders).told("void")
    assert "ZQX" not in str(reading)
