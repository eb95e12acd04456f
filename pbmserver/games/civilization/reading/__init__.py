"""Reading orders as people write them.

A line becomes words (`words`) and phrases of grammar/civilization.lark (`phrases`). Diplomacy's reader takes
the units' orders, and judges the talk around ours (`letter`). The position decides what each of ours means
(`meaning`), and `sheet` merges them into the orders on file.
"""

from collections.abc import Sequence
from dataclasses import replace

from pbmserver.games.civilization.reading.letter import LONGEST_TEXT
from pbmserver.games.civilization.reading.phrases import phrases
from pbmserver.games.civilization.reading.sheet import DecreeSheet
from pbmserver.games.civilization.reading.words import lexer
from pbmserver.games.civilization.world import World
from pbmserver.ruleset import Problem, Reading


def read(
    world: World, nation: str, text: str, on_file: Sequence[str], partners: Sequence[str] = ()
) -> Reading:
    sheet = DecreeSheet(world, nation, on_file, partners)
    if len(text) > LONGEST_TEXT:
        reason = f"The text is over {LONGEST_TEXT:,} characters, so none was read. Send the orders alone."
        return replace(sheet.read(""), problems=(Problem(f"{text[:60]}...", reason),))
    return sheet.read(text)


def claims(world: World, line: str) -> bool:
    """Say whether a line such as "ACCEPT $20 FROM FRANCE" is one of our orders, or a try at one."""
    words = lexer(world.board, world.terms.institution_names).words(line[:1000])
    money = any(word.can_be("MONEY") for word in words)
    return any(phrase.words[0] is words[0] and (phrase.tree or money) for phrase in phrases(words))
