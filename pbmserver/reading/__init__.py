"""The reader that every game shares. Each sentence of a letter is wholly understood, or reported as unread.

A game supplies a `Language` (its words and its Lark grammar) and a `Meaning` (what its orders do).
`parse` cuts a text into lines (`lines`), words (`words`), orders (`grammar`) and sentences (`sentences`),
and decides from the talk around each order whether it is meant (`talk`, `clauses`, `letter`).
`read` then applies the orders that are meant, and works out what the others would file (`meaning`).
"""

from pbmserver.reading.grammar import Grammar, OrderPhrase, Parse
from pbmserver.reading.language import Language
from pbmserver.reading.letter import parse
from pbmserver.reading.meaning import Meaning, read
from pbmserver.reading.statements import Doubt, Heading, ParsedText, Statement
from pbmserver.reading.words import Lexicon, Sense, Token, has

__all__ = [
    "Doubt",
    "Grammar",
    "Heading",
    "Language",
    "Lexicon",
    "Meaning",
    "OrderPhrase",
    "Parse",
    "ParsedText",
    "Sense",
    "Statement",
    "Token",
    "has",
    "parse",
    "read",
]
