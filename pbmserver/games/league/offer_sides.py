"""Works out from a trade's wording whose each player is said to be. offer-words.toml has the words."""

from collections.abc import Sequence
from enum import IntEnum

from pbmserver.reading import Token, has, talk

GIVES, GETS = ("GIVE", "GIVE_ED"), ("GET", "GET_ED")
PARTIES = ("SELF", "OTHER", "TEAM", "OWNER")
_PREPOSITIONS = ("to", "from", "with")
_NEARBY = 12
_HELPERS = talk.BEFORE_ORDER | {"TERMS", "ACCEPT", "ACCEPT_ED"}


class Side(IntEnum):
    """Whose a player is before the trade, or who a party to it is."""

    THEIRS = -1
    UNSAID = 0
    MINE = 1

    @property
    def opposite(self) -> "Side":
        return Side(-self)


def is_possessive(token: Token) -> bool:
    return token.text.lower().endswith(("'s", "’s"))


def is_owner(tokens: Sequence[Token], at: int) -> bool:
    """Say whether a name stands where an owner's would. The league does not know owners' names."""
    token, before, after = tokens[at], tokens[max(0, at - _NEARBY) : at], tokens[at + 1 : at + _NEARBY]
    if not (talk.is_name(token) or (token.names and " " not in token.text)) or has([token], "SELF"):
        return False
    last = before[-1].word if before else ""
    is_within_terms = has(before, "NAME", *GIVES, *GETS)
    is_joint = len(after) > 1 and after[0].word == "and" and after[1].word.split()[0] in ("i", "ive")
    if token.names:  # An owner may be called as a player is: "Send Burrow to Chase for Goff".
        return (
            (_is_subject(after) and not has(before[-1:], *GIVES, *GETS, "COLON", "MY", "HIS"))
            or (is_joint and not is_within_terms and not has(before, "DEAL", "HAND"))
            or (last in ("to", "from") and has(after[:1], "AGAINST"))
            or (last == "with" and has(before, "AGAINST"))
        )
    # In "Bob gets Monk and Zorn and I get Toon", Zorn is a player.
    is_listed = is_joint and is_within_terms and has(after[2:4], *GIVES, *GETS)
    is_receiver = has(before[-1:], "GIVE", "PROPOSE") and has(after[:1], "NAME", "MY")
    is_addressed = has(before[-1:], "HELLO") or last in _PREPOSITIONS
    return (
        is_addressed
        or is_receiver
        or is_possessive(token)
        or _is_subject(after)
        or (is_joint and not is_listed)
    )


def is_particle(tokens: Sequence[Token], at: int) -> bool:
    """Tell "I ship Allen off to Bob" from "The trade is off"."""
    if tokens[at].word != "off" or not has(tokens[max(0, at - _NEARBY) : at], *GIVES, *GETS):
        return False
    goes_on = any(not has([it], "MARK") for it in tokens[at + 1 : at + 2])
    return goes_on and has(tokens[at - 1 : at], "NAME", *GIVES)


def _is_subject(after: Sequence[Token]) -> bool:
    """Say whether these words go on as "gets Burrow" or "is sending me Goff" do."""
    verb = next((at for at, it in enumerate(after) if has([it], "MARK", *PARTIES) or not _helps(it)), None)
    if verb is None or not has([after[verb]], *GIVES, *GETS, "PROPOSE"):
        return False
    if verb == 0 and not after[0].word.endswith(("s", "ed")):
        return False  # The next clause has begun, with no mark: "Give Montana get Marino".
    rest = [it for it in after[verb + 1 :] if it.names or not has([it], "TERMS", "COLON", "MY", *PARTIES)]
    return bool(rest) and (bool(rest[0].names) or talk.is_name(rest[0]))


def _helps(token: Token) -> bool:
    return bool(token.kinds & _HELPERS) and not token.names


