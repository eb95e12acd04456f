"""Sorts a letter to the club into commands, with grammar/club.lark."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from lark import Token

from pbmserver.core.parsing.grammar import CommandGrammar
from pbmserver.core.parsing.script import Command, Script, ScriptReader, visible

BLOCKS = ("ad", "article", "letter", "question", "reply", "answer", "edit")
DETAILS = ("games", "side", "level", "region", "opponents")
_REQUEST = re.compile(r"(?:un)?subscribe|confirm(?:ed)?|enter|withdraw|approve|cancel|help", re.IGNORECASE)
_COURTESY = re.compile(
    r"(?i)(?:(?:hi|hello|yes|ok|okay|please|kindly|(?:can|could|would) (?:you|i)"
    r"|i(?:['’]d like| would like| want| wish) to|i(?= confirm))[,.!]? ){0,5}"
    rf"(?P<request>(?:{_REQUEST.pattern})\b.*?)"
    r"(?:[,.!?]? (?:please|now))?(?:[,.!?]? (?:many )?thank(?:s| you)\b.{0,30})?[.!?]*"
)
_PADDING = re.compile(
    r"(?i)(?<=subscribe)(?: me)?(?: (?:to|from) (?:(?:the|this|your) (?!game).+|zine|club))?$"
    r"|(?<=^confirm) (?:it|this|that|(?:my|the) \w+)$"
)
_REPLACEMENT = re.compile(r'(?i)["“](.+?)["”] ?(?:to|->|=>) ?["“](.*)["”]\.?')
_LONGEST_REQUEST = 200


def _bare(word: str) -> str:
    return word.strip('*"“”').rstrip(":.!,").lower()


_GRAMMAR = CommandGrammar("club.lark", ["line"], _bare, 1000)


@dataclass
class ClubCommand(Command):
    numbers: list[int] = field(default_factory=list)
    words: str = ""
    """Its WORD, REST or TITLE."""
    capitals: bool = False
    plain: bool = True
    """It has no free text, or a colon before that, so it is unlikely to be the start of a sentence."""
    details: dict[str, str] = field(default_factory=dict)

    @property
    def args(self) -> list[str]:
        return [self.words]

    @property
    def text(self) -> str:
        lines = self.body if self.name == "article" else [self.words, *self.body]
        return "\n".join(line.rstrip() for line in lines).strip("\n")

    @property
    def undoes(self) -> bool:
        return self.name == "edit" and _bare(self.words.strip()) == "undo"

    @property
    def replacement(self) -> tuple[str, str] | None:
        """The old words and the new, for an EDIT that gives them in quotes."""
        found = _REPLACEMENT.fullmatch(" ".join(self.words.split())) if self.name == "edit" else None
        return (found[1], found[2]) if found else None


@dataclass
class ClubScript(Script[ClubCommand]):
    chat: list[str] = field(default_factory=list)
    """The lines that are no command and belong to none."""
    doubtful: list[str] = field(default_factory=list)
    """Those of them that may have been meant as a command."""
    enclosed: list[str] = field(default_factory=list)
    """The lines that look like commands, and were kept as part of a text."""
    left_over: list[str] = field(default_factory=list)
    """The chat below a text, which its writer may have meant as more of it."""

    def mask(self, blank: Callable[[str], str]) -> None:
        """Blank the secrets in every part that may be printed, relayed or quoted."""
        for found in self.commands:
            found.line, found.words = blank(found.line), blank(found.words)
            found.details = {name: blank(value) for name, value in found.details.items()}
        bodies = [found.body for found in self.commands]
        for lines in (*bodies, self.chat, self.doubtful, self.enclosed, self.left_over):
            lines[:] = map(blank, lines)


def _opens_command(line: str) -> bool:
    return bool(line.strip()) and _bare(line.split(maxsplit=1)[0]) in _GRAMMAR.openers


def command(line: str) -> ClubCommand | None:
    line = visible(line).strip()
    polite = _COURTESY.fullmatch(" ".join(line.split())) if len(line) < _LONGEST_REQUEST else None
    if polite and (found := _parse(_PADDING.sub("", polite["request"]))):
        return replace(found, line=line, capitals=found.capitals and not polite.start("request"))
    return _parse(line)


def _parse(line: str) -> ClubCommand | None:
    node = _GRAMMAR.parse(line) if _opens_command(line) else None
    if node is None:
        return None
    found = ClubCommand(str(node.data), line, node.children, capitals=line.split()[0].isupper())
    for token in (child for child in node.children if isinstance(child, Token)):
        if token.type == "NUMBER":
            found.numbers.append(int(token))
        else:
            found.words = _bare(token) if token.type == "WORD" else str(token)
            found.plain = token.type != "REST" or line[: token.start_pos].rstrip().endswith(":")
    return found


def read(text: str, *, chatting: bool = False) -> ClubScript:
    """With `chatting`, the letter is mostly for another reader, and a command must begin in capitals."""
    return _ClubReader(text, chatting).script()


class _ClubReader(ScriptReader[ClubCommand]):
    MAX_COMMANDS = 30

    def __init__(self, text: str, chatting: bool) -> None:
        super().__init__(text)
        self._chatting = chatting
        self._script = ClubScript()
        self._below_text = False
        # These are looked up from the end, by the number of lines that are left.
        self._found = [self._command_if_in_limit(line) for line in self._lines][::-1]
        self._last_end = next((left for left, found in enumerate(self._found) if _is_end(found)), None)

    def script(self) -> ClubScript:
        self._read_all()
        _attach_details(self._script)
        return self._script

    def _command_if_in_limit(self, line: str) -> ClubCommand | None:
        costly = _opens_command(visible(line)) or _REQUEST.search(line)
        if line.strip() == "END":
            return ClubCommand("end", "END", capitals=True)
        return command(line) if costly and self._may_parse(line) else None

    def _command_in(self, line: str) -> ClubCommand | None:
        found = self._found[len(self._lines)]
        return found if found and self._is_meant(found) else None

    def _is_meant(self, found: ClubCommand) -> bool:
        if found.capitals or self._chatting:
            return found.capitals
        return found.plain or (found.name in (*DETAILS, "name") and self._script.first("enter") is not None)

    def _add(self, command: ClubCommand) -> None:
        if command.name == "end":
            self._count -= 1
            return
        self._script.commands.append(command)
        if command.name in BLOCKS and not (command.replacement or command.undoes):
            self._below_text = True
            self._take_body(command)

    def _take_body(self, block: ClubCommand) -> None:
        """A text runs to its END. If no END is left in the letter, it runs to the next command."""
        block.closed = self._last_end is not None and self._last_end < len(self._lines)
        while self._lines:
            below = len(self._lines) - 1
            found, end_follows = self._found[below], self._last_end is not None and self._last_end <= below
            if found and block.name == "ad" and found.name in DETAILS and _is_label(found):
                block.details[found.name] = found.words
                self._lines.popleft()
            elif found and (_is_end(found) or (not end_follows and _ends_block(found))):
                return
            else:
                block.body.append(self._lines.popleft())
                if found and _looks_meant(found):
                    self._script.enclosed.append(found.line)

    def _add_text(self, line: str) -> None:
        self._script.chat.append(line)
        ends_in_request = _REQUEST.fullmatch(_bare(line.strip().rpartition(" ")[2]))
        if (_opens_command(line) or ends_in_request) and not self._chatting:
            self._script.doubtful.append(line.strip())
        elif self._below_text and line.strip():
            self._script.left_over.append(line.strip())

    def _goes_on_past_limit(self, command: ClubCommand, line: str) -> bool:
        self._add_text(line)
        return True


def _is_label(found: ClubCommand) -> bool:
    return found.plain or (found.capitals and not _is_heading(found))


def _is_heading(found: ClubCommand) -> bool:
    return found.line.isupper() and len(found.words.split()) > 1


def _is_end(found: ClubCommand | None) -> bool:
    return found is not None and found.name == "end" and found.capitals


def _looks_meant(found: ClubCommand) -> bool:
    return found.capitals and not _is_heading(found) and found.name not in DETAILS


def _ends_block(found: ClubCommand) -> bool:
    """A command ends a text that lacks its END, but a sentence such as "NAME calling is rude" does not."""
    prose = found.words[:1].islower() and " " in found.words and not found.numbers
    return _looks_meant(found) and not prose


def _attach_details(script: ClubScript) -> None:
    owner = script.first("ad", "enter")
    for found in script.commands:
        if found.name in ("ad", "enter"):
            owner = found
        elif found.name in DETAILS and owner:
            owner.details[found.name] = found.words
    script.commands = [found for found in script.commands if found.name not in DETAILS or not owner]


def listed(text: str) -> list[str]:
    """Return the items of a list as people write one."""
    items = (" ".join(item.split()).strip(".") for item in re.split(r"[,;]| and | or ", text))
    return list(dict.fromkeys(filter(None, items)))
