"""What a line asks to have rolled. A figure that might change the roll is used, or the line is refused."""

import re
from dataclasses import dataclass

from lark import Token

from pbmserver.games.referee import charts, figures, prose, reports
from pbmserver.games.referee.figures import Figures, Ratio
from pbmserver.games.referee.state import ChartColumn, RefereeView
from pbmserver.reading import free_text

TWO_CALLS = "Give each call a line of its own."
CONDITIONAL = "The server cannot judge a condition. Ask for it outright, or leave it out."
TAKEN_BACK = (
    "Your letter seems to take this back, so it was left out. If you want it, send it again by itself."
)
NOT_SECRET = (
    "Everybody sees each roll in this game, with its line. Leave out what must stay secret, "
    "and tell that to the GM by press."
)

_SOAK_OFF = r"soak(?:s|ing)?[- ]?off|s/o"
_FIGHT = (
    rf"(?:counter-?)?attack(?:s|ing)?|assault(?:s|ing)?|overruns?|{_SOAK_OFF}|combat|battle|odds"
    r"|(?:hits?|strikes?|storms?|vs?|versus|av)(?=.{1,80} (?:at |@ ?)[0-9]{1,2} ?[-–:/] ?[0-9]\b)"
    r"|(?:vs?|versus)(?=\b.{1,80}[:,] [0-9]{1,3} ?(?:[-–:]|to|vs?\.?) ?[0-9]{1,3}(?![\w/-]))"
)
_FIGHTS = re.compile(rf"(?i)\b(?:{_FIGHT})\b")
_ROLLS = re.compile(r"(?i)(?<!die )\broll(?:ing)?\b")
_PURPOSE = re.compile(r"(?i)\b(?:for|to (?:see|decide|determine))\b")
_SHIFT = re.compile(
    r"(?i)\bshift|\b[0-9](?-i:[LR])\b|\bto (?:the )?odds"
    r"|(?<![-:])\b(?:[0-9]|a|one|two) (?:odds )?col(?:umn)?s?\b"
)
_REPEATED = re.compile(r"(?i)\btwice\b|\b(?:[0-9]+|two|three|four) times\b|\b[0-9] ?[x×] | [x×] ?[0-9]\b")
_MODIFIES = re.compile(r"(?i)\b(?:drms?|modifiers?|minus)\b|(?<![\w)])[-+−][0-9]|[0-9]\+[0-9]*d[0-9]")
_AFTER_MODIFIER = re.compile(r"(?i)$| ?[^\w ]| (?:for|on|to|from|because|due|against|at|in|and|now|please)\b")
_LOOKS_LIKE_ONE = re.compile(
    r"(?i)(?:^|[:.!?] |\b(?:please|die|dice|i|to) )(?:re-?)?roll\b"
    r"|\broll (?:for|please|now|it|them|away)\b|\band roll\b|\b(?:dice|drm)\b"
    r"|\b(?:a|the|one|another|my|your|needs?)(?: (?:new|second|more|combat))? (?:die|(?:re-?)?roll|throw)\b"
    r"|\b(?:die|rolls|throw)(?:,? (?:please|pls|needed|wanted)| for)\b|\bdie[- ]rolls?\b|\brandom number"
    r"|\b(?:you|server|judge) (?:re-?)?roll\b|\bneeds? (?:rolls|rolling)\b|\bbe rolled\b"
    r"|\b(?:please|you) resolve\b|\bresolve\b.{0,40}\b(?:attack|battle|combat|please)"
    r"|(?-i:\b[0-9]*d[0-9]+\b|\b[0-9]+D[0-9]+\b)"
)
_SCALES = re.compile(r"(?i)\b(?:(?:doubl|tripl|trebl|halv)(?:e|es|ing)|half)\b")
_MAY_HAVE_RATIO = re.compile(  # Parsing is slow, and most prose can do without.
    r"(?i)(?:(?<![a-z])(?:vs?\.?|versus|against|to)|[0-9]\)? ?[-–:])[ (-]*(?:[0-9]|one|two|three|four)"
)
_ANY_RATIO = re.compile(r"(?i)(?<![\w/-])[0-9]{1,3} ?(?:[-–:/]|to|vs?\.?) ?[0-9]{1,3}(?![\w-])|\bto one\b")
# In "21/5 advances after combat" the figures are a unit, and the fight is over or somebody else's.
_UNIT_IN_A_FIGHT = re.compile(
    r"(?i)(?<![\w/-])[0-9]+/[0-9]+(?=[^:]{0,80} (?:after|following|from|in|by|out of) (?:the )?"
    r"(?:combat|battle|attacks?)\b)"
    r"|(?:^|(?<=[,.;] ))[0-9]+/[0-9]+(?= to (?-i:[A-Z]))"
)
_BARE_ODDS = re.compile(
    r"(?i)[0-9)] vs?\.? [0-9(]|(?<!from) (?:[0-9]{1,2} ?(?:[-–:]|to) ?1|1 ?[-–:] ?[2-9])[.!]?$"
)
_NO_FIGURE = re.compile(r"(?i)\b(penalty|bonus)\b")
_SCALED = re.compile(r"(?i)\b(?:doubl|tripl|trebl|halv)ed\b")
_A_TIME = re.compile(
    r"(?i)\b(?:next|last|turn|month|spring|summer|autumn|winter|jan(?:uary)?|feb(?:ruary)?|march|april"
    r"|(?-i:May)|june|july|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|19[0-9]{2})\b"
)
_IN_SECRET = re.compile(
    r"(?i)\b(?:secretly|privately|in (?:secret|private)|(?:gm|referee)(?:['’]s eyes)? only)\b"
    r"|\b(?:secret|hidden|private)(?: roll\b| [0-9]*d[0-9])"
    r"|(?:[0-9,] |\()(?:secret|hidden|private)(?:$|\)| for\b)"
)
_UNPRICED = re.compile(r"(?i)\bodds\b|[0-9] factors\b")
_MORE_FACTORS = re.compile(r"(?i)\b(?:[0-9]+ (?:more|extra|additional)|another [0-9]+) (?:\w+ )?factors?\b")
# After stated odds, "against the 22", "with 1 supply" and "advance 2 hexes" cannot change the roll.
_COUNTS_THINGS = re.compile(r"(?i)\b(?:against|vs?\.?|on|the|with|using|in|supply|advanc\w+|retreat\w*) $")
_OF_THE_DIE = re.compile(r"(?i) ?(?:off|to|on|from|for|up|down|left|right|more|less|added|pips?|extra)\b")
_NEW_CLAUSE = re.compile(r"(?i)[.,;(] ?\w|\b(?:after|since|because|as|but|and|like|now)\b")
_NO_NAME = re.compile(rf"(?i)\b(?:{_FIGHT}|roll|now|drm|vs?|die|dice|(?-i:d)[0-9]+)\b")


