"""Sorts a letter to the club into commands, with grammar/club.lark."""

import re
from dataclasses import dataclass, field, replace
from functools import cache

from lark import Lark, Token, UnexpectedInput

from pbmserver.resources import GRAMMAR

MAX_COMMANDS = 30
BLOCKS = ("ad", "article", "letter", "question", "reply", "answer")
DETAILS = ("games", "side", "level", "region", "opponents")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff"))
_NUMBER = re.compile(r"#?([0-9]{1,9})[,:.]?")
_COURTESY = re.compile(
    r"(?i)(?:(?:hi|hello|yes|ok|okay|please|kindly|(?:can|could|would) (?:you|i)"
    r"|i(?:['’]d like| would like| want| wish) to|i(?= confirm))[,.!]? ){0,5}"
    r"(?P<request>(?:(?:un)?subscribe|confirm(?:ed)?|enter|withdraw|approve|cancel|help)\b.*?)"
    r"(?:[,.!?]? (?:please|now))?(?:[,.!?]? (?:many )?thank(?:s| you)\b.{0,30})?[.!?]*"
)
_PADDING = re.compile(
    r"(?i)(?<=subscribe)(?: me)?(?: (?:to|from) (?:(?:the|this|your) (?!game).+|zine|club))?$"
    r"|(?<=^confirm) (?:it|this|that|(?:my|the) \w+)$"
)
_LONGEST_REQUEST = 200


@dataclass
class Command:
    name: str
    line: str
    numbers: list[int]
    words: str
    """Its WORD, TEXT or TITLE."""
    capitals: bool
    plain: bool
    """It has no free text, or a colon before that, so it is hardly the start of a sentence."""
    body: list[str] = field(default_factory=list)
    details: dict[str, str] = field(default_factory=dict)

    @property
    def text(self) -> str:
        lines = self.body if self.name == "article" else [self.words, *self.body]
        return "\n".join(line.rstrip() for line in lines).strip("\n")


@dataclass
class Script:
    commands: list[Command] = field(default_factory=list)
    chat: list[str] = field(default_factory=list)
    """The lines that are no command and belong to none."""
    doubtful: list[str] = field(default_factory=list)
    """Those of them that may have been meant as a command."""
    enclosed: list[str] = field(default_factory=list)
    """The lines that look like commands, and were kept as part of a text."""
    left_over: list[str] = field(default_factory=list)
    """The chat below a text, which its writer may have meant as more of it."""

    def first(self, *names: str) -> Command | None:
        return next((command for command in self.commands if command.name in names), None)


@cache
def _grammar() -> tuple[Lark, dict[str, str], frozenset[str]]:
    parser = Lark((GRAMMAR / "club.lark").read_text("utf-8"), parser="lalr", start="line")
    keywords = {terminal.pattern.value: terminal.name for terminal in parser.terminals}
    opening = parser.parse_interactive("").choices()
    return parser, keywords, frozenset(word for word, name in keywords.items() if name in opening)


def _keyword(word: str) -> str:
    return word.strip('*"“”').rstrip(":.!,").lower()


def _opens_command(line: str) -> bool:
    return bool(line.strip()) and _keyword(line.split(maxsplit=1)[0]) in _grammar()[2]


def command(line: str) -> Command | None:
    line = line.translate(_INVISIBLE).strip()
    polite = _COURTESY.fullmatch(" ".join(line.split())) if len(line) < _LONGEST_REQUEST else None
    if polite and (found := _parse(_PADDING.sub("", polite["request"]))):
        return replace(found, line=line, capitals=found.capitals and not polite.start("request"))
    return _parse(line)


def _parse(line: str) -> Command | None:
    if not _opens_command(line):
        return None
    parser, keywords, _ = _grammar()
    reader, numbers, words, plain = parser.parse_interactive(""), [], "", True
    try:
        for found in re.finditer(r"\S+", line):
            expected, number = reader.choices(), _NUMBER.fullmatch(found[0])
            if (keyword := keywords.get(_keyword(found[0]), "")) in expected:
                reader.feed_token(Token(keyword, found[0]))
            elif number and "NUMBER" in expected:
                reader.feed_token(Token("NUMBER", number[1]))
                numbers.append(int(number[1]))
            elif "TITLE" in expected:
                words = line[found.start() :]
                reader.feed_token(Token("TITLE", words))
                break
            elif "TEXT" in expected:
                words, plain = line[found.start() :], line[: found.start()].rstrip().endswith(":")
                reader.feed_token(Token("TEXT", words))
                break
            else:
                words = _keyword(found[0])
                reader.feed_token(Token("WORD", words))
        name = str(reader.feed_eof().data)
    except UnexpectedInput:
        return None
    return Command(name, line, numbers, words, line.split()[0].isupper(), plain)


def read(text: str, *, chatting: bool = False) -> Script:
    """With `chatting`, the letter is mostly for another reader, and only a word in capitals commands."""
    script = Script()
    block: Command | None = None
    lines = [(line, command(line)) for line in text.splitlines()]
    last_end = max((at for at, (_, found) in enumerate(lines) if found and _is_end(found)), default=-1)
    below_text = False
    for at, (line, found) in enumerate(lines):
        if block and found and block.name == "ad" and found.name in DETAILS and _is_label(found):
            block.details[found.name] = found.words
        elif block and not (found and (_is_end(found) or (at > last_end and _ends_block(found)))):
            block.body.append(line)
            script.enclosed += [found.line] if found and _looks_meant(found) else []
        elif found and len(script.commands) < MAX_COMMANDS and _is_meant(found, script, chatting):
            block = found if found.name in BLOCKS else None
            below_text |= block is not None
            script.commands += [found] * (found.name != "end")
        else:
            block = None
            script.chat.append(line)
            if _opens_command(line) and not chatting:
                script.doubtful.append(line.strip())
            elif below_text and line.strip():
                script.left_over.append(line.strip())
    _attach_details(script)
    return script


def _is_label(found: Command) -> bool:
    return found.plain or (found.capitals and not _is_heading(found))


def _is_heading(found: Command) -> bool:
    return found.line.isupper() and len(found.words.split()) > 1


def _is_end(found: Command) -> bool:
    return found.name == "end" and found.capitals


def _looks_meant(found: Command) -> bool:
    return found.capitals and not _is_heading(found) and found.name not in DETAILS


def _ends_block(found: Command) -> bool:
    """A forgotten END must not print the commands below it, nor must "NAME calling is rude" end a text."""
    prose = found.words[:1].islower() and " " in found.words and not found.numbers
    return _looks_meant(found) and not prose


def _is_meant(found: Command, script: Script, chatting: bool) -> bool:
    if found.capitals or chatting:
        return found.capitals
    return found.plain or (found.name in (*DETAILS, "name") and script.first("enter") is not None)


def _attach_details(script: Script) -> None:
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
