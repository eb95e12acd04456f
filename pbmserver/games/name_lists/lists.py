"""Lists as people type them: numbered or not, on lines or between commas, with talk around them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise

from pbmserver.games.name_lists.courtesy import without_courtesies
from pbmserver.games.name_lists.pieces import ListPiece, cut
from pbmserver.games.name_lists.sheet import series, shortened
from pbmserver.reading.names import NameIndex, key, name_index, words
from pbmserver.ruleset import Problem

_BULLET = re.compile(r"^(?:[-*•·–—+#]+\s*)+(?=\S)")
_BACKWARDS = re.compile(
    r"(?i)\b(?:(?:worst|last|bottom|lowest) (?:to (?:best|first|top|highest)|first|up)|reverse|backwards)\b"
)
_NOTHING = frozenset({"skip", "skipped", "none", "nobody", "pass", "abstain", "novote", "na"})
_WRAPPED = 50


@dataclass(frozen=True)
class Mention:
    said: str
    names: tuple[str, ...]
    """What it may mean: one name, several, or none."""
    line: int
    heading: str = ""
    place: Fraction | None = None
    trailing: bool = False
    """Whether its place is written after it."""
    record: tuple[Fraction, ...] = ()
    """Won and lost, in standings."""
    link: str = ""
    """What joins it to the name before it on its line: ",", "=", "/" or "and"."""
    tie: bool = False
    loose: bool = False
    """Whether it may be no part of the list at all, but a signature or a cheer."""

    @property
    def name(self) -> str:
        return self.names[0] if len(self.names) == 1 else ""


@dataclass
class Listing:
    mentions: list[Mention] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """The headings with a word such as "skip" under them."""
    talk: list[str] = field(default_factory=list)
    """Sentences that hold a name, but are no list."""
    chat: bool = False
    backwards: str = ""
    """A line that says that a list runs from last to first."""

    def unmatched(self) -> list[Mention]:
        """Return the items of the list that match no name, or more than one."""
        lines = {mention.line for mention in self.mentions if mention.names}
        return [
            mention
            for mention in self.mentions
            if not mention.name
            and (mention.names or not mention.loose or lines & {mention.line - 1, mention.line + 1})
        ]

    def unread(self) -> list[str]:
        return [f'"{shortened(line)}" was not read as part of a list.' for line in self.talk[:3]]


def read_list(
    text: str,
    index: NameIndex,
    groups: Mapping[str, Collection[str]],
    nicknames: Mapping[str, Sequence[str]] | None = None,
) -> Listing:
    """`groups` are the headings, with the names under each. A heading settles which name a word means."""
    listing, heading, headings = Listing(), "", name_index(groups, nicknames)
    for number, line in enumerate(unwrapped(without_courtesies(text), index)):
        pieces = _as_list(cut(_BULLET.sub("", line), index, headings))
        if _BACKWARDS.search(line) and not any(_BACKWARDS.search(p.said) for p in pieces if p.kind != "word"):
            listing.backwards = line
        if _is_talk(line, pieces):
            listing.chat = True
            if any(piece.names for piece in pieces if piece.kind != "heading"):
                listing.talk.append(line)
            pieces = [piece for piece in pieces if piece.kind == "heading"]
        alone = not _BULLET.match(line) and sum(piece.kind != "mark" for piece in pieces) == 1
        comments, headed = _comments(pieces), False
        for at, piece in enumerate(pieces):
            if piece.kind == "heading":
                heading, headed = piece.names[0], True
            elif piece.kind == "word" and key(piece.said) in _NOTHING:
                listing.skipped.append(heading)
            elif piece.kind == "word" and _is_label(pieces, at):
                heading = heading if headed else ""
            elif piece.kind == "name" or (piece.kind == "word" and at not in comments):
                names = piece.names if piece.kind == "name" else ()
                names = tuple(name for name in names if name in groups.get(heading, ())) or names
                mention = Mention(piece.said, names, number, heading, loose=alone and not piece.sure)
                listing.mentions.append(
                    _placed(mention if names else replace(mention, loose=alone), pieces, at)
                )
    return listing


def name_problem(mention: Mention, index: NameIndex, what: str) -> Problem:
    """Return the problem with an unknown or ambiguous name. `what` is like "a team in this pool"."""
    if mention.names:
        return Problem(mention.said, "That fits more than one name. Write it in full.", mention.names[:6])
    return Problem(shortened(mention.said), f"That is not {what}.", index.nearest(mention.said))


def in_order(mentions: Sequence[Mention], backwards: str = "") -> list[Mention] | str:
    """Sort by the writer's numbers, if there are any. Or say why the order is in doubt."""
    bare = [mention.said for mention in mentions if mention.place is None]
    if any(mention.tie or mention.link == "=" for mention in mentions):
        return "It has a tie. Give each name a place of its own."
    if len(bare) == len(mentions):
        if backwards and len(mentions) > 1:
            return f'"{shortened(backwards)}" leaves its order in doubt. Number the places, with 1 for first.'
        return list(mentions)
    if bare:
        return f"There is no number for {series(bare)}. Number every place, or none."
    if counts_down(mentions):
        return "Its numbers look like points. Put each place before its name, with 1 for first."
    ordered = sorted(mentions, key=lambda mention: mention.place or 0)
    for one, other in pairwise(ordered):
        if one.place == other.place:
            return f"{one.said} and {other.said} have the same number. Give each a place of its own."
    return ordered