@dataclass(frozen=True)
class RollCall:
    dice: str
    modifier: int = 0
    table: str = ""
    column: ChartColumn | None = None


def mentions_one(text: str) -> bool:
    """A quick test, which every line that is costly to read passes."""
    return any(pattern.search(text) for pattern in (_ROLLS, _FIGHTS, _MAY_HAVE_RATIO, _LOOKS_LIKE_ONE))


def has_verb(text: str) -> bool:
    return bool(_ROLLS.search(text) or _FIGHTS.search(text))


def puts_one_off(text: str) -> bool:
    """Say whether a line speaks of rolling, and denies, supposes or delays it: "Don't roll yet"."""
    is_past = re.search(r"(?i)\b(?:last|was|were)\b", text)
    return bool(_ROLLS.search(text)) and not is_past and free_text.is_unsure(text)


def speaks_of_odds(text: str) -> bool:
    """Unlike "attack", which a story may have too, these words are said only of a battle with a roll."""
    return bool(re.search(rf"(?i)\b(?:odds|{_SOAK_OFF})\b", text))


def changes_one(text: str) -> bool:
    return names_a_change(text) or bool(_SCALES.search(text) or _NO_FIGURE.search(text))


def names_a_change(text: str) -> bool:
    """Like `changes_one`, without words such as "half" and "double", which chat has too."""
    return any(pattern.search(text) for pattern in (_MODIFIES, _SHIFT, _SCALED))


