"""Turning a whole text into statements, allowing for headings, wrapped sentences and retractions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pbmserver.games.diplomacy.calendar import find_phase, phase_of
from pbmserver.games.diplomacy.orders import BUILD, DISBAND
from pbmserver.games.diplomacy.position import Position
from pbmserver.games.diplomacy.reading import attempts, lines, prose, talk
from pbmserver.games.diplomacy.reading.clauses import TalkClause, split
from pbmserver.games.diplomacy.reading.lexer import Token
from pbmserver.games.diplomacy.reading.lines import LONGEST_LINE, LONGEST_TEXT, TokenLine
from pbmserver.games.diplomacy.reading.second_thoughts import settle
from pbmserver.games.diplomacy.reading.sentences import SentenceReader
from pbmserver.games.diplomacy.reading.statements import Statement, TakeBack
from pbmserver.games.diplomacy.reading.talk import Doubt, has
from pbmserver.ruleset import Phase, Problem

_SEASONS = {"sp": "S", "su": "S", "fa": "F", "au": "F", "wi": "W"}
_HEADING_VERBS = ("BUILD", "DISBAND", "HOLD", "RETREAT")
_LISTS = {"builds": BUILD, "removals": DISBAND}
_DANGLING = ("DANGLING", "NEGATION", "CONDITION", "REPORT", "SUPPOSAL", "CONTRAST", "ALTERNATIVE", "REASON")
_FULL_LINE = range(71, 79)
"""The lengths at which mail programs break a sentence."""
_LISTED = frozenset(
    {"PLACE", "UNIT", "COAST", "IN", "AND", "OPEN", "CLOSE", "DASH", "SLASH", "NUMBER", "STOP"}
)


@dataclass
class _Scope:
    """What a heading says of the lines under it."""

    doubt: Doubt | None = None
    power: str = ""
    verb: Token | None = None
    once: bool = False
    """Whether it reaches only the next line."""
    used: bool = False
    gap: int = 0
    """The blank lines between the heading and its first order: some mail programs put one after each line."""
    blanks: int = 0


class ParsedLetter:
    def __init__(
        self,
        position: Position,
        writers: Sequence[str],
        text: str,
        ranked: bool = False,
        anywhere: bool = False,
    ) -> None:
        """Read `text`. `writers` are the powers that may give orders in it.

        `anywhere` says that the position is not known yet, so that their units may be in any province.
        """
        self.position, self.writers, self.ranked = position, writers, ranked
        self.problems: list[Problem] = []
        self.written_for: Phase | None = None
        self.chat = False
        winter = position.phase[-1] == "A"
        self._removing = winter and not anywhere and not ranked and any(map(position.removals_due, writers))
        modes = {"": True, "WINTER": winter, "REMOVING": self._removing, "RANKED": ranked and not winter}
        self._modes = tuple(mode for mode, used in modes.items() if used)
        self._own = frozenset(position.board.provinces) if anywhere else self._own_provinces()
        self._events: list[Statement | TakeBack] = []
        self._scope = _Scope()
        self._phase: Phase | None = None
        self._signed_off = self._after_order = False
        self._block = 0
        self._read(text)
        self.statements = settle(self._events)
        self._keep_one_phase()
        self._lend_verbs()

    @cached_property
    def subjects(self) -> set[str]:
        return {province for each in self.statements for province in each.subject}

    def _own_provinces(self) -> frozenset[str]:
        position = self.position
        units = [*position.units.values(), *(entry.unit for entry in position.dislodged.values())]
        own = {unit.province for unit in units if unit.power in self.writers}
        if position.phase[-1] == "A":
            own.update(site for power in self.writers for site in position.build_sites(power))
        return frozenset(own)

    def _read(self, text: str) -> None:
        if len(text) > LONGEST_TEXT or len(text := lines.clean(text)) > LONGEST_TEXT:
            reason = f"The text is over {LONGEST_TEXT:,} characters, so none was read. Send the orders alone."
            self.problems.append(Problem(f"{text[:60]}...", reason))
            return
        text, struck = lines.unstruck(text)
        texts = text.splitlines()
        for at, each in enumerate(texts):
            if len(each) > LONGEST_LINE and not each.startswith(">"):
                reason = f"The line is over {LONGEST_LINE:,} characters, so it was not read. Break it up."
                self.problems.append(Problem(f"{each[:60]}...", reason))
                texts[at] = ""
        for each in struck:
            line = lines.line_of(self.position.board, each.strip(), self._modes)
            self._events += [Statement(it, it.tokens, line, Doubt.STRUCK, line.text) for it in line.phrases]
        for line in lines.unwrapped(self.position.board, texts, self._modes):
            if line.tokens:
                self._line(line)
            elif not line.text:
                self._blank()

    def _blank(self) -> None:
        scope = self._scope
        scope.blanks += 1
        self._block += 1
        if scope.used and scope.blanks > scope.gap:
            self._scope = _Scope()

    def _line(self, line: TokenLine) -> None:
        if self._signed_off and len(line.text) < 30 and not line.phrases[1:] and self._is_name(line):
            return
        scope = self._scope
        if scope.verb and all(token.kinds & _LISTED for token in line.tokens) and has(line.tokens, "PLACE"):
            listed = line.text.lstrip("-*•+.)0123456789 ")
            headed = lines.line_of(self.position.board, f"{scope.verb.text} {listed}", self._modes)
            if (len(headed.phrases) == 1 and headed.ends_with_order) or line.tokens[-1].word == ".":
                line = headed
        line = self._tagged(line)
        before = len(self._events)
        sentence = None
        for parts, end in split(line):
            sentence = SentenceReader(line, self._own, self._removing, self.ranked, sentence)
            sentence.after_order, sentence.follows_orders = self._after_order, bool(self._events)
            clauses = [part for part in parts if isinstance(part, TalkClause) and part.words]
            self._note_phase(line, clauses)
            sentence.read(parts, end)
            self._take(sentence, clauses)
            self._note_heading(sentence, clauses, end)
            self._after_order = sentence.after_order
        if len(self._events) == before and scope is self._scope and self._is_garbled(line):
            self._events.append(Statement(None, line.tokens, line, scope.doubt, line.text, scope.power))
        if scope is self._scope:
            self._advance(len(self._events) > before)
        self._block += not line.phrases
        self._signed_off = not line.phrases and has(line.tokens[:1], "SIGN_OFF")

    def _is_garbled(self, line: TokenLine) -> bool:
        """Catch an order that stray stops or commas have broken into pieces."""
        words = [token for token in line.tokens if "STOP" not in token.kinds]
        return all(word.kinds for word in words) and attempts.looks_like_order(words, self._own)

    @staticmethod
    def _is_name(line: TokenLine) -> bool:
        """Say whether the line after a sign-off is only a name or an initial."""
        words = talk.content(line.tokens)
        if line.phrases:
            return len(words) == 1 and len(words[0].word) == 1
        return len(words) <= 3 and not has(words, "UNIT", "TO", "NEGATION", "CANCEL", "TAKE_BACK", "JOKE")

    def _advance(self, ordered: bool) -> None:
        scope = self._scope
        if not scope.used:
            scope.gap = scope.blanks
        scope.used, scope.blanks = True, 0
        if scope.once or (not ordered and scope.doubt is Doubt.UNCLEAR):
            self._scope = _Scope()

    def _tagged(self, line: TokenLine) -> TokenLine:
        """Add the classes that depend on who writes, and when."""
        tokens = list(line.tokens)
        for at, token in enumerate(tokens):
            if "POWER" in token.kinds:
                kind = "HARMLESS" if token.power in self.writers else "RIVAL"
            elif not at and line.text[1:2] == ":" and any(it[0] == token.text for it in self.writers):
                kind = "HARMLESS"  # "G:" for Germany
            elif "SEASON" in token.kinds or (len(token.word) == 4 and token.word.isdigit()):
                kind = "HARMLESS" if self._is_now(token) else "FUTURE"
                token = token._replace(kinds=token.kinds - {"HARMLESS"})
            elif "RESULT" in token.kinds and token.text[0].isupper() and line.phrases:
                kind = "HARMLESS"
            elif "REQUEST" in token.kinds and any(it.word in ("please", "for me") for it in tokens):
                kind, token = "HARMLESS", token._replace(kinds=frozenset({"POLITE"}))
            elif self.ranked and "RANKING" in token.kinds:
                kind, token = "HARMLESS", token._replace(kinds=frozenset())
            else:
                continue
            tokens[at] = token._replace(kinds=token.kinds | {kind})
        return line._replace(tokens=tokens)

    def _is_now(self, token: Token) -> bool:
        now = phase_of(self.position.phase)
        if token.word.isdigit():
            return int(token.word) == now.year or abs(int(token.word) - now.year) > 50
        if token.word[:2] in _SEASONS:
            return _SEASONS[token.word[:2]] == now.code[0]
        return find_phase(self.position, token.text) == now

    def _note_phase(self, line: TokenLine, clauses: list[TalkClause]) -> None:
        """Take the phase that a heading names, and make its words harmless."""
        first_order = line.phrases[0].tokens[0].start if line.phrases else len(line.text)
        for clause in clauses:
            words = clause.words
            dated = has(words, "SEASON") or any(len(word.word) == 4 and word.word.isdigit() for word in words)
            if not dated or words[0].start > first_order:
                continue
            other = [word for word in words if not word.kinds & {"SEASON", "NUMBER", "POWER", "OF"}]
            other = talk.content(other)
            named = all(
                word.kinds & {"HARMLESS", "ASIDE"} or (not word.kinds and word.text[0].isupper())
                for word in other
            )
            headed = has(other, "ORDER_NOUN") or all(
                not word.kinds or "ASIDE" in word.kinds for word in other
            )
            rest = [word for each in clauses if each is not clause for word in each.words]
            if not (named and headed) or talk.doubt_in([word for word in rest if "POWER" not in word.kinds]):
                continue
            if phase := find_phase(self.position, line.text[words[0].start : words[-1].end]):
                self._phase, self._scope = phase, _Scope()
                self.written_for = self.written_for or phase
                kept = frozenset({"POWER", "RIVAL"})
                clause.words = [
                    word
                    if word.kinds & kept
                    else word._replace(kinds=frozenset({"HARMLESS", "SEASON", "ANNOUNCE"}))
                    for word in words
                ]

    def _take(self, sentence: SentenceReader, clauses: list[TalkClause]) -> None:
        self.chat |= sentence.chats
        fresh = [word for clause in clauses for word in clause.words]
        if sentence.announces and not sentence.doubt and (sentence.power or self._is_own_heading(fresh)):
            self._scope = _Scope(verb=self._scope.verb if sentence.orders else None)
        for event in sentence.events:
            if isinstance(event, Statement):
                event.doubt = event.doubt or self._scope.doubt
                event.power = event.power or self._scope.power
                event.phase = self._phase
            event.cancels &= self._scope.doubt is None
            event.block = self._block
        self._events += sentence.events

    def _is_own_heading(self, words: list[Token]) -> bool:
        """Say whether words end the doubt of an earlier heading: "This turn:", but not "Fleets:"."""
        if self._scope.doubt in (None, Doubt.UNCLEAR):
            return not self._scope.power or any(word.word in ("my", "mine", "me", "our") for word in words)
        return has(words, "RESUME", "SEASON", "OWN")

    def _note_heading(self, sentence: SentenceReader, clauses: list[TalkClause], end: str) -> None:
        """Let a sentence that ends without its orders govern the lines that follow."""
        if sentence.orders:
            last = sentence.orders[-1]
            if sentence.doubt and last.doubt and end in (",", "and"):
                self._scope = _Scope(sentence.doubt, used=True)
            elif clauses and clauses[-1].words[0].start > last.tokens[0].start:
                self._run_on(sentence, clauses[-1].words, end)
            return
        words = [word for clause in clauses for word in clause.words]
        if not words:
            return
        verbs = [word for word in words if not word.kinds.isdisjoint(_HEADING_VERBS) and len(word.word) > 1]
        if sentence.doubt and end == ":":
            self._scope = _Scope(sentence.doubt, self._scope.power)
        elif self._removing and end in (":", "") and has(words[-2:], "KEEP", "STILL", "HOLD"):
            self._scope = _Scope(Doubt.UNCLEAR)
        elif doubt := self._heads(sentence, clauses[-1].words, end):
            self._scope = _Scope(doubt, self._scope.power)
        elif sentence.doubt and not (len(words) == 1 and verbs):
            self._run_on(sentence, words, end)
        elif "WINTER" in self._modes and end == ":" and has(words, "INVENTORY") and not verbs:
            self._scope = _Scope(Doubt.UNCLEAR)
        elif sentence.power and end in (":", ""):
            self._scope = _Scope(power=sentence.power)
        elif verbs and end in (":", "") and not has(words, "PLACE"):
            misplaced = "RETREAT" in verbs[-1].kinds and self.position.phase[-1] == "M"
            misplaced &= not has(words, "MOVE", "ANNOUNCE") or len(words) == 1
            # "Remove:" ends the list under "Keep:".
            ended = self._scope.doubt is Doubt.UNCLEAR and self._scope.used
            doubt = (None if ended else self._scope.doubt) or (Doubt.OTHER_PHASE if misplaced else None)
            self._scope = _Scope(doubt, self._scope.power, verbs[-1])

    def _run_on(self, sentence: SentenceReader, words: list[Token], end: str) -> None:
        """Carry a doubt over the end of a line that stops in the middle of its sentence."""
        doubt = sentence.doubt or talk.doubt_in(words)
        if end == ":" and sentence.doubt:
            self._scope = _Scope(sentence.doubt)
        elif not end and doubt and doubt is not Doubt.UNCLEAR and not talk.is_about_earlier_letter(words):
            dangles = has(words[-1:], *_DANGLING) or len(sentence.line.text) in _FULL_LINE
            if dangles and not talk.opens_freely(words[:1]) and not talk.takes_back(words):
                once = doubt is Doubt.ALTERNATIVE or len(sentence.line.text) >= lines.WRAPPED_AT
                self._scope = _Scope(doubt, once=once)

    def _heads(self, sentence: SentenceReader, words: list[Token], end: str) -> Doubt | None:
        """Return the doubt of words that have no colon, but are a heading all the same."""
        doubt = talk.doubt_in(words) or (Doubt.QUESTION if end == "?" and not has(words, "POLITE") else None)
        if not doubt or talk.opens_freely(words) or talk.is_about_earlier_letter(words):
            return None
        if end == ":" and prose.is_precaution(words):
            return None
        ordered = any(isinstance(event, Statement) and event.phrase for event in self._events[-50:])
        if any(word.word in ("following", "below") for word in words):
            return doubt
        if words[0].word.startswith(("here", "this")) and any(word.word in ("what", "how") for word in words):
            return doubt  # "Here is what Germany would like me to do."
        passed_on = has(words[-1:], "FORWARD") and has(words[:1], "RIVAL", "OTHERS") and end != "?"
        if not ordered and (passed_on or (prose.sets_scene(words) and doubt is Doubt.SUPPOSAL)):
            return doubt
        if talk.is_about_orders(words) and has(words, "FORWARD"):
            return doubt if not ordered or (sentence.doubt and not end) else None
        if end not in ("", ","):
            return doubt if len(words) < 3 and has(words, "UNREAL") and not ordered else None
        return doubt if sentence.doubt and self._is_title(words, doubt, end) else None

    @staticmethod
    def _is_title(words: list[Token], doubt: Doubt, end: str) -> bool:
        if doubt is Doubt.CONDITION:
            return has(words[:1], "CONDITION") and (
                end == "," or has(words, "RIVAL", "PLACE") or len(words) < 4
            )
        if doubt in (Doubt.NEGATION, Doubt.CANCEL):
            return (
                talk.is_about_orders(words)
                and not has(words, "BACKWARD", "TAKE_BACK", "JOKE")
                and len(words) > 1
            )
        return doubt is not Doubt.RIVAL and (talk.is_about_orders(words) or len(words) <= 4)

    def _lend_verbs(self) -> None:
        """Give a unit with no verb that of the build or removal before it. Written ahead, it is a build."""
        verbs = {"build": BUILD, "disband": DISBAND}
        last: dict[str, str] = {}
        for each in self.statements:
            each.bare = last.get(each.power, BUILD if self.ranked else "")
            if self.ranked and (listed := _LISTS.get(each.line.text.partition(":")[0].lower())):
                each.bare = listed
                if each.phrase and verbs.get(each.phrase.forms[0].verb, listed) != listed:
                    each.doubt = each.doubt or Doubt.OTHER_LIST
            if each.phrase and not each.doubt and each.phrase.forms[0].verb in verbs and not self.writers[1:]:
                last[each.power] = verbs[each.phrase.forms[0].verb]

    def _keep_one_phase(self) -> None:
        """Of orders under the headings of several phases, take those for this one, or else the first."""
        now = phase_of(self.position.phase)
        phases = [each.phase or now for each in self.statements if each.phrase and not each.doubt]
        if not phases or not self.written_for:
            return
        chosen = now if now in phases else phases[0]
        named = any(each.phase == chosen for each in self.statements)
        self.written_for = chosen if named else None
        for each in self.statements:
            if (each.phase or now) != chosen:
                each.doubt = each.doubt or Doubt.OTHER_PHASE
