"""For games that take a letter as written: they use only the courtesies, and the words that cancel."""

from collections.abc import Collection, Sequence

from pbmserver.reading import talk
from pbmserver.reading.statements import Doubt
from pbmserver.reading.text import LONGEST_LINE, clean
from pbmserver.reading.words import Lexicon, Token, has

AS_WRITTEN = "The server does not interpret your text. It is taken as written, and all of it is shown here."
_LEXICON = Lexicon()
_MOST_CLOSING_LINES = 6
_ALSO_OF_TIME = ("when", "once", "until", "whether", "else")


def words(line: str) -> list[Token]:
    """Return a line's words, without its marks."""
    return [token for token in _LEXICON.lex(clean(line[:LONGEST_LINE])) if "MARK" not in token.kinds]


def is_unknown(word: str) -> bool:
    """Say whether a word is in none of the lists, as a name is. "And" is listed, as a mark."""
    return not any(token.kinds for token in _LEXICON.lex(clean(word[:LONGEST_LINE])))


def is_courtesy(line: str, *kinds: str) -> bool:
    """Say whether a line is only a greeting or a sign-off, and opens with a word of these classes."""
    said = words(line)
    said = said[1:] if has(said[:1], "GLUE") else said  # "OK, thanks"
    return has(said[:1], *kinds) and talk.is_courtesy(said)


def is_name(line: str) -> bool:
    said = words(line)
    sentence = line.rstrip().endswith(("!", "?")) or (line.endswith(".") and line[-2:-1].islower())
    return bool(said) and not sentence and talk.is_signature(said, signed_off=False)


def without_greeting(lines: Sequence[str]) -> list[str]:
    first = next((at for at, line in enumerate(lines) if line.strip()), len(lines))
    return list(lines[first + 1 :] if lines[first:] and is_courtesy(lines[first], "HELLO") else lines[first:])


def without_sign_off(lines: Sequence[str]) -> list[str]:
    """Drop the closing courtesies, and the name under them."""
    end = len(lines)
    said = [at for at, line in enumerate(lines) if line.strip()][-_MOST_CLOSING_LINES:]
    for at in reversed(said):
        above = lines[max((each for each in said if each < at), default=at)]
        signed = is_courtesy(above, "BYE") and (is_name(lines[at]) or _is_one_word_under(above, lines[at]))
        if not (signed or is_courtesy(lines[at], "BYE", "FOOTER")):
            break
        end = at
    return list(lines[:end])


def _is_one_word_under(sign_off: str, line: str) -> bool:
    """Take "Will" and "ann" for names where a name must follow."""
    return sign_off.rstrip().endswith(",") and line.strip().isalpha()


def cancels(line: str, nouns: Collection[str]) -> bool:
    """Say whether a line only withdraws all on file, which it calls by a noun: "Please scrap my entry"."""
    said = words(line)
    meant = talk.said([word for word in said if word.word not in nouns])
    named = any(word.word in nouns for word in said) or [word.word for word in said] == ["cancel"]
    return (
        named
        and "?" not in line
        and has(meant[:1], "CANCEL")
        and talk.only(meant[1:], frozenset({"EVERY", "OTHER_TIME"}))
    )


def leads_in(text: str) -> bool:
    """Say whether words may stand before an order without changing it: "Then I will"."""
    return talk.leads_order(words(text), after_order=True)


def casts_doubt(text: str) -> bool:
    """Say whether words before an order deny, report, suppose or put off what follows."""
    return talk.cue([word for word in words(text) if "CHOICE" not in word.kinds]) is not None


def is_unsure(text: str) -> bool:
    """Like `casts_doubt`, for the words within an order, where "your" and "against" are in place."""
    plain = [word for word in words(text) if word.word != "against" and not word.text.istitle()]
    return any(talk.cue([word]) in (Doubt.DENIAL, Doubt.SUPPOSAL, Doubt.OTHER_TIME) for word in plain)


def is_conditional(line: str) -> bool:
    """Words such as "when" count only where they open a clause: "for when it arrives" is no condition."""
    said = _LEXICON.lex(clean(line[:LONGEST_LINE]))
    return line.rstrip().endswith("?") or any(
        word.word == "in case"
        or (
            "CONDITION" in word.kinds
            and (word.word not in _ALSO_OF_TIME or not at or has(said[at - 1 : at], "MARK"))
        )
        for at, word in enumerate(said)
    )
