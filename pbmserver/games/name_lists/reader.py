"""What the items and changes in a letter do to the ranked lists on file."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from pbmserver import reading
from pbmserver.games.name_lists import sources
from pbmserver.games.name_lists.changes import SEND_ALL, changed, moved, swapped
from pbmserver.games.name_lists.language import ListLanguage, is_bare
from pbmserver.games.name_lists.narration import plain_lists
from pbmserver.games.name_lists.places import Item, in_order, item_of
from pbmserver.games.name_lists.sheet import EntrySheet, listed, numbered, series, shortened
from pbmserver.reading import Doubt, Meaning, OrderPhrase, ParsedText, Statement, Token, has
from pbmserver.reading.statements import Line
from pbmserver.reading.text import clean
from pbmserver.ruleset import Problem, Reading

SKIP = "skip"
_NEARBY = 300
_LONGEST_STORY = 5000
"""A longer letter is not searched for narrated lists, as each means reading it all again."""


def read_lists(language: ListLanguage, text: str, start: Callable[[], "ListReader"]) -> Reading:
    """`start` makes a new reader. The orders are "Label: first; second; third"."""
    text = language.rejoined(text)
    parsed = _parse(language, text)
    if parsed.unread and len(text) <= _LONGEST_STORY:
        plain = plain_lists(language, clean(text), _understood(parsed), start().sheet.parts)
        if plain != clean(text) and _understood(again := _parse(language, plain)) - _understood(parsed):
            parsed = replace(again, unread=parsed.unread)
    sources.doubt_if_disowned(parsed)
    return reading.read(parsed, start)


def _understood(parsed: ParsedText) -> set[str]:
    return {name for it in parsed.statements if not it.doubt for name in it.names}


def _parse(language: ListLanguage, text: str) -> ParsedText:
    parsed = reading.parse(language, text)
    sources.weigh(parsed.statements)
    for statement in parsed.statements:
        # Words around "worst to best", as in "(that's worst to best)", seldom change what it means.
        aside = statement.doubt in (Doubt.UNCLEAR, Doubt.REMARK) and statement.phrase
        if aside and _is_backwards(aside):
            statement.doubt = None
    return parsed


class ListReader(Meaning):
    """Collects each list's items, and files the list when it ends. A subclass may add to `fault`."""

    def __init__(self, language: ListLanguage, text: str, on_file: Sequence[str]) -> None:
        super().__init__()
        self.lists = language.lists
        self.sheet = EntrySheet.of(on_file)
        self._language, self._text = language, text
        self._members = {label: set(names) for label, names in self.lists.groups.items()}
        self._drafts: dict[str, list[Item]] = {}
        self._doubted: set[tuple[str, int]] = set()
        """The labels and paragraphs that have an item in doubt."""
        self._backwards: bool | None = False
        """None if a doubted sentence speaks of it."""
        self._last_label = ""
        self._line: tuple[Line | None, list[str]] = None, []
        self._unread: list[str] = []

    def slot(self, order: str) -> str:
        return order.partition(": ")[0]

    def obey(self, statement: Statement) -> Sequence[str]:
        phrase = statement.phrase
        rule = phrase.parses[0].rule if phrase else ""
        if phrase and rule == "item":
            self._item(statement, phrase)
        elif phrase and rule == "direction":
            self._direction(statement, _is_backwards(phrase))
        else:
            self._file_drafts()
            changes = {"swap": self._swap, "shift": self._shift, "skip": self._skip, "clear": self._clear}
            if not (phrase and rule in changes and changes[rule](statement, phrase)):
                self._unread.append(statement.sentence)
        return ()

    def cancel(self, statement: Statement) -> bool:
        if statement.phrase or statement.names:
            return False
        self._drafts, self.sheet.parts = {}, {}
        self.cleared.append("")
        return True

    def skip(self, statement: Statement) -> None:
        if statement.phrase and _is_backwards(statement.phrase):
            self._backwards = None
        for label, members in self._members.items():
            if not members.isdisjoint(statement.names):
                self._doubted.add((label, statement.paragraph))

    def finish(self) -> Reading:
        self._file_drafts()
        parts = self.sheet.parts
        spelt = {label: self.spell(label, parts[label]) for label in self.lists.groups if label in parts}
        return replace(self.sheet.reading(self.labels(), spelt), unread=tuple(self._unread))

    def labels(self) -> list[str]:
        return list(self.lists.groups)

    def spell(self, label: str, value: str) -> str:
        return f"{label}: {SKIP}" if value == SKIP else numbered(label, listed(value))

    def fault(self, label: str, names: Sequence[str]) -> str:
        """Say what is wrong with a list, which need not be in order yet."""
        group, due, counts = self.lists.groups[label], self.lists.due(label), Counter(names)
        faults = {
            f"Not listed under {label}": [name for name in counts if name not in self._members[label]],
            "Missing": [name for name in group if not counts[name]] if due == len(group) else [],
            "Repeated": [name for name, count in counts.items() if count > 1],
        }
        if found := [f"{fault}: {series(which, 100)}." for fault, which in faults.items() if which]:
            return " ".join([*found, f"Send this list again, with {due or 'its'} names, each once."])
        wrong = due and len(names) != due
        return f"It needs {due} names, best first, and has {len(names)}: {series(names)}." if wrong else ""

    def arrange(self, items: list[Item]) -> list[str] | str:
        """Return the places of a whole list, or say why they are in doubt."""
        ordered = in_order(items)
        return ordered if isinstance(ordered, str) else [item.name for item in ordered]

    def withdraw(self, label: str) -> None:
        self.sheet.parts.pop(label, None)
        self.cleared.append(label)

    def _filed(self, label: str) -> list[str]:
        value = self.sheet.parts.get(label, SKIP)
        return [] if value == SKIP or " = " in value else listed(value)

    def _holding(self, tokens: Sequence[Token]) -> list[str]:
        """Return the labels that have a name for each of these tokens."""
        named = [token for token in tokens if "NAME" in token.kinds]
        return [
            it for it, names in self._members.items() if not any(names.isdisjoint(n.names) for n in named)
        ]

    def _label(self, statement: Statement, phrase: OrderPhrase) -> list[str]:
        """Narrow the lists that an order may be for by its heading, its neighbours and what is on file."""
        labels = self._holding([*phrase.tokens, *(statement.replaces.tokens if statement.replaces else ())])
        if self._line[0] is not statement.line:
            self._line = statement.line, self._holding(statement.line.tokens)
        tail = [name for word in phrase.words(phrase.parses[0], "GROUP") for name in word.names]
        changing = statement.replaces or phrase.parses[0].rule != "item"
        filed = [label for label in labels if changing and label in self.sheet.parts]
        going_on = [self._last_label] if changing or len(self._drafts.get(self._last_label, ())) else []
        for hint in (tail, statement.heading.topic.split("\n"), self._line[1], filed, going_on):
            labels = [label for label in labels if label in hint] or labels
        return labels

    def _name(self, word: Token, labels: Sequence[str]) -> str:
        """Return the one name that a word means under these labels, or else say what is wrong."""
        names = [name for name in word.names if any(name in self._members[label] for label in labels)]
        if len(names) == 1:
            return names[0]
        if names:
            problem = Problem(word.text, "That fits more than one name. Write it in full.", tuple(names[:6]))
        else:
            near = self.lists.index.nearest(word.text) if len(self.sheet.problems) < 20 else ()
            problem = Problem(shortened(word.text), f"That is not {self.lists.what}.", near)
        self.sheet.problems.append(problem)
        return ""

    def _item(self, statement: Statement, phrase: OrderPhrase) -> None:
        word, labels = phrase.words(phrase.parses[0], "NAME", "STRANGER")[0], self._label(statement, phrase)
        labels = labels or self._holding([word])
        name, label = self._name(word, labels), labels[0]
        if len(labels) > 1:
            reason = "That name stands in several lists. Write the heading before it."
            self.sheet.problems += [Problem(word.text, reason, tuple(labels))] if name else []
            return
        topic = statement.heading.topic
        if self.lists.size and topic in self._members and len(self._drafts.get(topic, ())) < self.lists.size:
            label = topic if topic not in self.sheet.taken else label
        item = replace(item_of(statement, phrase, name), backwards=self._backwards is not False)
        if self._starts_again(label, item):
            self._file(label, self._drafts.pop(label))
        self._drafts.setdefault(label, []).append(item)
        self._last_label = label

    def _starts_again(self, label: str, item: Item) -> bool:
        """Say whether an item opens a second list, or a change to the first."""
        draft, now, due = self._drafts.get(label), item.statement, self.lists.due(label)
        if not draft:
            return False
        last = draft[-1].statement
        if last.sentence == now.sentence and last.line is now.line:
            return len(draft) >= due > 0 and has(now.lead, "REVISE")
        full = len(draft) >= due > 0
        if has(now.lead, "REVISE", "REPLACE") or (
            due and (now.replaces or last.replaces) and len(draft) == 1
        ):
            return full or len(draft) < 3
        aside = len(draft) < 3 and last.run != now.run and last.paragraph != now.paragraph
        apart = now.paragraph != last.paragraph or (draft[0].statement.line is last.line is not now.line)
        repeats = (full or len(draft) == 1) and any(item.name == other.name for other in draft[:200])
        return repeats or (full and apart) or (aside and due > 0 and all(it.place is None for it in draft))

    def _direction(self, statement: Statement, backwards: bool) -> None:
        """It holds for the lists below it, unless it ends the line or paragraph of one."""
        self._backwards = backwards
        phrases = statement.line.phrases
        if phrases[-1] is not statement.phrase or statement.line.text.endswith(":"):
            return
        for label, draft in self._drafts.items():
            last = draft[-1].statement
            if last.line is statement.line or (
                len(phrases) == 1 and last.paragraph >= statement.paragraph - 1
            ):
                self._drafts[label] = [replace(item, backwards=backwards) for item in draft]

    def _file_drafts(self) -> None:
        while self._drafts:
            label = next(iter(self._drafts))
            self._file(label, self._drafts.pop(label))

    def _file(self, label: str, draft: list[Item]) -> None:
        due, first = self.lists.due(label), draft[0].statement
        items = [item for item in draft if item.name]
        short = len(items) < due or not due
        if not items or (short and any((label, it.statement.paragraph) in self._doubted for it in items)):
            return
        prefixed = [word.text for it in items for word in it.statement.tokens if "PREFIXED" in word.kinds]
        self._unread += prefixed if 2 * len(prefixed) < len(items) else []
        if len(items) < len(draft) and self.lists.size is not None:
            self.sheet.refuse(label, label, "It holds a name that is not clear. Send this list again.")
        elif short and len(items) < 3 and (after := changed(self._filed(label), items, self.lists.size)):
            self._take(label, after)
        elif len(items) == 1 < due and first.phrase and is_bare(first.phrase) and not first.heading.topic:
            self._unread.append(first.sentence)
        elif self._backwards is None and all(item.place is None for item in items):
            self.sheet.refuse(label, label, "Its order is in doubt. Number the places, with 1 for first.")
        else:
            counted = self.fault(label, [item.name for item in items]) if short and due else ""
            self._take(label, counted or self.arrange(items))

    def _take(self, label: str, places: list[str] | str) -> None:
        """File a list, or refuse it with the reason given."""
        fault = places if isinstance(places, str) else ""
        fault = fault or self.fault(label, [name for place in places for name in place.split(" = ")])
        if fault:
            self.sheet.refuse(label, label, fault)
        else:
            self.sheet.take(label, places)

    def _swap(self, statement: Statement, phrase: OrderPhrase) -> bool:
        parse = phrase.parses[0]
        if parse.leaves("THOSE"):
            before = self._text[: max(self._text.find(statement.quote), 0)][-_NEARBY:].rstrip()
            words = self._language.lex(before.rpartition("\n\n")[2].replace("\n", " "))
            named = {word.names: word for word in words if "NAME" in word.kinds and not word.guessed}
            phrase = phrase._replace(tokens=[*phrase.tokens, *named.values()])
        labels = self._label(statement, phrase)
        names = self._filed(labels[0]) if len(labels) == 1 else []
        places = [float(word.value) for word in phrase.words(parse, "PLACE", "NUMBER")]
        if parse.leaves("TWO") and places in ([1], [-1]):
            places.append(2 * places[0])
        pair = [names[int(it) - (it > 0)] for it in places if 1 <= abs(it) <= len(names)]
        pair += [self._name(word, labels) for word in phrase.tokens if "NAME" in word.kinds and labels]
        pair = pair[1:] if parse.leaves("DROP") and pair[:1] == pair[1:2] else pair
        if len(set(pair)) == len(pair) == 2 and all(pair) and set(pair) & set(names):
            self._take(labels[0], swapped(names, *pair))
        else:
            reason = "I cannot tell which two names of a list on file to swap. Send the whole list."
            self.sheet.problems.append(Problem(shortened(statement.sentence), reason))
        return True

    def _shift(self, statement: Statement, phrase: OrderPhrase) -> bool:
        parse, labels = phrase.parses[0], self._label(statement, phrase)
        name = self._name(phrase.words(parse, "NAME", "STRANGER")[0], labels)
        if len(labels) != 1 or name not in (names := self._filed(labels[0])):
            return False
        steps = next((int(float(word.value)) for word in phrase.words(parse, "NUMBER", "NUMERAL")), 1)
        to = names.index(name) + (-steps if parse.leaves("UP") else steps)
        self._take(labels[0], moved(names, name, to, self.lists.size) if 0 <= to < len(names) else SEND_ALL)
        return True

    def _skip(self, statement: Statement, phrase: OrderPhrase) -> bool:
        named = [name for word in phrase.words(phrase.parses[0], "GROUP") for name in word.names]
        labels = named or [label for label in [statement.heading.topic] if label not in self.sheet.taken]
        if found := len(labels) == 1 and labels[0] in self._members:
            self.withdraw(labels[0])
        return found

    def _clear(self, statement: Statement, phrase: OrderPhrase) -> bool:
        return self.cancel(replace(statement, phrase=None, tokens=()))


def _is_backwards(phrase: OrderPhrase) -> bool:
    ends = phrase.parses[0].leaves("BACKWARDS", "HIGH", "LOW")
    return bool(ends) and ends[0].terminal != "HIGH"
