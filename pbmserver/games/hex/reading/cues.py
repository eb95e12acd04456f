"""Signs that a sentence which the grammar cannot read was meant to count. They never give an order."""

import re

REGRET = re.compile(
    r"(?i)\b(?:(?:scratch|ignore|forget|cancel|disregard|scrap|undo|delete|belay|withdraw|retract) "
    r"(?:all |about )?(?:that|this|it|those|these|what i|everything"
    r"|(?:the|my) (?:above|last|previous|earlier))"
    r"|chang\w+ (?:my|of) (?:mind|plans?|heart)|take (?:it|that|this) (?:all )?back"
    r"|never ?mind|maybe not|not really|(?:just|only) (?:kidding|joking))\b"
)
QUALM = re.compile(
    r"(?i)^\W*(?:but|or|only|unless|provided|assuming|otherwise|except|if not|not|nope|nah|do not|don'?t)\b"
    r"(?! (?:worry|forget|much|long))|^\W*no\W*$|\b(?:not|don'?t)\W*$"
    r"|\b(?:wrong|mistake|slip|error|bad idea|instead|rather|swap|switch|reverse|other way"
    r"|likewise|ditto|same for|let me think|reconsider|undecided|not sure|not final"
    r"|next turn|only if|depends|the above|draft|tentative|provisional|stay put|further|hex|hexes"
    r"|(?:leave|keep|hold|stop|move|send) (?:it|them|him)|where (?:it is|they are))\b"
)
"""After an order, these may qualify it, though they name nothing."""
TROOPS = re.compile(r"(?i)\b(?:the|my) (?:cavalry|infantry|armou?r|horse|foot|troops|fleet|reserves?)\b")
PROVISO = re.compile(r"(?i)\b(?:only if|provided|as long as)\b")
PREFERENCE = re.compile(r"(?i)\b(?:rather|instead|is better|would be better)\b")
APOLOGY = re.compile(r"(?i)\bsorry\W+(?:i|i've|we|it's|been|work)\b(?! (?:meant?|want|said|wrote|typed))")
BEARING = re.compile(
    r"(?i)\b(?:forwards?|ahead|backwards?|left|right|hexes|(?:one|1|a) hex|(?:north|south)?(?:east|west)"
    r"|north|south)\b(?! front)"
)
