"""The two forms of sentence that are known without a board: a move, and a call for a roll.

Each test says what is allowed. So words that nobody foresaw raise a doubt, and never cause a roll.
"""

import re
from collections.abc import Collection, Sequence
from functools import cache
from itertools import dropwhile

from pbmserver.games.referee import figures
from pbmserver.reading import Lexicon, Token, has, sentences, talk
from pbmserver.reading.statements import Line
from pbmserver.reading.text import LONGEST_LINE, clean
from pbmserver.resources import GRAMMAR

Words = Sequence[Token]

_DESIGNATION = r"\b\w*[0-9]\w*(?:/\w+|-[0-9]\w*)*|\b[A-Z]{1,2}-[0-9]+\b"
_AFTERMATH = re.compile(r"(?i)\b(?:after|following) (?:the )?(?:combat|battle|attack)\b")
_CONDITION = re.compile(r"(?i)\bif\b[^,.;]*(?:,|(?=[.;])|$)")
_OF_A_CALL = re.compile(r"(?i)attack|assault|combat|battle|odds|roll|dice|drm|factor|check|card|draw")
_NUMERAL = re.compile(r"(?i)\b(?:[0-9]{1,3}|one|two|three|four|five|six|seven|eight|nine|ten)\b")
_SIGNED = re.compile(r"(?i)(?<![\w)])[-+−][0-9]|\b(?:plus|minus|less|add|subtract) ")
_OWN_WORDS = ("MOVE", "STATE", "BE", "PLACE", "ARTICLE", "UNIT", "GROUND")
_NOT_IN_A_CALL = ("OTHER_TIME", "MOVE_ED", "STATE")


@cache
def _lexicon() -> Lexicon:
    return Lexicon(GRAMMAR / "referee-words.toml", pattern=_DESIGNATION)


def _sentences(text: str) -> list[sentences.Sentence]:
    text = clean(text[:LONGEST_LINE])
    return list(sentences.split(Line(text, _lexicon().lex(text), [])))


def _clauses(sentence: sentences.Sentence) -> list[Words]:
    return [part.words for part in sentence.parts if isinstance(part, sentences.Clause) and part.words]


def _has_figure(word: Token) -> bool:
    return "NUMBER" in word.kinds or any(map(str.isdigit, word.text))


def _is_name(word: Token) -> bool:
    return _has_figure(word) or talk.is_name(word)


def _regrets(word: Token) -> bool:
    """Say whether a word of talk.toml corrects, cancels or apologises, as the order reader takes it."""
    if word.word in ("sorry", "apologies", "instead"):
        return True
    return has([word], "REVISE", "REPLACE", "CANCEL", "TAKE_BACK") and not has([word], "MOVE", "CALL")


def corrects(line: str) -> bool:
    """Say whether a line with a call also corrects or denies something. A name may be any word."""
    clauses = [clause for sentence in _sentences(line) for clause in _clauses(sentence)]
    for number, clause in enumerate(clauses):
        for at, word in enumerate(clause):
            before, after = clause[max(0, at - 1) : at], clause[at + 1 : at + 2]
            if before and (word.text.istitle() or has(before, "PLACE", "ARTICLE")):
                continue  # "to change the weather"
            counts_none = word.word == "no" and bool(after) and not talk.is_about_orders(after)  # "no DRM"
            denies = has([word], "DENIAL") and not has([word], "PLACE") and not counts_none
            if _regrets(word) or (denies and (number or not at)):
                return True
    return False


def is_harmless(line: str, called: Collection[str]) -> bool:
    """Say whether a line has only moves, headings and courtesies. `called` are the names in the calls."""
    return all(
        _is_formality(sentence, called) or _is_move(sentence, called)
        for sentence in _sentences(_without_asides(line))
    ) and not _CONDITION.fullmatch(line.strip(" .!"))


def names_no_call(text: str) -> bool:
    """Say whether an aside is free of names, and of words such as "both"."""
    return not any(talk.is_name(word) or has([word], "SEVERAL") for word in _lexicon().lex(text))


def is_only_a_reason(rest: str, others: Collection[str]) -> bool:
    """Say whether what stands beside a modifier can only say why it applies: "for the escarpment".

    `others` are the names in the letter's other calls.
    """
    words = [word for word in _lexicon().lex(rest) if "MARK" not in word.kinds]
    if words and not (has(words[:1], "WHY") or rest.lstrip().startswith("(")):
        return False
    return not (has(words, "SEVERAL") or any(word.word in others for word in words)) and all(
        word.kinds <= {"UNIT", "GROUND"} or has([word], "WHY", "ARTICLE") for word in words
    )


