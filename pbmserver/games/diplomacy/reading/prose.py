"""Free prose that stands apart from an order, and says nothing against it."""

from itertools import pairwise

from pbmserver.games.diplomacy.reading.lexer import Token
from pbmserver.games.diplomacy.reading.talk import Words, content, doubt_in, has, is_harmless, speaks

_BEFORE_RIVAL = frozenset({"to", "with", "against", "about", "despite", "on"})
_LONGEST = 60


def is_hearsay(words: Words) -> bool:
    """Say whether words bring in somebody else, whose orders or opinion may follow."""
    owners = [word for word in words if not word.kinds and word.text[0].isupper() and "'" in word.text]
    titled = any(the.word == "the" and word in owners for the, word in pairwise(words))  # "The Sultan's"
    owned = any(word.text.endswith("'s") for word in owners) and not titled
    return owned or has(words, "OTHERS")


def _unexcused(words: Words) -> list[Token]:
    """Leave out the doubting words that are about something else: "no time", "after talking to England"."""
    said = content(words)
    excused = {
        word.start
        for before, rival in pairwise(said)
        if "RIVAL" in rival.kinds and before.word in _BEFORE_RIVAL and "'" not in rival.text
        for word in (before, rival)
    }
    if has(said, "LIFE") and not has(said, "PLAY", "PLACE", "FORWARD", "BACKWARD"):
        excused.update(word.start for word in said if "AUXILIARY" in word.kinds)
        excused.update(word.start for word in said if "RIVAL" in word.kinds and "'" not in word.text)
    if said and said[0].word.split()[0] in ("after", "having", "upon"):
        excused.update(word.start for word in said if "PONDERING" in word.kinds)
    return [word for word in said if word.start not in excused]


def is_innocent(words: Words) -> bool:
    return len(words) <= _LONGEST and not doubt_in(_unexcused(words)) and not is_hearsay(words)


def leads_in(words: Words, mark: str, opens: bool) -> bool:
    """Say whether words and the mark after them only introduce the writer's orders.

    Unknown words could make the orders hypothetical ("With more nerve,", "The usual trick:"). So they must
    be about the writer's daily life or, before a colon, be in the first person. A line that `opens` the
    letter's orders is refused only if it is one word or all names, which may label another speaker.
    """
    said = content(words)
    if mark == ":" and is_precaution(said):
        return True
    if not said or not is_innocent(words):
        return False
    if has(said, "LIFE", "PONDERING") or is_harmless(_unexcused(words)):
        return True
    own = has(said, "REPLACE", "COMMIT") or any(map(speaks, said))
    named = all(not word.kinds and word.text[0].isupper() for word in said)
    return mark == ":" and (own or (opens and len(said) > 1 and not named))


def is_precaution(said: Words) -> bool:
    """Say whether a heading only says that the orders are sent again, or early, or may yet be changed."""
    if is_hearsay(said) or has(said, "RIVAL", "PLACE", "CONDITION", "REPORT", "CANCEL"):
        return False
    if case := [at for at, word in enumerate(said) if word.word.endswith("in case")]:
        return is_harmless(said[: case[0]]) and has(said[case[0] :], "LIFE", "POST")
    changed = next((at for at, word in enumerate(said) if "REPLACE" in word.kinds), 0)
    modal = changed > 1 and speaks(said[0]) and said[1].word in ("may", "might")
    return modal and has(said[changed + 1 : changed + 2], "PLURAL") and not has(said, "NEGATION", "PAST")


def commits(words: Words) -> bool:
    """Say whether words right before an order give a circumstance, and then "I have decided on"."""
    if not has(words[:1], "CIRCUMSTANCE"):
        return False
    subjects = [at for at, word in enumerate(words) if speaks(word)]
    if not subjects or not subjects[-1]:
        return False
    return is_harmless(words[subjects[-1] :]) and is_innocent(words[: subjects[-1]])


def sets_scene(words: Words) -> bool:
    return has(words[:2], "SCENE") and not speaks(words[0])


def addresses_rival(words: Words) -> bool:
    return len(words) == 2 and words[0].word in ("to", "dear") and "RIVAL" in words[1].kinds


def decides(words: Words) -> bool:
    return bool(words) and speaks(words[0]) and has(words, "DECISION") and is_harmless(words)


def is_journey(order: Words, around: Words) -> bool:
    """Say whether a move between places named in full, with no unit, stands among words of travel."""
    spelt = all(len(word.text) > 3 for word in order if word.provinces)
    return spelt and has(order, "TO") and not has(order, "UNIT") and has(around, "TRAVEL")


def trails_off(words: Words) -> bool:
    """Say whether a clause after an order and a comma is a remark that leaves it alone."""
    said = content(words)
    qualifies = has(said[:1], "IN", "WITH", "OF", "BY")  # "in my next life"
    return (has(said, "LIFE") or (len(said) > 1 and not qualifies)) and is_innocent(words)
