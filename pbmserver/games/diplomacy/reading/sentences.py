"""Deciding, sentence by sentence, which of a line's orders are meant."""

from collections.abc import Sequence

from pbmserver.games.diplomacy.reading import attempts, comments, prose, talk
from pbmserver.games.diplomacy.reading.clauses import Aside, Part, TalkClause, tokens_of
from pbmserver.games.diplomacy.reading.lexer import Token
from pbmserver.games.diplomacy.reading.lines import TokenLine
from pbmserver.games.diplomacy.reading.statements import Statement, TakeBack
from pbmserver.games.diplomacy.reading.syntax import OrderPhrase
from pbmserver.games.diplomacy.reading.talk import Doubt, has

_STICKY = (Doubt.CONDITION, Doubt.QUESTION)


class SentenceReader:
    """One sentence, read from left to right.

    A doubt raised before an order holds for the rest of the sentence, and one raised after an order
    reaches back to the sentence's start. Only words that are known to be harmless raise none.
    """

    def __init__(
        self,
        line: TokenLine,
        own: frozenset[str],
        removing: bool,
        ranked: bool,
        before: "SentenceReader | None",
    ) -> None:
        """`own` has the writer's units, and `before` is the sentence before this one on its line."""
        self.line, self.own, self.removing, self.ranked = line, own, removing, ranked
        self.doubt: Doubt | None = before._lasting() if before else None
        """The doubt that applies to the orders still to come."""
        self.power: str = before.power if before else ""
        self.events: list[Statement | TakeBack] = []
        self.orders: list[Statement] = []
        self.announces = False
        self.labelled: bool = before.labelled if before else False
        """Whether the doubt comes from words before a colon."""
        self.chats = False
        self.after_order = False
        """Whether no remark has come since the last order."""
        self.follows_orders = False
        """Whether the letter has had an order before this sentence."""
        self._next_only: Doubt | None = None
        self._replacing = self._favouring = self._committed = self._wished = False
        self._changed: list[Statement] = []
        """The orders that follow "change" or the like, and so may be old or new."""
        self._settled = 0
        """How many of the first orders a later "next turn" or "last turn" does not apply to."""
        self._firm = self.doubt is not None
        self._end = ""
        self._in_list = before is not None and before._end == ";"
        self._lead: list[Token] = []
        self._before = before
        self._sets_scene = self._in_quotation = False

    @property
    def _last(self) -> OrderPhrase | None:
        return self.orders[-1].phrase if self.orders else None

    def _lasting(self) -> Doubt | None:
        """Return the doubt that outlasts this sentence: that of a heading, or of a list with semicolons."""
        if not self.orders and has(self._lead[-1:], "INQUIRY"):
            return Doubt.QUESTION
        if self._sets_scene or (self.doubt is Doubt.REPORT and self._in_quotation):
            return self.doubt
        listing = self.doubt is Doubt.CONDITION or (self.orders and self.doubt is not Doubt.NEGATION)
        return self.doubt if self.labelled or (self._end == ";" and listing) else None

    def read(self, parts: list[Part], end: str) -> None:
        self._end = end
        words = [word for part in parts if isinstance(part, TalkClause) for word in part.words]
        tokens = [token for part in parts for token in tokens_of(part)]
        self._committed = has(words, "COMMIT")
        self._sets_scene = prose.sets_scene(words) or bool(
            self._before and self._before._sets_scene and not has(words, "RESUME", "ANNOUNCE")
        )
        self._in_quotation = bool(tokens) and sum(map(self.line.text[: tokens[-1].end].count, '"“”')) % 2 == 1
        self._answer(parts, words)
        for at, part in enumerate(parts):
            if isinstance(part, OrderPhrase):
                self._order(part)
            elif isinstance(part, Aside):
                self._aside(part)
            elif part.words:
                following = parts[at + 1] if at + 1 < len(parts) else None
                self._clause(part, following if isinstance(following, OrderPhrase) else None)
            elif part.before in ("but", ",", ":"):
                self._resume(part)
        asks = end == "?" and not has(words, "POLITE")
        if asks:
            self._reach_back(Doubt.QUESTION, self.orders)
        self._reach_back(Doubt.UNCLEAR, [it for it in self.orders if prose.is_journey(it.tokens, words)])
        for order in self.orders:
            order.revises |= comments.may_amend(order.doubt, tokens)
        if len(self.orders) == 1:
            self._reach_back(Doubt.UNCLEAR, self._changed)
        if any(event.cancels for event in self.events):
            # Striking an order from the file needs a sentence that says nothing else.
            rest = [word for part in parts if not isinstance(part, OrderPhrase) for word in tokens_of(part)]
            rest = [word for word in rest if "CANCEL" not in word.kinds]
            plain = not asks and not talk.doubt_in(rest) and talk.is_about_orders(rest, naming=True)
            for event in self.events:
                event.cancels &= plain
        if self.events:
            self._quote(tokens or self.line.tokens, end)

    def _answer(self, parts: list[Part], words: list[Token]) -> None:
        """Inherit the previous sentence's doubt, and note whether this one takes that one back."""
        if not parts or not isinstance(first := parts[0], TalkClause):
            return
        before = self._before
        if before and before.orders and first.before == "and":
            self.doubt = self.doubt or before.doubt
        if before and before.doubt is Doubt.CONDITION and words and words[0].word == "then":
            self.doubt = Doubt.CONDITION
        if not self.after_order:
            return
        doubt = comments.afterthought(first.words)
        if doubt is Doubt.ALTERNATIVE or (doubt and not parts[1:]):
            self.events.append(TakeBack([], self.line, doubt))
        elif before and before.orders and has(words[:1], "ADVICE"):
            self.events.append(TakeBack([], self.line, Doubt.SUPPOSAL))
        elif not self.line.phrases and comments.corrects_place(words, self.line.text):
            self.events.append(TakeBack([], self.line, Doubt.ALTERNATIVE))

    def _order(self, phrase: OrderPhrase) -> None:
        again = has(phrase.tokens[:1], "MOVE", "HOLD") and any(
            it.subject & phrase.actors for it in self.orders
        )
        mark = self.line.tokens[phrase.at - 1].word[-1] if phrase.at else ""
        if ((again and mark == ",") or phrase.forms[0].verb == "correction") and self._is_denial():
            self.doubt, self._firm = None, False  # "Don't send it there, send it here."
        statement = Statement(
            phrase, phrase.tokens, self.line, self._next_only or self.doubt, power=self.power
        )
        lead = talk.content(self._lead)
        if phrase.forms[0].verb == "mention" and not self._may_be_bare(lead):
            statement.doubt = statement.doubt or Doubt.UNCLEAR
        statement.cancels = has(lead, "CANCEL") and self.doubt is None
        statement.revises = mark in (",", ":", "-") and has(lead, "REVISING")
        self._wished = has(lead, "WISH")
        changing = self._lead[-2:] if has(self._lead[-1:], "FROM") else self._lead[-1:]
        if mark.isalpha() and has(changing, "REPLACE") and has(phrase.tokens, "DASH"):
            self._changed.append(statement)
        self.orders.append(statement)
        self.events.append(statement)
        self._next_only, self._lead, self.after_order = None, [], True

    def _is_denial(self) -> bool:
        """Say whether the sentence so far is "Don't" and one order."""
        plain = self.doubt is Doubt.NEGATION and not self.labelled and talk.is_harmless(self._lead)
        return plain and len(self.orders) == 1

    def _may_be_bare(self, lead: list[Token]) -> bool:
        """Say whether a unit named with no verb is a build or a removal, rather than a remark on it."""
        listed = self.orders or (self._before.orders if self._before and self._in_list else [])
        if listed and listed[-1].doubt:
            return False
        if self.removing:
            return all(word.kinds & {"NUMBER", "POWER", "SEASON", "DISBAND", "ANNOUNCE"} for word in lead)
        return not has(lead, "INVENTORY")

    def _aside(self, aside: Aside) -> None:
        words = [item for item in aside.items if isinstance(item, Token)]
        phrases = [item for item in aside.items if isinstance(item, OrderPhrase)]
        self.chats |= not talk.is_harmless(words)
        contrast = bool(phrases) and talk.is_contrast(words)
        doubt = comments.in_aside(self._last, words, bool(phrases))
        if doubt and not self.orders:
            self.events.append(TakeBack([], self.line))
        self._reach_back(doubt, self.orders[-1:])
        bare = all("ASIDE" in word.kinds for word in talk.content(words))
        for phrase in phrases:
            plain = bare and not any(each.subject & phrase.actors for each in self.orders)
            held = self.doubt if plain else Doubt.CONTRAST if contrast else Doubt.COMMENT
            self.events.append(Statement(phrase, phrase.tokens, self.line, held, power=self.power))

    def _clause(self, clause: TalkClause, following: OrderPhrase | None) -> None:
        words = clause.words
        touches = following is not None and not clause.after
        self._lead += words
        attempt = self._is_attempt(clause, following)
        taking_back = talk.takes_back(words) and not touches and not self._points_forward(clause)
        self.chats |= not attempt and not self._is_formality(clause)
        if self.orders and not (taking_back and clause.before):
            self._look_back(clause, following, attempt)
        if taking_back:
            if (self.after_order or talk.is_pointed(words)) and (
                self.orders or self.doubt is not Doubt.CONDITION
            ):
                cancels = has(words, "CANCEL") and has(words, "PLACE") and self.doubt is None
                self.events.append(TakeBack(words, self.line, cancels=cancels))
            self._lead = []
        elif talk.is_about_earlier_letter(words) and has(words, "CANCEL") and not self.doubt:
            self.events.append(Statement(None, words, self.line, Doubt.CANCEL, objects=True))
        elif attempt and not (self.orders and not clause.before and self.orders[-1].doubt):
            doubt = (
                self.doubt or talk.doubt_in(words) or (Doubt.COMMENT if talk.opens_freely(words) else None)
            )
            self.events.append(Statement(None, words, self.line, doubt, power=self.power))
        elif self._is_leftover(clause, following):
            self.events.append(Statement(None, words, self.line, Doubt.BROKEN, power=self.power))
        if not taking_back:
            self.after_order &= bool(self.orders) or attempt or talk.is_about_orders(words)
            self._look_forward(clause, touches, attempt)

    def _is_attempt(self, clause: TalkClause, following: OrderPhrase | None) -> bool:
        """Say whether a clause was meant as an order. Among orders, less is needed to think so."""
        words = clause.words
        if (following and talk.is_preamble(words)) or (clause.after == ":" and not has(words, "PLACE")):
            return False
        if attempts.looks_like_order(words, self.own):
            return True
        if not following and attempts.is_fragment(words, self.own) and not has(self._lead, "SIGN_OFF"):
            # One word on a line of its own may be the writer's name.
            return bool(self.line.phrases or (self.after_order and words[1:])) and clause.after != ":"
        if self.ranked and self.orders and clause.before and not any(word.kinds for word in words):
            return True
        return not following and attempts.is_misspelt(words, bool(self.line.phrases or self.after_order))

    def _is_leftover(self, clause: TalkClause, following: OrderPhrase | None) -> bool:
        """Say whether a clause in a list of orders names a unit, and so may be one more order."""
        words = clause.words
        listed = bool(self.orders) and clause.before in (",", "and", "&") and not following
        named = any(not self.own.isdisjoint(word.provinces) for word in words)
        signed = talk.opens_freely(words) or has(self._lead, "SIGN_OFF")
        return listed and named and not signed and not talk.doubt_in(words) and len(words) <= 8

    def _is_formality(self, clause: TalkClause) -> bool:
        said = talk.content(clause.words)
        if has(said[:1], "GREETING", "SIGN_OFF"):
            return sum(not word.kinds for word in said) <= 2 and len(said) <= 4
        if len(self.line.tokens) <= 3 and all(not word.kinds and word.text.istitle() for word in said):
            return self.line.tokens[-1].word not in ("?", "!")  # A signature.
        purposeful = (
            self.line.phrases or not said or clause.after == ":" or has(said, "ORDER_NOUN", "POWER", "SEASON")
        )
        return bool(purposeful) and all(talk.is_harmless([word]) or "POWER" in word.kinds for word in said)

    def _points_forward(self, clause: TalkClause) -> bool:
        ahead = any(word.word in ("following", "below") for word in clause.words)
        back = has(clause.words, "TAKE_BACK", "BACKWARD") or has(self._lead[:1], "INTERJECTION")
        return ahead or (clause.after == ":" and not back)

    def _look_back(self, clause: TalkClause, following: OrderPhrase | None, attempt: bool) -> None:
        words, last = clause.words, self.orders[-1:]
        said = talk.content(words)
        touches = following is not None and not clause.after
        if touches and talk.is_contrast(words):
            return
        now = not clause.before and has(words[:1], "RESUME") and talk.is_harmless(words)
        later = words[0].word in ("then", "with") or talk.doubt_in(words) is Doubt.SUPPOSAL
        if now or (touches and clause.before and later):
            self._settled = len(self.orders)
        if has(said[:1], "ALTERNATIVE"):
            self._reach_back(Doubt.ALTERNATIVE, last)
        elif clause.before == "but" and self._wished and not attempt and talk.doubt_in(words):
            self._reach_back(Doubt.SUPPOSAL, self.orders)
        elif not clause.before:
            self._reach_back(*self._tail(clause, touches, attempt))
        elif has(said, "CONDITION") and not talk.opens_freely(said):
            if clause.before not in ("and", "but") or not (following or clause.after):
                self._reach_back(Doubt.CONDITION, self.orders)
        elif said and all(word.kinds & {"PLACE", "COAST"} for word in said):
            signed = has(self._lead[: -len(words)], "SIGN_OFF")
            self._reach_back(None if signed else Doubt.ALTERNATIVE, last)
        elif not attempt and not following:
            unfinished = comments.unfinished(self._last, words)
            self._reach_back(
                unfinished or comments.doubt_in_comment(words), last if unfinished else self.orders
            )
            remark = comments.is_remark(words) or prose.trails_off(words)
            if not remark and not has(words, "PLACE") and not has(self._lead, "SIGN_OFF"):
                self._reach_back(Doubt.UNCLEAR, last)

    def _tail(self, clause: TalkClause, touches: bool, attempt: bool) -> tuple[Doubt | None, list[Statement]]:
        """Judge words that follow an order with no mark between."""
        words, last = clause.words, self.orders[-1:]
        first, said = words[0], talk.content(words)
        if touches and not said:
            glued = first.word == "-" and not self.line.text[first.start - 1].isspace()
            return Doubt.BROKEN if glued else None, last
        if touches and first.word in ("from", "of", "in", "at", "by"):
            self._next_only = Doubt.BROKEN
            return Doubt.BROKEN, last
        if unfinished := comments.unfinished(self._last, words):
            return unfinished, last
        if talk.is_postscript(words) or (attempt and "UNIT" in first.kinds):
            return None, []
        if dashed := comments.from_dash(words):
            return comments.after_dash(dashed, self.line.text, attempt), last
        if talk.rules_out(words) or comments.is_reason(said):
            return None, []
        doubt = talk.doubt_in(words)
        reached = self.orders[self._settled :] if doubt in (Doubt.FUTURE, Doubt.PAST) else self.orders
        return doubt or Doubt.UNCLEAR, last if talk.is_garbled(words) else reached or last

    def _look_forward(self, clause: TalkClause, touches: bool, attempt: bool) -> None:
        words = clause.words
        said = talk.content(words)
        heads = clause.after == ":"
        self._resume(clause)
        if touches and not self.orders and not clause.before and words[0].word in ("is", "are"):
            self.doubt = Doubt.QUESTION
        elif prose.addresses_rival(words) and not self.orders:
            self.doubt, self._firm = Doubt.REPORT, True
        elif (
            touches
            and talk.is_harmless(words)
            and (has(words[-1:], "TOPIC") or (not self.orders and talk.makes_topic(words)))
        ):
            self.doubt = self.doubt or Doubt.UNCLEAR
        elif (label := talk.label(said)) and (heads or not self.orders or clause.before):
            self.power = label
            self.announces = True
            self._introduce(clause)
        elif talk.is_preamble(words) or (heads and talk.is_heading(words) and not prose.is_hearsay(words)):
            self._harmless(clause, touches)
        elif not attempt and self._leads_in(clause, touches):
            self._introduce(clause)
        elif (
            touches
            and talk.is_contrast(words)
            and not has(words, "PLACE")
            and (self.orders or not has(words, "PAST"))
        ):
            self._next_only = Doubt.CONTRAST
        elif touches and has(said, "ALTERNATIVE") and len(said) == 1:
            self._next_only = Doubt.ALTERNATIVE
        elif touches and has(said, "CANCEL") and talk.is_about_orders(said) and not has(said, "CONDITION"):
            self._next_only = Doubt.CANCEL
        elif touches and self.orders and talk.opens_freely(words):
            self._next_only = Doubt.COMMENT
        elif touches and (attempt or self._is_stray(words)):
            finished = len(words) > 2 and words[-2].word == "-" and not talk.doubt_in(words)
            self._next_only = None if finished else talk.doubt_in(words) or Doubt.BROKEN
        elif touches or not self._is_passing(clause, attempt):
            self.doubt = (
                self.doubt if self.doubt in _STICKY else talk.doubt_in(words) or self.doubt or Doubt.UNCLEAR
            )
            self._firm |= heads or (talk.doubt_in(words) is not None and talk.is_about_orders(words))
            self._firm |= self.doubt is Doubt.UNCLEAR and prose.is_hearsay(words)
            self.labelled |= heads

    def _leads_in(self, clause: TalkClause, touches: bool) -> bool:
        words = clause.words
        if touches:
            return prose.commits(words)
        aside = self._committed and clause.after == "," and len(words) <= 3 and not has(words, "IN", "WITH")
        opens = not self.line.phrases and not self.follows_orders
        return (aside and prose.is_innocent(words)) or prose.leads_in(words, clause.after, opens)

    def _introduce(self, clause: TalkClause) -> None:
        """After a lead-in with a colon, drop a doubt that came only from unknown words."""
        if clause.after == ":" and self.doubt is Doubt.UNCLEAR and not self._firm:
            self.doubt = None

    def _is_stray(self, words: Sequence[Token]) -> bool:
        """Say whether words spoil only the order after them. One that opens a list may govern it all."""
        inside = self.events or self._in_list or has(words, "PLACE", "UNIT", "DASH", "SUPPORT", "CONVOY")
        # "Avoiding" and "Supposedly" may govern a list; a mere typo does not.
        slip = len(words) == 1 and not words[0].word.endswith(("ing", "ed", "ly", "s"))
        return bool(inside or slip) and talk.is_garbled(words)

    def _is_passing(self, clause: TalkClause, attempt: bool) -> bool:
        """Say whether a clause that stands apart leaves the orders after it alone."""
        words = clause.words
        feared = words[0].word == "in case of" or (words[0].word == "in case" and has(words, "RIVAL"))
        if has(words, "CONDITION") or (feared and not self.orders):
            return False
        if talk.is_about_earlier_letter(words):
            return True
        if clause.after == ":":
            return talk.opens_freely(words) and not talk.doubt_in(words)
        if attempt or (self.orders and not clause.before) or (words[1:] and talk.is_garbled(words)):
            return not talk.doubt_in(words) or talk.is_contrast(words) or talk.opens_freely(words)
        return talk.opens_freely(words) or (talk.is_contrast(words) and has(words, "PLACE"))

    def _harmless(self, clause: TalkClause, touches: bool) -> None:
        words = clause.words
        if has(words, "ANNOUNCE", "ORDER_NOUN", "POWER") or clause.after == ":":
            self.announces = True
            if not self._firm and self.doubt not in _STICKY and has(words, "ANNOUNCE"):
                self.doubt = None
            self._introduce(clause)
        replaced = self.orders and not clause.before and has(words[:1], "TO", "WITH")
        if touches and replaced and len(words) == 1 and self._favouring:
            self._next_only = Doubt.CONTRAST
        elif touches and replaced and len(words) == 1 and self._replacing:
            self.orders[-1].doubt = self.orders[-1].doubt or Doubt.CONTRAST
        self._replacing |= has(words, "REPLACE")
        self._favouring |= has(words, "FAVOUR")
        joined = clause.before in ("and", "&") and self.orders and self.orders[-1].doubt is Doubt.CONTRAST
        if joined and not has(words, "RESUME"):
            self._next_only = Doubt.NEGATION

    def _resume(self, clause: TalkClause) -> None:
        if self.doubt in _STICKY or self.labelled:
            return
        turned = clause.before in ("but", "so")
        turned |= clause.before == "," and has(clause.words, "PLAY") and self._is_denial()
        unbuilt = not self.orders and has(self._lead[:1], "NEGATION") and has(self._lead[1:2], "BUILD")
        turned |= unbuilt and clause.before == "," and talk.is_harmless(clause.words)  # "No build, I waive."
        musing = not self.orders and self.doubt in (Doubt.SUPPOSAL, Doubt.UNCLEAR)
        musing &= not self._firm or (has(self._lead, "PONDERING") and not prose.is_hearsay(self._lead))
        turned |= musing and prose.decides(clause.words)
        if turned or (self.orders and has(clause.words, "RESUME") and talk.is_harmless(clause.words)):
            self.doubt, self._firm = None, False

    @staticmethod
    def _reach_back(doubt: Doubt | None, orders: list[Statement]) -> None:
        for order in orders:
            order.doubt = order.doubt or doubt

    def _quote(self, tokens: list[Token], end: str) -> None:
        """Quote a doubted order with its sentence, and any other by itself."""
        whole = self.line.text[tokens[0].start : tokens[-1].end]
        if end == "?":
            whole += "?"
        if whole.count("(") > whole.count(")"):
            whole += ")"
        for event in self.events:
            if isinstance(event, Statement):
                own = self.line.text[event.tokens[0].start : event.tokens[-1].end]
                event.quote = whole if event.doubt and len(whole) < 200 else own