def has_quantity(text: str) -> bool:
    """Say whether a text has a modifier, or a number that counts no hexes or units: "with 4 more"."""
    found = figures.find(text) if _NUMERAL.search(text) else None
    for token in found.loose if found else ():
        before = _lexicon().lex(text[: figures.start(token)][-20:])[-1:]
        after = _lexicon().lex(text[figures.end(token) :][:20])[:1]
        if not (has(before, "UNIT", "ARTICLE") or has(after, "UNIT", "GROUND")):
            return True
    return bool(found and any(map(figures.modifier, found.modifiers)) and _SIGNED.search(text))


def is_for_several(line: str, start: int, end: int) -> bool:
    """Say whether the modifier in this span of a line is meant for other calls too: "-1 DRM on both"."""
    before, after = _lexicon().lex(line[:start])[-2:], _lexicon().lex(line[end:])[:2]
    return has(before, "SEVERAL") or has(after if has(after[:1], "PLACE") else after[:1], "SEVERAL")


def takes_back(line: str) -> bool:
    """Say whether a line corrects or cancels something. An apology alone may be for a late letter."""
    return any(
        any(_regrets(word) and "HELLO" not in word.kinds for word in clause)
        or (has(clause, "DENIAL") and talk.is_about_orders(clause))
        for sentence in _sentences(line)
        for clause in _clauses(sentence)
    )


def refers_back(line: str) -> bool:
    """Say whether a line may repeat or limit the call above it: "Ditto Gazala", "Only if Bardia falls"."""
    return any(has(it.words, "SAME") or has(it.words[:1], "CONDITION") for it in _sentences(line))


def is_move(line: str) -> bool:
    return all(_is_move(sentence, ()) for sentence in _sentences(_without_asides(line)))


def is_signature(line: str, called: Collection[str]) -> bool:
    words = [word for sentence in _sentences(line) for word in sentence.tokens]
    return talk.is_signature(words, signed_off=False) and not any(
        word.word in called or "STOP" in word.kinds for word in words
    )


def _without_asides(line: str) -> str:
    """A move may depend on how a battle goes: "If he retreats, 21/5 advances after combat"."""
    return _CONDITION.sub("", _AFTERMATH.sub("", line))


def _is_formality(sentence: sentences.Sentence, called: Collection[str]) -> bool:
    words = sentence.words
    if sentence.end == "?" or any(_regrets(word) or word.word in called for word in words):
        return False
    if sentence.end == ":":
        return len(words) <= 3 and not talk.cue(words)
    clauses = _clauses(sentence)
    if clauses[1:] and _is_closing(clauses[-2]) and talk.is_signature(clauses[-1], signed_off=True):
        clauses.pop()
    return all(_is_closing(it) or talk.only(it, talk.AFTER_ORDER) for it in clauses)


def _is_closing(clause: Words) -> bool:
    return talk.is_courtesy(clause) or (
        has(clause, "CLOSING") and talk.only(clause, talk.AFTER_ORDER | {"CLOSING"})
    )


def _is_move(sentence: sentences.Sentence, called: Collection[str]) -> bool:
    """One clause must move something, and the others only list units or go on with the move."""
    for word in sentence.words:
        denies = has([word], "DENIAL", "QUESTION") and not has([word], "PLACE")
        if denies or _regrets(word) or word.word in ("that", "you", "yet", "until"):
            return False
    if re.search(r"(?i)\bit\b(?! can)|\b(?:off|out)\W*$", sentence.text):
        return False  # "Ariete stays out of it" and "Ariete holds off" change the attack.
    if sentence.words[-1:] and (sentence.words[-1].word == "in" or has_quantity(sentence.text.rstrip("."))):
        return False  # So do "Ariete joins in" and "Ariete comes with 4 more".
    if sentence.end == "?" or any(_OF_A_CALL.match(word.word) for word in sentence.words):
        return False
    moved = listed = False
    for clause in _clauses(sentence):
        if _moves(clause, called, has_subject=moved or listed):
            moved = True
        elif all(_is_name(it) or has([it], *_OWN_WORDS, "GLUE", "MARK") for it in clause):
            listed = True
        else:
            return False
    return moved


def _moves(clause: Words, called: Collection[str], *, has_subject: bool) -> bool:
    """Take "Trento digs in", "Trento to W-6", "Trento W-3 - W-6" and "Move Trento to Derna"."""
    # "I move Trento to W-6" is read as an imperative, so that "I stop" moves nothing.
    words = [word for word in clause if "GLUE" not in word.kinds]
    words = list(dropwhile(lambda word: word.word in ("i", "we", "ill", "will"), words))
    for at, word in enumerate(words):
        before, after = words[:at], words[at + 1 :]
        in_a_phrase = has(before[-1:], "PLACE", "ARTICLE") and not has(before[-1:], "UNIT")
        is_verb = has([word], "MOVE") and not in_a_phrase
        is_state = has([word], "BE") and (
            has(after[:1], "STATE", "MOVE") or _names_a_place(after[:3], "PLACE")
        )
        if before and (is_verb or is_state):
            return _is_subject(before, called, is_sure=is_verb) and not _ends_in_a_number(after)
        if is_verb and (has_subject or _names_a_place(after, "TOWARDS") or has(after[:2], "UNIT")):
            return not _ends_in_a_number(after)
        if has([word], "TOWARDS", "DASH") and _names_a_place(words[at:], "TOWARDS", "DASH"):
            return _is_subject(before, called, is_sure=_has_figure(after[0])) if before else has_subject
    return False


