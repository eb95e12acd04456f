"""The guess at a number that settles ties."""

import re
from decimal import Decimal

from pbmserver.games.name_lists.lists import read_list
from pbmserver.games.name_lists.sheet import EntrySheet, shortened
from pbmserver.reading.names import NameIndex, key

LABEL = "Tie-break"
_NUMBER = r"-?\d(?:[\d.,]|[ '’](?=\d{3}\b))*"
_CUE = re.compile(r"(?i)(?:\b(?:my|the|for) )*\b(?:tie[- ]?break(?:er)?|tb|(?<!\bi )guess)\b")
_IN_WORDS = re.compile(
    r"(?i)i(?:['’]d|['’]ll| would| will)? (?:guess|say|reckon|think|predict)[:,]? "
    r"(?:(?:it|there)(?:['’]ll| will) be )?(?:about |around |roughly )?"
    r"(?P<number>-?\d[\d.,]*)(?: ?[^\W\d]+\b){0,3}[.!]?"
)
_LONGEST_GUESS = 200


def take_guess(sheet: EntrySheet, text: str, question: str, index: NameIndex | None) -> str:
    """Take the guess out of a letter, and return the rest. In a ranking, a bare number is a guess too."""
    if not question:
        return text
    rest, guesses = [], []
    for line in text.splitlines():
        asked = re.search(re.escape(question.rstrip("?.: ")), line, re.I)
        cue = _CUE.search(line) or asked
        tail = line[max(cue.end(), asked.end() if asked else 0) :] if cue else ""
        numbers = re.findall(_NUMBER, re.sub(r"\s-\s", " ", tail))
        if cue and numbers:
            guesses += [(line, number, tail) for number in numbers]
            line = line[: min(cue.start(), asked.start() if asked else len(line))]
        elif cue and not key(tail) and not key(line[: cue.start()]):
            line = ""
        elif index and re.fullmatch(_NUMBER, line.strip()) and _stands_alone(line.strip(), index):
            guesses.append((line, line.strip(), ""))
            line = ""
        elif index and (worded := _IN_WORDS.fullmatch(line.strip())) and _names_nothing(line, index):
            guesses.append((line, worded["number"], line))
            line = ""
        rest.append(line)
    values = {_value(number, tail) for _, number, tail in guesses}
    if len(values) > 1 or None in values:
        reason = "Write the tie-break as one plain number, such as 12500 or 3.25."
        sheet.refuse(LABEL, guesses[-1][0], reason)
    elif values:
        sheet.take(LABEL, str(values.pop()))
    elif index and (stray := next((line for line in rest if _may_be_guess(line, index)), None)):
        sheet.remarks.append(
            f'"{shortened(stray)}" was not read as a guess. For one, write "{LABEL}:" and a number.'
        )
    return "\n".join(rest)


def _may_be_guess(line: str, index: NameIndex) -> bool:
    # A number that opens a line with a stop after it is a place in the list.
    unnumbered = re.sub(r"^\W*\d{1,3}[.):] ", "", line)
    return len(line) < _LONGEST_GUESS and bool(re.search(r"\d", unnumbered)) and _names_nothing(line, index)


def _names_nothing(line: str, index: NameIndex) -> bool:
    """In "I guess 1830 wins", the number may be a title."""
    listing = read_list(line, index, {})
    return not listing.talk and not any(mention.names for mention in listing.mentions)


def _stands_alone(number: str, index: NameIndex) -> bool:
    """Neither "1830" nor the row "3,1830" is a guess, where 1830 is a title."""
    is_title = any(index.exactly(key(part)) for part in (number, number.rpartition(",")[2]))
    return not is_title and not re.fullmatch(r"\d{1,2}\.", number)


def _value(number: str, sentence: str) -> str | None:
    number = re.sub(r"[ '’]", "", number.rstrip(".,"))
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d\d?)?", number):
        number = number.replace(",", "")
    scaled = re.search(r"(?i)\d ?(?:k|m|hundred|thousand|million|billion)\b", sentence)
    if scaled or not re.fullmatch(r"-?\d{1,15}([.,]\d\d?)?", number):
        return None
    return f"{Decimal(number.replace(',', '.')).normalize() + 0:f}"
