"""Reads and checks a scoring file. The result, a scheme, is JSON with every default filled in."""

import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from itertools import combinations
from pathlib import Path
from typing import Any

from pbmserver.games.league import formulas
from pbmserver.games.league.scheme_types import (
    LineupSlot,
    PlaySplit,
    RuleBasics,
    RuleFormulas,
    RuleRates,
    Scheme,
    ScoringRule,
    SeasonSizes,
)
from pbmserver.games.league.spreadsheet import COMMON, heading_key
from pbmserver.games.name_lists.options import Options, choose, names
from pbmserver.ruleset import OptionError

BUNDLED = Path(__file__).parent / "scoring"
MAX_CHARACTERS = 100_000
SEASON_KEYS = {
    "roster": (1, 60),
    "keepers": (0, 60),
    "weeks": (1, 52),
    "playoffs": (0, 32),
    "final_games": (1, 7),
}
"""The keys that a game's config may set over its scoring file's, with their ranges."""
_KEYS = (
    *("title", *SEASON_KEYS, "conferences", "divisions", "home_field", "may_be_negative"),
    *("player_of_the_week", "split", "columns", "slots", "scores", "awards"),
)
_RULE_KEYS = ("name", "of", "goals", "points", "measure", "bands", "each", "only_if", "absent", "apart")
_WORD = re.compile(r"[a-z][a-z0-9_]{0,29}")


def read(name: str, load: Callable[[str], str]) -> Scheme:
    """Return a bundled scheme, or that of a GM's file."""
    bundled = {path.stem: path for path in sorted(BUNDLED.glob("*.toml"))}
    if name not in bundled and not name.lower().endswith(".toml"):
        raise OptionError("scoring", f"write {' or '.join(bundled)}, or the name of a .toml file.")
    text = bundled[name].read_text("utf-8") if name in bundled else load(name)
    if len(text) > MAX_CHARACTERS:
        raise OptionError("scoring", f"{name} passes the limit of {MAX_CHARACTERS:,} characters. Shorten it.")
    try:
        return _scheme(Options(tomllib.loads(text.removeprefix("\ufeff")), _KEYS))
    except (tomllib.TOMLDecodeError, OptionError) as error:
        raise OptionError("scoring", f"{name}: {error}") from None


def positions(scheme: Scheme) -> list[str]:
    return list(
        dict.fromkeys(position for slot in scheme["slots"].values() for position in slot["positions"])
    )


def needed(scheme: Scheme, position: str) -> list[str]:
    """Return the columns that may count for a player of this position."""
    slots = {name for name, slot in scheme["slots"].items() if position in slot["positions"]}
    used = {column for rule in scheme["scores"] if slots & set(rule["of"]) for column in rule["uses"]}
    return [column for column in scheme["columns"] if column in used]


def season_sizes(given: Options, defaults: Mapping[str, Any]) -> SeasonSizes:
    def size(key: str) -> int:
        return given.number(key, defaults.get(key), *SEASON_KEYS[key])

    return {
        "roster": size("roster"),
        "keepers": size("keepers"),
        "weeks": size("weeks"),
        "playoffs": size("playoffs"),
        "final_games": size("final_games"),
    }


def _scheme(given: Options) -> Scheme:
    sizes = season_sizes(given, {"keepers": 0, "playoffs": 2, "final_games": 1})
    columns, slots = _columns(given), _slots(given)
    scheme: Scheme = {
        **sizes,
        "title": given.text("title", "Fantasy league", 60),
        "conferences": names("conferences", given.get("conferences", []), 0, 4),
        "divisions": names("divisions", given.get("divisions", []), 0, 8),
        "home_field": _number(given, "home_field", given.get("home_field", 0)),
        "may_be_negative": _among(given, "may_be_negative", columns, 0),
        "player_of_the_week": given.flag("player_of_the_week", False),
        "split": _split(given, columns),
        "columns": columns,
        "slots": slots,
        "scores": [],
        "awards": {},
    }
    rules = given.get("scores")
    if not isinstance(rules, list) or not 0 < len(rules) <= 100:
        raise given.error("scores", "write 1 to 100 tables, each headed [[scores]].")
    scheme["scores"] = [
        _rule(Options(rule, _RULE_KEYS, f"scores[{n}]"), scheme) for n, rule in enumerate(rules, 1)
    ]
    awards = list(given.lists("awards", 1, 40, '"Best Pitcher" = ["SP"]')) if "awards" in given else []
    table = Options(given.get("awards", {}), given.get("awards", {}), "awards")
    labels = zip(awards, given.get("awards", {}), strict=True)
    return {**scheme, "awards": {award: _among(table, key, positions(scheme), 1) for award, key in labels}}


def _columns(given: Options) -> dict[str, list[str]]:
    columns = given.lists("columns", 0, 20, 'rush_yds = ["rushing yards"]')
    meant = dict(COMMON)
    for column, others in columns.items():
        if not _WORD.fullmatch(column):
            raise given.error(f"columns.{column}", "name a column in small letters, digits and _.")
        for heading in (column, *others):
            if (
                other := meant.setdefault(heading_key(heading), column)
            ) != column or other in COMMON.values():
                raise given.error(
                    f"columns.{column}", f'"{heading}" already heads {other}. Use another word.'
                )
    return columns


