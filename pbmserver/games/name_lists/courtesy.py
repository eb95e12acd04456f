"""The greeting and the sign-off around what a letter has to say."""

import re

_NAME = r"[^\W\d][\w.'’-]*(?: [^\W\d][\w.'’-]*){0,2}"
_GREETING = re.compile(
    r"(?i)(?:hi|hello|hey|dear|howdy|greetings|good (?:morning|afternoon|evening))"
    r"(?:,? [\w.'’-]+){0,2} ?[,!.:]*"
)
_CLOSING = (
    r"(?i:(?:many |ok,? |great,? )?thanks?(?: you)?(?: again| a lot| very much)?|thx|cheers"
    r"|(?:(?:best|kind|warm) )?regards|best(?: wishes)?|all the best|yours(?: \w+ly)?|sincerely"
    r"|good luck(?: all| everyone)?|ok(?:ay)?|got it|looks good)"
)
_SIGN_OFF = re.compile(rf"{_CLOSING}(?:[,!.]* *|[,!.]+ +(?:[-–—] ?)?(?P<name>{_NAME})[.!]?)")
_SIGNED = re.compile(rf"(?:--?|[–—~]) ?{_NAME}")


def is_courtesy(line: str) -> bool:
    line = line.strip()
    return len(line) < 80 and bool(_GREETING.fullmatch(line) or _SIGN_OFF.fullmatch(line))


def is_name(line: str) -> bool:
    """Say whether a line could be nothing but its writer's name."""
    line = line.strip()
    bare = re.fullmatch(_NAME, line) and line.istitle() and not re.search(r"\w\w\.$", line)
    return len(line) < 40 and bool(bare or _SIGNED.fullmatch(line))


def without_courtesies(text: str) -> list[str]:
    """Return the lines, with a blank for each greeting, each sign-off and the name under it."""
    lines: list[str] = []
    signing = False
    for line in map(str.strip, text.splitlines()):
        if is_courtesy(line):
            closing = _SIGN_OFF.fullmatch(line)
            signing = closing is not None and not closing["name"] and any(lines)
            line = ""
        elif line and signing:
            signing, line = False, "" if re.fullmatch(_NAME, line) or is_name(line) else line
        lines.append(line)
    return lines