def without_modifiers(text: str) -> str:
    found = figures.find(text) or Figures()
    for token in reversed(found.modifiers):
        text = text[: figures.start(token)] + text[figures.end(token) :]
    return text


def looks_like_one(text: str) -> bool:
    if (
        _LOOKS_LIKE_ONE.search(text)
        or _BARE_ODDS.search(text)
        or (_FIGHTS.search(text) and _ANY_RATIO.search(_UNIT_IN_A_FIGHT.sub("", text)))
        or (_FIGHTS.search(_UNPRICED.sub("", text)) and _UNPRICED.search(text))
    ):
        return True
    found = figures.find(text) if _MAY_HAVE_RATIO.search(text) else Figures()
    return found is None or any(_may_be_odds(it, text) for it in found.ratios)


def _may_be_odds(ratio: Ratio, text: str) -> bool:
    before, written = text[: ratio.start], text[ratio.start : ratio.end]
    if re.search(r":(?:00|30|45)$", written):
        return False  # A time of day.
    if ratio.mark == "to":  # "From 3 to 1" and "Supply 1 to 4" are moves.
        is_sure = ratio.is_reduced and ratio.defence == 1 and not before.lower().endswith("from ")
    else:
        is_sure = ratio.mark == "vs" or ratio.is_reduced
    is_no_time = ratio.mark == ":" and not re.search(r":[0-5][05]$", written)
    return is_sure or is_no_time or before.endswith((" at ", "@ "))


def asks_for_none(text: str) -> bool:
    """Say whether the words before a result can only name its battle, so that they hide no call."""
    if _LOOKS_LIKE_ONE.search(text) or _FIGHTS.findall(text)[1:] or free_text.is_conditional(text):
        return False
    *between, last = _ANY_RATIO.split(text)[1:] or [""]
    return all(gap.strip(" ,") in ("=", "(", "at") for gap in between) and not _NEW_CLAUSE.search(last)


def names(text: str) -> set[str]:
    """Return the places, hexes and units that a call names."""
    plain = _NO_NAME.sub(" ", text)
    found = re.findall(r"\b[^\W\d_]+(?:-?[0-9]+)?\b|\b[0-9]{4}\b", plain)
    found = [word for word in found if not word.isalpha() or free_text.is_unknown(word)]
    return {word.casefold() for word in [word for word in found if not word.islower()] or found}


def stated_odds(view: RefereeView, text: str) -> str:
    """Return the one thing in a line that looks like a column of odds, if there is a table for it."""
    found = re.findall(r"(?<![\w/-])([0-9]{1,2}) ?(?:[-–:/]|to) ?([0-9])(?![\w/-])", text)
    odds = [f"{attack}-{defence}" for attack, defence in found if "1" in (attack, defence)]
    has_table = any(table["by"] == "odds" for table in view["tables"].values())
    return odds[0] if has_table and len(odds) == 1 else ""


def roll(view: RefereeView, text: str) -> RollCall | str | None:
    """Return the roll that a line calls for, or why it is refused, or None if it is not surely a call."""
    verbs = [verb for verb in (_ROLLS.search(text), _first_fight(text)) if verb]
    found = figures.find(text) if verbs or looks_like_one(text) else None
    if found is None:
        return None
    line = _Line(view, text, found)
    opening = min([verb.start() for verb in verbs] + line.figure_starts, default=0)
    if not verbs and text[:opening].rpartition(":")[2].strip(" ("):
        return None
    call = line.call(has_verb=bool(verbs))
    if call is None or line.may_report(call, opening):
        return None
    if line.is_talk(opening):
        return CONDITIONAL if free_text.is_conditional(text[opening:]) and not opening else None
    if _IN_SECRET.search(text) and not view["double_blind"]:
        return NOT_SECRET
    if free_text.is_conditional(text):
        return CONDITIONAL
    return TAKEN_BACK if prose.corrects(text[opening:]) else call