def _slots(given: Options) -> dict[str, LineupSlot]:
    table = given.get("slots")
    if not isinstance(table, dict):
        raise given.error("slots", "write a table with lines such as RB = { count = 2 }.")
    slots: dict[str, LineupSlot] = {}
    for name, value in zip(names("slots", list(table), 1, 40), table.values(), strict=True):
        slot = Options(value, ("count", "positions", "also"), f"slots.{name}")
        if not re.fullmatch(r"\w+", name):
            raise given.error(f"slots.{name}", "name a slot in one word, and put others under `also`.")
        slots[name] = {
            "count": slot.number("count", 1, 1, 30),
            "positions": names(slot.path("positions"), slot.get("positions", [name]), 1, 40),
            "also": names(slot.path("also"), slot.get("also", []), 0, 20),
        }
    names("slots", [word for name, slot in slots.items() for word in (name, *slot["also"])], 1, 1000)
    # With slots that nest, counting alone tells whether a roster can fill a line-up.
    for one, other in combinations(slots, 2):
        these, those = set(slots[one]["positions"]), set(slots[other]["positions"])
        if these & those and not (these <= those or those <= these):
            fix = f"it shares only some positions with {one}. Let one of the two take all of the other's."
            raise given.error(f"slots.{other}", fix)
    return slots


def _split(given: Options, columns: Collection[str]) -> PlaySplit | None:
    if "split" not in given:
        return None
    split = Options(given.get("split"), ("total", "parts"), "split")
    parts = names("split.parts", split.get("parts"), 2, 2)
    if any(not part.isalpha() or not _WORD.fullmatch(part) or part in columns for part in parts):
        raise split.error("parts", "write two words in small letters, neither of them a column's name.")
    return {"total": split.number("total", None, 1, 1000), "parts": parts}


def _rule(given: Options, scheme: Scheme) -> ScoringRule:
    ways = {key for key in ("goals", "points", "measure", "bands", "each") if key in given}
    if ways not in ({"goals", "points"}, {"measure", "bands"}, {"measure", "each"}):
        raise given.error("goals", "write `goals` with `points`, or a `measure` with `bands` or with `each`.")
    if not given.text("name", longest=40):
        raise given.error("name", 'name the row as a box score should, such as "Quarterback".')
    rule: RuleBasics = {
        "name": given.text("name"),
        "of": _among(given, "of", scheme["slots"], 1),
        "only_if": given.text("only_if"),
        "absent": _number(given, "absent", given.get("absent", 0)),
        "apart": given.flag("apart", False),
    }
    key, kind = ("goals", "goal") if "goals" in ways else ("measure", "measure")
    table = given.get(key)
    if not isinstance(table, dict) or not 0 < len(table) <= (10 if kind == "goal" else 1):
        raise given.error(
            key, f'write {"up to ten lines" if kind == "goal" else "one line"} like {key}.yards = "...".'
        )
    uses = _uses(given, "only_if", rule["only_if"], True, scheme) if rule["only_if"] else set()
    for label, formula in table.items():
        uses |= _uses(given, f"{key}.{label}", formula, kind == "goal", scheme)
    written: RuleFormulas = {"goals": table} if kind == "goal" else {"measure": table}
    return {**rule, **written, "uses": sorted(uses), **_rates(given, len(table))}


def _rates(given: Options, goals: int) -> RuleRates:
    if "each" in given:
        return {"each": _number(given, "each", given.get("each"))}
    if "points" in given:
        points = given.get("points")
        if not isinstance(points, list) or len(points) != goals + 1:
            raise given.error("points", f"write {goals + 1} numbers: the points for 0 to {goals} goals met.")
        return {"points": [_number(given, "points", value) for value in points]}
    bands = given.get("bands")
    fix = "write pairs of a lower bound and its points, with the bounds rising: [[100, 3], [125, 4]]."
    if not isinstance(bands, list) or not bands or any(not isinstance(b, list) or len(b) != 2 for b in bands):
        raise given.error("bands", fix)
    bounds = [_number(given, "bands", value) for band in bands for value in band][::2]
    if bounds != sorted(set(bounds)):
        raise given.error("bands", fix)
    return {"bands": bands}


def _uses(given: Options, key: str, formula: object, compares: bool, scheme: Scheme) -> set[str]:
    used = formulas.names_in(formula, "goal" if compares else "measure") if isinstance(formula, str) else None
    if used is None:
        example = "rush_yds / rush_att >= 4.5" if compares else "rush_yds / rush_att"
        raise given.error(
            key, f'write a formula of up to {formulas.LONGEST} characters, such as "{example}".'
        )
    known = [*scheme["columns"], *(scheme["split"]["parts"] if scheme["split"] else ())]
    if unknown := sorted(used - set(known)):
        raise given.error(key, f"{unknown[0]} is not under [columns]. {choose(unknown[0], known)}")
    return used


def _among(given: Options, key: str, known: Collection[str], least: int) -> list[str]:
    chosen = names(given.path(key), given.get(key, []), least, 100)
    if unknown := [name for name in chosen if name not in known]:
        raise given.error(key, f'"{unknown[0]}" is not known. {choose(unknown[0], known)}')
    return chosen


def _number(given: Options, key: str, value: Any) -> formulas.Number:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e6:
        raise given.error(key, "write numbers below a million, without quotes.")
    return value