def _is_subject(words: Words, called: Collection[str], *, is_sure: bool) -> bool:
    """A name from a call is the subject of "Rommel moves", but "Derna is on Friday" is about the call."""
    if has(words, "BACK") or not (is_sure or all(word.word not in called for word in words)):
        return False
    named = [word for word in words if _is_name(word) or "UNIT" in word.kinds]
    return bool(named) and all(
        word in named or has([word], "ARTICLE", "PLACE", "MARK", "GROUND") or word.word == "will"
        for word in words
    )


def _names_a_place(words: Words, *links: str) -> bool:
    for at, word in enumerate(words):
        place = [it for it in words[at + 1 : at + 3] if "ARTICLE" not in it.kinds][:1]
        if has([word], *links) and place and not _is_factor(place[0]):
            return _is_name(place[0]) or has(place, "GROUND")
    return False


def _is_factor(word: Token) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,2}(?:-[0-9])?", word.text))


def _ends_in_a_number(words: Words) -> bool:
    """In "Defence goes up to 8" it corrects the factors."""
    return len(words) > 1 and has(words[-2:-1], "PLACE") and _is_factor(words[-1])


def has_form_of_call(text: str, purpose: int) -> bool:
    """Say whether a line has only a call's own words, figures and names. From `purpose` on, it is freer.

    An unknown word in small letters counts as a name only where a noun must stand: "across the wadi".
    """
    commands = bool(re.match(r"(?i:roll)\b|ATTACK\b", text))
    for sentence in _sentences(text.lower() if text.isupper() else text):
        for clause in _clauses(sentence):
            for at, word in enumerate(clause):
                if commands and word.start >= purpose:
                    return True
                is_free = commands or word.start >= purpose
                if _recounts(clause, at) or not (is_free or _fits_a_call(clause, at)):
                    return False
    return True


def _recounts(clause: Words, at: int) -> bool:
    """Find a verb in the past tense: "3-1 for Bardia failed", but not "for the encircled Guards"."""
    word, before = clause[at], clause[max(0, at - 1) : at]
    is_past = has([word], *_NOT_IN_A_CALL) or (word.word.endswith("ed") and not word.kinds)
    is_named = word.text.istitle() and bool(before)
    is_adjective = has(before, "ARTICLE", "PLACE", "BE", "CALL") and not has([word], "OTHER_TIME")
    return is_past and not (is_named or is_adjective or has([word], "UNIT", "GLUE") or " " in word.word)


def _fits_a_call(clause: Words, at: int) -> bool:
    word, before, after = clause[at], clause[:at], clause[at + 1 :]
    if word.word in ("attack", "assault", "combat", "battle", "roll") and not has(after[:1], "CALL"):
        return not _is_noun(before, after)
    if has([word], "BE"):
        return has(after[:1], "CALL") or any(map(_has_figure, after[:1]))  # "The odds are 3-1"
    if _is_name(word) or word.text[0].isupper():
        return True
    if has([word], "CALL", "LEAD", "GLUE", "MARK", "BYE", "PLACE", "ARTICLE", "UNIT", "GROUND"):
        return True
    if has([word], "MOVE") and (not has(before, "CALL") or word.word.endswith("ing")):
        return True  # "Ariete moves up to attack", but not "Attack at 3-1 takes Bardia".
    opens_a_phrase = has(before[-1:], "PLACE", "ARTICLE") or _is_verb_of_call(before[-1:], after)
    return opens_a_phrase or (not before and _is_verb_of_call(after[:1], after))


def _is_verb_of_call(words: Words, rest: Words) -> bool:
    """The figures follow in "attack kiev at 3-1", but not in "the 3-1 attack won"."""
    return has(words, "CALL") and any(map(_has_figure, rest))


def _is_noun(before: Words, after: Words) -> bool:
    """Tell "my attack at 3-1" and "Great attack at 3-1" from "my 7-7-10 and 2-2-4 attack at 3-1"."""
    if has(before[-1:], "UNIT") or not before:
        return False
    if has(before[-1:], "ARTICLE") or (has(before[-2:-1], "ARTICLE") and not has(after[:1], "ARTICLE")):
        return not before[-1].word.endswith("s") or has(before[-1:], "ARTICLE")
    is_singular = len(before) == 1 and talk.is_name(before[0]) and not before[0].word.endswith("s")
    has_target = bool(after) and not has(after[:1], "PLACE")
    return is_singular and before[0].word != "i" and not has_target