def counts_down(mentions: Sequence[Mention]) -> bool:
    """Say whether a list runs like "Cubs 3, Mets 2, Reds 1", which may as well be wins as places."""
    numbers = [mention.place or 0 for mention in mentions if mention.trailing]
    return len(numbers) == len(mentions) > 2 and numbers == sorted(numbers, reverse=True)


def unwrapped(lines: list[str], index: NameIndex) -> Iterator[str]:
    """Join the lines that a mail program broke inside a name, or between a number and its name."""
    held, last = "", ""
    for line in lines:
        before, after = words(re.split(r"[,;]", last)[-1]), words(line)
        in_a_name = len(last) >= _WRAPPED and any(
            index.exactly("".join(before[-back:] + after[:on]))
            for back in range(1, min(index.longest, len(before) + 1))
            for on in range(1, min(index.longest, len(after) + 1))
        )
        numbered = re.search(r"(?:^|[,; ] ?)(?:\d{1,3}[.)]|#\d{1,3})$", last) and not re.match(
            r"\d+[.)]", line
        )
        if line and (in_a_name or (numbered and (len(last) >= _WRAPPED or len(last) < 5))):
            held = f"{held} {line}"
        else:
            yield held
            held = line
        last = line
    yield held


def _as_list(pieces: list[ListPiece]) -> list[ListPiece]:
    """Take the last words of "My picks are the Mets" as a name, if more names follow it."""
    content = [at for at, piece in enumerate(pieces) if piece.kind == "name" or piece.names]
    content = [at for at in content if pieces[at].kind != "heading"]
    if len(content) < 3 or pieces[content[0]].kind != "word":
        return pieces
    first = pieces[content[0]]
    name = first.names[-1]
    if not key(first.said).endswith(key(name)) or pieces[content[0] + 1].said not in (",", ";", "then"):
        return pieces
    return [replace(p, kind="name", said=name, names=(name,)) if p is first else p for p in pieces]


def _is_talk(line: str, pieces: list[ListPiece]) -> bool:
    content = [at for at, piece in enumerate(pieces) if piece.kind != "mark"]
    names = [at for at in content if pieces[at].kind == "name"]
    comments = _comments(pieces)
    others = [
        pieces[at]
        for at in content
        if pieces[at].kind == "word" and not _is_label(pieces, at) and at not in comments
    ]
    led = bool(content) and pieces[content[0]].kind in ("number", "heading")
    short = all(len(piece.said.split()) <= 4 for piece in others)
    if line.endswith(("?", "!")) and len(names) < 3 and not led:
        # "Go Mets!" is a cheer, but "Ambush!" is a title.
        return len(content) != 1 or not names or not pieces[names[0]].sure
    if not names:
        return not short or any(piece.names for piece in others) or (not led and len(others) > 1)
    return bool(others) and len(names) < 3 and not short


def _is_label(pieces: list[ListPiece], at: int) -> bool:
    return at + 1 < len(pieces) and pieces[at + 1].said == ":"


def _comments(pieces: list[ListPiece]) -> set[int]:
    """Find the words that follow a dash after the line's one name, or stand in a sentence of their own."""
    names = [at for at, piece in enumerate(pieces) if piece.kind == "name"]
    if not names:
        return set()
    stops = (".", "!", ":", "-", "–", "—")
    start = max((at for at in range(names[0]) if pieces[at].said in stops), default=0)
    ends = (
        at
        for at in range(names[-1] + 1, len(pieces))
        if pieces[at].kind == "number" or pieces[at].said in (stops if len(names) == 1 else stops[:2])
    )
    outside = (*range(start), *range(next(ends, len(pieces)) + 1, len(pieces)))
    return {at for at in outside if not pieces[at].names}


def _placed(mention: Mention, pieces: list[ListPiece], at: int) -> Mention:
    """Add the figures and the signs of a tie that stand around a name."""
    before, after = _beside(pieces, at, -1), _beside(pieces, at, 1)
    first = next(n for n, piece in enumerate(pieces) if piece.kind in ("name", "number") or n == at)
    leading = pieces[first].kind == "number"
    numbers = [n for n in before if pieces[n].kind == "number" and (leading or _counts_on(pieces, n))]
    figures = [n for n in after if pieces[n].kind == "number" and not _counts_on(pieces, n)]
    if leading and after and after[-1] + 1 < len(pieces):
        figures = [n for n in after if pieces[n].kind == "number"][:-1]
    place = numbers[0] if numbers else figures[0] if len(figures) == 1 and not leading else None
    follows = bool(before) and before[-1] > 0 and pieces[before[-1] - 1].kind == "name"
    marks = [pieces[n].said for n in before if follows and not numbers]
    ties = [*after, *(n for n in before if not follows)]
    return replace(
        mention,
        place=None if place is None else pieces[place].value,
        trailing=place is not None and not numbers,
        record=tuple(pieces[n].value for n in figures[:2]) if len(figures) > 1 else (),
        link=next((mark for mark in ("=", "/", "and") if mark in marks), "," if follows else ""),
        tie=any(pieces[n].kind == "tie" for n in ties),
    )


def _beside(pieces: list[ListPiece], at: int, step: int) -> list[int]:
    """Return where the marks and figures on one side of a name stand, nearest first."""
    found = []
    while 0 <= (at := at + step) < len(pieces) and pieces[at].kind in ("mark", "number", "tie"):
        found.append(at)
    return found


def _counts_on(pieces: list[ListPiece], at: int) -> bool:
    """Say whether a number is written like the "3." before a name."""
    following = pieces[at + 1 : at + 3]
    return len(following) == 2 and following[0].said in (".", ")") and following[1].kind in ("name", "word")