class Wording:
    def __init__(self, tokens: Sequence[Token], team: str) -> None:
        self._tokens, self._team = tokens, team
        # A name is the other owner's only if the writer is there too. Else it may be the writer's own.
        said = [it for it in tokens if not has([it], "MARK", "GLUE")]
        self._has_writer = (
            has(tokens, "SELF", "MY")
            or any(has([it], "TEAM") and it.value == team for it in tokens)
            or has(said[:1], "GIVE", "GET", "HAND", "DEAL")
        )

    def sides(self) -> list[Side]:
        """Return a side for each player, in the order written."""
        sides, subject, coming, last = [], Side.MINE, Side.UNSAID, Side.UNSAID
        for at, token in enumerate(self._tokens):
            if token.names:
                side = self._owned(at) or self._sent(at) or coming
                sides.append(side)
                coming, last = Side.UNSAID, side or last
            elif has([token], *GIVES, *GETS):
                subject = self._subject(at, subject)
                coming, last = subject if has([token], *GIVES) else subject.opposite, Side.UNSAID
            elif has([token], "AGAINST"):
                coming, last = last.opposite, Side.UNSAID
            elif has([token], "STOP") or not (_helps(token) or has([token], "POSITION", *PARTIES)):
                coming = last = Side.UNSAID
        return sides

    def is_only_proposed(self) -> bool:
        """Say whether the other owner offers the trade, and the writer does not accept it."""
        offers = (at for at, token in enumerate(self._tokens) if has([token], "PROPOSE") and at)
        return not has(self._tokens, "ACCEPT", "ACCEPT_ED") and any(
            self._subject(at, Side.MINE, named=Side.THEIRS) is Side.THEIRS for at in offers
        )

    def _party(self, token: Token, named: Side = Side.UNSAID) -> Side:
        if has([token], "TEAM"):
            return Side.MINE if token.value == self._team else Side.THEIRS
        if has([token], "OWNER"):
            return Side.THEIRS if self._has_writer else named
        return Side.MINE if has([token], "SELF") else Side.THEIRS if has([token], "OTHER") else Side.UNSAID

    def _subject(self, verb: int, earlier: Side, named: Side = Side.UNSAID) -> Side:
        """A verb with no subject of its own has that of the verb before it."""
        for at in reversed(range(verb)):
            token, before = self._tokens[at], self._tokens[max(0, at - 3) : at]
            if token.names or has([token], "MARK") or (before and before[-1].word in _PREPOSITIONS):
                break
            if has([token], *PARTIES):
                is_joint = len(before) > 1 and before[-1].word == "and" and has(before[-2:-1], *PARTIES)
                is_joint = is_joint and (len(before) < 3 or before[0].word not in _PREPOSITIONS)
                return Side.UNSAID if is_joint else self._party(token, named)
            if not _helps(token):
                return Side.UNSAID
        return earlier

    def _owned(self, at: int) -> Side:
        """Read "my Allen" and "Bob's Allen"."""
        before = [it for it in self._tokens[max(0, at - 3) : at] if it.names or not has([it], "POSITION")]
        if not before or (before[-1].word == "her" and has(before[-2:-1], "DEAL", "HAND")):
            return Side.UNSAID  # In "I send her Allen", he is not hers.
        if has(before[-1:], "MY", "HIS"):
            return Side.MINE if has(before[-1:], "MY") else Side.THEIRS
        return self._party(before[-1]) if is_possessive(before[-1]) else Side.UNSAID

    def _sent(self, at: int) -> Side:
        """Read "Allen goes to Bob" and "Allen from Bob", but not the heading "To Bob:" of the next player."""
        passed = ("goes", "comes", "over", "back", "the")
        after = [it for it in self._tokens[at + 1 : at + 7] if it.word not in passed]
        if len(after) < 2 or after[0].word not in ("to", "from") or has(after[2:3], "COLON", "DASH"):
            return Side.UNSAID
        party = self._party(after[1])
        return party if after[0].word == "from" else party.opposite