def _first_fight(text: str) -> re.Match[str] | None:
    """In "Main attack: Ariete vs the Guards, 3-1" the first such word only ends a label."""
    first = _FIGHTS.search(text)
    if first is None or not text.startswith(": ", first.end()) or text[: first.start()].endswith("ed "):
        return first  # "Failed attack:" opens a report.
    return _FIGHTS.search(text, first.end()) or first


class _Line:
    def __init__(self, view: RefereeView, text: str, found: Figures) -> None:
        self._view, self._text, self._found = view, text, found
        self._odds_tables = [name for name, table in view["tables"].items() if table["by"] == "odds"]
        self._fights = bool(_FIGHTS.search(text))
        self._ratios = [ratio for ratio in found.ratios if self._gives_odds(ratio)]
        self.figure_starts = [*(it.start for it in self._ratios), *map(figures.start, found.dice)]
        verb = _ROLLS.search(text)
        purpose = _PURPOSE.search(text, min(self.figure_starts, default=verb.start() if verb else 0))
        self._purpose = purpose.start() if purpose else len(text)
        """Where the line begins to say what the roll is for. From there on it may say nearly anything."""

    def _gives_odds(self, ratio: Ratio) -> bool:
        """In "ROLL d6: 1-3 rain, 4-6 sun" there are no odds."""
        if not self._odds_tables:
            return False
        before = self._text[: ratio.start]
        if re.match(r"(?i) (odds|column)\b", self._text[ratio.end :]):
            return ratio.is_reduced or self._fights
        if before.lower().endswith(("from ", "on ", "needs ", "need ")) and ratio.mark != "vs":
            return False
        if ratio.mark == "vs" or re.search(r"(?i)(\b(at|odds|odds of) |@ ?)$", before[-10:]):
            return True
        after_dice = any(figures.end(dice) <= ratio.start for dice in self._found.dice)
        if after_dice:
            return self._fights and ratio.mark == ":"
        return self._fights or (
            not before.rpartition(":")[2].strip() and (ratio.is_reduced or ratio.mark == ":")
        )

    def is_talk(self, opening: int) -> bool:
        """Say whether the line only speaks of a roll: "I won't attack at 1-2", "The attack at 3-1 failed"."""
        text, first_figure = self._text, min(self.figure_starts, default=opening)
        said = text[: self._purpose]
        if not self._ratios and not _ROLLS.search(said[: first_figure + 4]) and said[:opening].strip():
            return not said[:opening].rstrip().endswith(":") or free_text.casts_doubt(said[:opening])
        label = text.rfind(": ", 0, opening) + 1
        return (
            free_text.casts_doubt(text[:opening])
            or not prose.has_form_of_call(text[label:].lstrip(), len(said[label:].lstrip()))
            or (
                bool(self._ratios)
                and free_text.is_unsure(re.sub(r"(?i)\bno (drm|mod\w*)", "", said[opening:]))
            )
        )

    def may_report(self, call: RollCall | str, opening: int) -> bool:
        """Say whether the line may give the result of its roll."""
        if isinstance(call, str):
            return reports.stated(self._view["tables"].values(), self._text) is not None
        target = range(opening, min(self.figure_starts, default=opening))
        if not self._ratios:
            target = range(self._purpose, len(self._text))
        return bool(call.table) and reports.may_be_one(self._view["tables"][call.table], self._text, target)

    def call(self, *, has_verb: bool) -> RollCall | str | None:
        found, named = self._found, self._named_table()
        rolls = len(_ROLLS.findall(self._text[: self._purpose]))
        if self._ratios:
            bare = (
                not has_verb and not found.modifiers and self._ratios[0].mark == ":" and not self._ratios[1:]
            )
            if bare and not self._ratios[0].is_reduced:
                return None  # "10:30" may be a time.
            table = self._odds_table(named)
            column = self._at_odds(table) if table in self._odds_tables else table
        elif named in self._odds_tables and rolls:
            return f'That table goes by odds. Write it like "ATTACK 21 vs 4 on {named}".'
        elif named and rolls:
            table, column = named, self._in_turn(named)
        elif found.dice and (rolls or (not has_verb and "d" in found.dice[0] and found.dice[0][0].isdigit())):
            table, column = "", None
        else:
            return None
        if found.dice[1:] or rolls > 1 or _REPEATED.search(self._without_figures()):
            return TWO_CALLS
        return column if isinstance(column, str) else self._with_dice(table, column)

    def _with_dice(self, table: str, column: ChartColumn | None) -> RollCall | str:
        dice = self._view["tables"][table]["roll"] if table else ""
        for token in self._found.dice:
            asked = charts.dice_of(figures.dice(token))
            if asked is None:
                return f"Roll from 1 to {charts.MAX_DICE} dice, of 2 to {charts.MAX_SIDES} sides."
            if table and asked != charts.dice_of(dice) and token[-1].isdigit():
                return f"The table {table} is rolled with {dice}. Write that, or leave the dice out."
            dice = dice or f"{asked[0]}d{asked[1]}"
        modifiers = self._found.modifiers
        restated = modifiers[1:] and re.search(r"(?i)\b(net|total)\b|= ?[-+−]", self._text)
        if restated or not all(map(self._is_modifier, modifiers)) or self._other_modifier():
            return 'Its modifier is not clear. Give it once, like "-1 DRM".'
        if any(prose.is_for_several(self._text, figures.start(it), figures.end(it)) for it in modifiers):
            return "A modifier counts for its own line only. Give it in the line of each call."
        return RollCall(dice, sum(map(figures.modifier, modifiers)), table, column)

    def _other_modifier(self) -> bool:
        """A figure is missing in "with a bonus", but "+1 for the tank bonus" has one."""
        rest = self._without_figures()
        unpriced = not self._found.modifiers and _NO_FIGURE.search(rest[: self._purpose])
        return bool(_MODIFIES.search(rest) or unpriced)

    def _is_modifier(self, token: Token) -> bool:
        """With no "DRM" beside it, "plus 2 artillery" may be factors, and "vs 2-2" a counter."""
        if re.search(r"(?i)drm|mod|die|dice|roll", token):
            return True
        start = figures.start(token)
        before, after = self._text[:start].rstrip(), self._text[figures.end(token) :]
        if any(figures.end(dice) == len(before) for dice in self._found.dice):
            return not token.startswith("- ") or bool(_AFTER_MODIFIER.match(after))
        joined = self._text[start - 1 : start].isdigit()
        in_purpose = start > self._purpose and bool(after.strip(").")) and before[-1] not in ",;("
        return not joined and not in_purpose and bool(_AFTER_MODIFIER.match(after))

    def _without_figures(self) -> str:
        text = self._text
        spans = [(figures.start(it), figures.end(it)) for it in self._found.modifiers]
        for first, last in spans + [(it.start, it.end) for it in self._found.ratios]:
            text = text[:first] + "_" * (last - first) + text[last:]
        return text

    def _named_table(self) -> str:
        pattern = r"(?i)\broll:? (?:for )?(?:the )?(?=(\w+))|\b(?:on|using) (?:the )?(?=(\w+))|(\w+) table\b"
        names = ("".join(groups).lower() for groups in re.findall(pattern, self._text))
        return next((name for name in names if name in self._view["tables"]), "")

    def _odds_table(self, named: str) -> str:
        """Return the table's name, or else a request for it."""
        tables = self._odds_tables
        unknown = re.match(r"[\d +−-]* on (?:[a-z]\w*$|.*\btable\b)", self._text[self._ratios[-1].end :])
        if named in tables or not (tables[1:] or (unknown and not named)):
            return named if named in tables else tables[0]
        return (
            f'Name one table of odds: {", ".join(tables)}. Write it like "ATTACK 21 vs 4 on {min(tables)}".'
        )

    def _at_odds(self, name: str) -> ChartColumn | str:
        table, ratios = self._view["tables"][name], self._ratios
        stated = [ratio for ratio in ratios if ratio.is_reduced]
        between = self._text[ratios[0].end : ratios[-1].start]
        if len(stated) == 2 and between.strip() in ("(", "=", "= ("):
            del stated[0]  # In "1:3 (1-3)" the factors need no reducing.
        if ratios[1:] and (ratios[2:] or len(stated) != 1 or re.search(r"(?i)\b(and|then|or)\b|;", between)):
            return TWO_CALLS
        if _SHIFT.search(self._without_figures()):
            return 'The server does not shift columns. Give only the final odds, like "ATTACK at 2-1".'
        loose = list(self._found.loose)
        scales = [it for it in loose if it.type == "SCALE"]
        if not stated and len(scales) == 1 and (ratio := figures.scaled(ratios[0], scales[0])):
            ratios = [ratio]
            loose.remove(scales[0])
        if fault := self._after_odds(loose) if stated else self._beside_factors(loose) or ratios[0].fault:
            return fault
        columns = [charts.at_odds(table, it.attack, it.defence) if it.attack else None for it in ratios]
        if columns[0] != columns[-1]:
            return "Its factors do not give the odds that it states. Correct one, or leave it out."
        return columns[0] or f"The odds are below {table['columns'][0]['name']}, the table's worst column."

    def _after_odds(self, loose: list[Token]) -> str:
        """Stated odds have the factors and multiples in them already, but not a number that follows them."""
        for it in loose:
            before, after = self._text[: figures.start(it)], self._text[figures.end(it) :]
            counts_things = _COUNTS_THINGS.search(before[-12:]) and not _OF_THE_DIE.match(after)
            if (
                it.type != "SCALE"
                and self._ratios[-1].end <= len(before) < self._purpose
                and not counts_things
            ):
                odds = next(self._text[r.start : r.end] for r in self._ratios if r.is_reduced)
                return (
                    f'"{it}" may change the roll. Write a modifier like "ATTACK at {odds}, -1 DRM". '
                    f'Put anything else after "for": "ATTACK at {odds} for ...".'
                )
        return ""

    def _beside_factors(self, loose: list[Token]) -> str:
        doubtful = [str(it) for it in loose if it.type == "SCALE" or figures.start(it) < self._purpose]
        for text in (*doubtful, *_SCALES.findall(self._text), *_MORE_FACTORS.findall(self._text)):
            return (
                f'"{text.strip(", ")}" may change the roll. Give the final factors or odds, '
                'and any modifier, like "ATTACK 12 vs 8, -1 DRM".'
            )
        return ""

    def _in_turn(self, name: str) -> ChartColumn | str:
        view, table = self._view, self._view["tables"][name]
        turns = {self._turn(token) for token in self._found.turns} if table["by"] == "turns" else set()
        said = re.sub(r"(?i)\b(?:this|the present|the current) turn\b", "", self._text)
        vague = table["by"] == "turns" and not turns and (_A_TIME.search(said) or self._has_bare_number())
        if len(turns) > 1 or vague:
            return f'Name one turn, like "ROLL {name} for turn {view["turn"] + 1}".'
        turn = turns.pop() if turns else view["turn"]
        return charts.in_turn(table, turn) or f"That table has no column for turn {turn}."

    def _has_bare_number(self) -> bool:
        """In "ROLL supply for 7" it may be the turn."""
        return bool(re.search(r"(?<![\w/#-])[0-9]+(?![\w/]| [A-Za-z]{3}|-[0-9]+-)", self._without_figures()))

    def _turn(self, token: Token) -> int:
        if digits := re.search(r"[0-9]+", token):
            return int(digits[0])
        # In a rotation, the next turn of a seat that has yet to move has this turn's number.
        view, before = self._view, self._text[: figures.start(token)]
        to_come = view["seats"][view["mover"] + 1 :] if view["rotation"] else []
        theirs = any(re.search(rf"(?i)\b{re.escape(seat)}(['’]s?)? $", before) for seat in to_come)
        return view["turn"] if theirs else view["turn"] + 1
