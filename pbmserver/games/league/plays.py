"""The owner's split of a team's plays: "35 passes, 25 rushes"."""

import re
from collections.abc import Mapping, Sequence

from pbmserver.games.league import squads
from pbmserver.games.league.scheme_types import (
    Scheme,
)
from pbmserver.games.name_lists.sheet import shortened
from pbmserver.ruleset import Problem


def take(scheme: Scheme, lines: Sequence[str]) -> tuple[list[str], dict[str, int], list[Problem]]:
    """Return the lines without the split, the split if they give one, and what is wrong with it."""
    if not scheme["split"]:
        return list(lines), {}, []
    total, stems = scheme["split"]["total"], [_stem(part) for part in scheme["split"]["parts"]]
    word = rf"(?:{'|'.join(stems)})(?:e?s|ing)?\b"
    pair = rf"(?<![\w.-])([0-9]{{1,4}}) ?({word})|({word}) ?[:=]? ?([0-9]{{1,4}})(?![\w%]|[.,]\d)"
    ending = re.compile(
        rf"(?i)(?:^|[,;])[-*• ]*(?:(?:plays|split):? )?((?:(?:{pair})(?:[ ,;/&.]|and)*){{1,2}})$"
    )
    garbled = re.compile(rf"(?i)^(?:plays|split)\b.*\d|\d\W{{0,3}}{word}|^\W*{word}\W+\d")
    rest, said, firsts = [], [], set()
    for line in lines:
        if run := ending.search(line[:1000]):
            for before, noun, other_noun, after in re.findall(f"(?i){pair}", run[1]):
                number = int(before or after)
                firsts.add(number if (noun or other_noun).lower().startswith(stems[0]) else total - number)
        elif garbled.search(line[:1000]):
            firsts.add(-1)
        else:
            rest.append(line)
            continue
        said.append(line)
        rest += [line[: run.start()]] if run and run.start() else []
    if len(firsts) == 1 and 0 <= min(firsts) <= total:
        return rest, squads.split(scheme, min(firsts)), []
    example = spelt(squads.split(scheme, total * 3 // 5))
    reason = f'Write two whole numbers that make {total}, on a line of their own: "{example}".'
    return rest, {}, [Problem(shortened(", ".join(said)), reason)] if said else []


def spelt(split: Mapping[str, int]) -> str:
    return ", ".join(f"{number} {part}" for part, number in split.items())


def _stem(part: str) -> str:
    return re.sub(r"(?:(?<=s[sh])es|s)$", "", part)
