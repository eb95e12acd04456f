"""The GM's prose. On file, each line of it says who may read it: "TO Axis: You sight two carriers."."""

import re
from collections.abc import Sequence

from pbmserver.games.referee import calls
from pbmserver.games.referee.state import RefereeView
from pbmserver.ruleset import GM, Problem

_ALL = "ALL"
_BREAK = "¶"
_HEADING = re.compile(r"(?i) *(?:to|for) +([^:]{1,300}?)(?: only| alone)? *(?::(?: |$)(.*)|$)")
_LONGEST_HEADING = 6
_OPENS_A_CALL = re.compile(
    r"(?i)(\S+ ){0,2}?(roll|draw|deal|(re)?shuffle|winners?|outs?)\b|attack (at )?\(?[0-9]|(?-i:ATTACK)\b"
)


def is_addressed(view: RefereeView, line: str) -> bool:
    return view["seat"] == GM and line.startswith("TO ") and ": " in line


def is_heading(view: RefereeView, line: str) -> bool:
    return view["seat"] == GM and bool(_HEADING.match(line)) and ":" in line


def parts(view: RefereeView, line: str) -> tuple[tuple[str, ...] | None, str]:
    """Return the readers of a line on file, or None for everybody, and its text."""
    readers, _, text = line.removeprefix("TO ").partition(": ")
    return None if readers == _ALL else calls.seats_in(view, readers), "" if text == _BREAK else text


def addressed(view: RefereeView, lines: Sequence[str]) -> tuple[list[str], list[Problem]]:
    """Put its readers before each line of prose. Return the lines, and the problems."""
    # In a double-blind game, or a letter about something else, unheaded text is not for publication.
    readers = _ALL if view["writing"] and not view["double_blind"] else None
    kept: list[str] = []
    problems, stray, gap = [], [], False
    for line in lines:
        if (heading := _HEADING.fullmatch(line)) and _is_heading(view, heading):
            readers, fault = _readers(view, heading[1])
            if fault:
                problems.append(Problem(line[:200], f"{fault} Nothing under it was taken."))
            line, gap = heading[2] or "", False
        elif _may_be_heading(view, line, readers):
            reason = 'It may be a heading, so nothing from here to the next was taken. Begin one with "TO".'
            problems.append(Problem(line[:200], reason))
            readers = ""
        elif not line:
            gap = bool(kept) and kept[-1].startswith(f"TO {readers}: ")
        elif is_call(view, line):
            kept.append(line)
            continue
        if line and readers:
            kept += [f"TO {readers}: {text}" for text in ((_BREAK, line) if gap else (line,))]
            gap = False
        elif line and readers is None:
            stray.append(line)
    if stray:
        reason = 'It does not say who may read it. To have it mailed with the results, put it under "TO ALL:"'
        ending = ', or "TO" and a seat.' if view["secrets"] else "."
        problems.append(Problem(stray[0][:200], reason + ending))
    return kept, problems


def _is_heading(view: RefereeView, found: re.Match[str]) -> bool:
    # A misspelt seat must end the section above it, or one side would read what was meant for another.
    addresses = found[0].lstrip().lower().startswith("to") and ":" in found[0] and len(found[1].split()) <= 4
    return addresses or bool(calls.seats_in(view, found[1]))


def _may_be_heading(view: RefereeView, line: str, readers: str | None) -> bool:
    """Say whether a line looks like a heading for a seat that is not among the present readers."""
    if not readers or (readers == _ALL and not view["double_blind"]):
        return False
    label, colon, _ = line.strip(" *_-=#").partition(":")
    others = [seat for seat in view["seats"] if readers == _ALL or seat not in calls.seats_in(view, readers)]
    named = any(re.search(rf"(?i)(?<!\w){re.escape(seat)}(?!\w)", label) for seat in others)
    is_short = len(label.split()) <= (_LONGEST_HEADING if colon else 3) and not label.endswith((".", "!"))
    return named and is_short and not is_call(view, line)


def _readers(view: RefereeView, names: str) -> tuple[str, str]:
    if names.lower() in calls.EVERYBODY:
        return _ALL, ""
    if not (seats := calls.seats_in(view, names)):
        return "", f"Write TO ALL, or TO and any of {', '.join(view['seats'])}."
    if not view["secrets"]:
        return "", "All of this game's results are public. For a word in private, use PRESS TO."
    return ", ".join(seats), ""


def is_call(view: RefereeView, line: str) -> bool:
    tree = calls.parsed(line) if len(line) < 100 else None
    if tree is not None and tree.data == "cancel":
        return True
    # A write-up tells of attacks and their odds, and may be private. So a call must open its line.
    found = calls.call(view, line[:500])
    return found is not None and any(_OPENS_A_CALL.match(text) for text in calls.bare(line))
