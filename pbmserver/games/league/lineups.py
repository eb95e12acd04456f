"""Reads an owner's line-up. What a letter leaves out stays as it was."""

from collections.abc import Sequence
from dataclasses import replace

from pbmserver import reading
from pbmserver.games.league import plays, squads
from pbmserver.games.league.language import BENCH, LineupLanguage
from pbmserver.games.league.list_language import player_lists
from pbmserver.games.league.selection import Selection
from pbmserver.games.league.state import LeagueState, LeagueView, Lineup, team_of
from pbmserver.games.name_lists.sheet import Sheet, after, listed, parts, rule_of, series, shortened, wrapped
from pbmserver.games.name_lists.sources import may_be_anothers
from pbmserver.reading import Doubt, OrderPhrase, Parse, Statement, Token, has, sentences, talk
from pbmserver.ruleset import Problem, Reading

PLAYS = "Plays"
_ABOUT_CHANGES = ("WEEK", "NUMBER", "POSITION", "START", "BENCH", "REVISE")
_HOW = "Write a slot, a colon and its players, or: Start Smith for Jones."


def read(view: LeagueView, text: str, on_file: Sequence[str]) -> Reading:
    language = LineupLanguage(view)
    parsed = reading.parse(language, "\n".join(language.lexicon.without_sign_off(text)))
    _doubt_signature(parsed.statements)
    _trust_explained(parsed.statements)
    if split := view["scheme"]["split"]:
        _doubt_half_read_plays(parsed.statements, parsed.unread, split["total"])
    later, now = parsed.written_for, language.phase
    if later and now and later.rank > now.rank:
        week = later.title.removesuffix(" line-ups")
        fix = f"To send one ahead, put PHASE {week.lower()} on the line above it."
        parsed.problems.append(Problem(week, f"Line-ups are now for week {view['week']}. {fix}"))
        parsed.statements = []
    return reading.read(parsed, lambda: _LineupEditor(view, on_file))


def _doubt_signature(statements: list[Statement]) -> None:
    """A lone name at the end, below orders of another form, may be the writer's."""
    if len(statements) > 1 and rule_of(statements[-1]) == "mention" != rule_of(statements[-2]):
        above, last = statements[-2:]
        if last.paragraph != above.paragraph and not last.heading.topic and len(last.line.tokens) == 1:
            last.doubt = last.doubt or Doubt.UNCLEAR


def _trust_explained(statements: list[Statement]) -> None:
    """Despite unknown words, take "Start Elway against the Bears", and a whole split of the plays."""
    for it in statements:
        if it.phrase and it.doubt in (Doubt.UNCLEAR, Doubt.DENIAL) and not it.heading.doubt:
            rest = after(it)
            plain = talk.leads_order(it.lead, False) and not talk.cue(rest[1:]) and not _may_be_news(it)
            explained = plain and has(rest[:1], "CIRCUMSTANCE") and not has(rest, *_ABOUT_CHANGES)
            whole_split = len(it.phrase.words(it.phrase.parses[0], "PART")) == 2 and not rest
            own = it.doubt is Doubt.UNCLEAR and not has(it.lead, "NAME") and not may_be_anothers(it.lead)
            if explained or (whole_split and own):
                it.doubt = None


def _doubt_half_read_plays(statements: list[Statement], unread: Sequence[str], total: int) -> None:
    """In "20 passes, mostly runs", the unread words may change the plays, unless their number agrees."""
    for it in statements:
        if it.phrase and has(it.tokens, "PART") and shortened(it.sentence) in unread:
            own = next(each for each in sentences.split(it.line) if it.tokens[0] in each.tokens)
            rest = [word for word in own.words if word.start > it.tokens[0].start]
            numbers = [word.value for word in own.tokens if "NUMBER" in word.kinds]
            agrees = sum(int(each) for each in numbers if each.isdecimal() and len(each) < 6) == total
            if has(rest, "PART") and not (agrees or talk.is_reason(rest)):
                it.doubt = it.doubt or Doubt.UNCLEAR


def _may_be_news(statement: Statement) -> bool:
    """Say whether it is only such as "Elway plays"."""
    return len(statement.tokens) < 3 and bool(statement.tokens[0].names)


def orders(lineup: Lineup) -> dict[str, str]:
    lines = {slot: "; ".join(names) for slot, names in lineup["slots"].items()}
    lines[PLAYS] = plays.spelt(lineup["split"])
    return {label: value for label, value in lines.items() if value}


def from_orders(state: LeagueState, team: str, on_file: Sequence[str]) -> Lineup:
    if not on_file:
        return squads.standing(state, team)
    scheme, given = state["scheme"], parts(on_file)
    split = squads.split(scheme, int(given[PLAYS].split()[0])) if scheme["split"] else {}
    wanted: Lineup = {
        "slots": {slot: listed(given.get(slot, "")) for slot in scheme["slots"]},
        "split": split,
    }
    return squads.filled(scheme, state["players"], state["rosters"][team], wanted)


class _LineupEditor(Sheet):
    def __init__(self, view: LeagueView, on_file: Sequence[str]) -> None:
        super().__init__([*view["scheme"]["slots"], PLAYS], on_file)
        self._view, self._scheme, self._players = view, view["scheme"], player_lists(view)
        self._roster = view["rosters"][team_of(view)]
        self._standing = squads.standing(view, team_of(view))
        self._may_choose = True
        self._bench_paragraph: int | None = None
        """Names on the lines below "Bench: Smith" are on the bench too."""
        self._begin(on_file)

    def _begin(self, on_file: Sequence[str]) -> None:
        self._on_file, self._lineup = on_file, from_orders(self._view, team_of(self._view), on_file)
        self._selection = Selection(self._view, self._lineup["slots"])
        self._shares: dict[str, int] = {}
        self._confirmed = False

    def obey(self, statement: Statement) -> Sequence[str]:
        phrase, rule = statement.phrase, rule_of(statement)
        if phrase is None:
            self.problems.append(self._garbled(statement))
        elif rule == "plays":
            self._plays(statement, phrase)
        elif rule == "clear":
            self.cancel(replace(statement, phrase=None))
        elif rule == "same":
            if "LAST" in phrase.tokens[0].kinds and not self._selection.settle([], may_choose=False):
                self._begin(())
                self._confirmed = True
        else:
            self._change(statement, phrase)
        if not statement.doubt:
            return ()
        named = {PLAYS} if rule == "plays" else statement.names
        return [wrapped(order) for order in self.finish().taken if any(name in order for name in named)]

    def skip(self, statement: Statement) -> None:
        self._may_choose = False

    def cancel(self, statement: Statement) -> bool:
        if cleared := super().cancel(statement):
            self._begin(())
        return cleared

    def _garbled(self, statement: Statement) -> Problem:
        if has(statement.tokens, "PART", "PLAYS"):
            return plays.fault(self._scheme, shortened(statement.quote))
        strangers = " ".join(word.text for word in statement.tokens if talk.is_name(word) and not word.kinds)
        return (
            self._players.problem(strangers, (), self.problems)
            if strangers
            else Problem(statement.quote, _HOW)
        )

    def _plays(self, statement: Statement, phrase: OrderPhrase) -> None:
        shares = plays.shares(self._scheme, statement, phrase)
        if shares is None:
            self.problems.append(plays.fault(self._scheme, statement.quote))
        else:
            self._shares = shares if shares.keys() & self._shares.keys() else self._shares | shares

    def _change(self, statement: Statement, phrase: OrderPhrase) -> None:
        parse = max(phrase.parses, key=lambda each: each.rule == "trade")
        rule, selection = parse.rule, self._selection
        slot = next((word.value for word in phrase.words(parse, "POSITION")), "")
        benched = statement.heading.topic == BENCH or self._bench_paragraph == statement.paragraph
        listing = (
            rule == "sit" and has(phrase.tokens[1:2], "COLON", "DASH") and has(phrase.tokens[:1], "BENCH")
        )
        self._bench_paragraph = statement.paragraph if listing or (benched and rule == "mention") else None
        if (slot and slot not in selection.slots) or (rule == "fill" and statement.heading.topic == BENCH):
            self.problems.append(Problem(statement.quote, f"I cannot tell who is to start where. {_HOW}"))
            return
        if rule == "mention" and statement.heading.topic in selection.slots:
            slot = self._slot_above(statement.heading.topic, phrase, parse)
        coming = self._own(phrase.words(parse, "COMING", "NEW", "LISTED"), slot)
        replaced = [word for word in statement.replaces.tokens if word.names] if statement.replaces else []
        going = self._own(phrase.words(parse, "GOING", "OLD") or (replaced if coming else []), "")
        if coming is None or going is None:
            selection.spoilt |= {slot}
        elif listing or (benched and rule == "mention"):
            selection.sit([*going, *coming], ordered=False)
        elif rule == "sit":
            self._sit(going, phrase, parse)
        elif len(coming) == len(going) == 1:
            self._swap(statement.quote, coming[0], going[0], either_way=rule == "trade")
        else:
            selection.sit(going, ordered=False)
            if slot:
                selection.fill(slot, coming)
            else:
                selection.start(coming, revising=rule != "mention" or has(statement.lead, "REVISE"))

    def _slot_above(self, slot: str, phrase: OrderPhrase, parse: Parse) -> str:
        """Return a heading's slot, unless the list below it has gone on to other positions."""
        words = phrase.words(parse, "LISTED")
        return slot if all(any(self._selection.fits(it, slot) for it in word.names) for word in words) else ""

    def _sit(self, names: list[str], phrase: OrderPhrase, parse: Parse) -> None:
        # "Montana is out" may be only news, so it picks nobody in his place.
        news = bool(phrase.words(parse, "UNFIT", "OUT")) and bool(phrase.tokens[0].names)
        self._may_choose &= not news
        idle = [name for name in names if not self._selection.slot_of(name)]
        if idle and len(names) > 1:
            self.problems.append(Problem(series(idle), f"On your bench already. {_HOW}"))
        elif idle and not news:
            self.remarks.append(f"On your bench already: {idle[0]}.")
        self._selection.sit(names, ordered=not phrase.words(parse, "UNFIT"))

    def _swap(self, quote: str, new: str, old: str, *, either_way: bool) -> None:
        if new == old:
            reason = f'Of your players, both names fit only {new}. For a trade, write "Trade ... for ...".'
            self.problems.append(Problem(shortened(quote), reason))
            return
        selection = self._selection
        slot, other = selection.slot_of(old) or selection.vacated_by(old), selection.slot_of(new)
        if either_way and other and not slot:
            if old in squads.starters(self._standing):  # It may be an earlier letter, sent again.
                self.problems.append(
                    Problem(quote, f"{new} starts already. To undo that, write: Start {old} for {new}.")
                )
                return
            new, old, slot, other = old, new, other, None
        if not slot and not (other and selection.fits(old, other)):
            self.problems.append(Problem(shortened(quote), f"{old} is not in your line-up."))
        elif slot and not selection.fits(new, slot):
            self.problems.append(Problem(quote, f"{new} plays {self._view['players'][new]}, not {slot}."))
        elif slot and slot == other and either_way:
            self.problems.append(Problem(quote, f"Both start at {slot} already."))
        else:
            selection.swap(new, old, slot or other or "")
            if either_way and other and selection.fits(old, other):
                selection.swap(old, new, other)

    def _own(self, words: Sequence[Token], slot: str) -> list[str] | None:
        """Return the owner's players that these name, or None if any is not clear."""
        found = [self._player(word, slot) for word in words]
        self.problems += [each for each in found if isinstance(each, Problem)]
        names = [each for each in found if isinstance(each, str)]
        return names if len(names) == len(found) else None

    def _player(self, word: Token, slot: str) -> str | Problem:
        mine = [name for name in word.names if name in self._roster]
        fitting = [name for name in mine if not slot or self._selection.fits(name, slot)]
        if fitting:
            return (
                fitting[0] if len(fitting) == 1 else self._players.problem(word.text, fitting, self.problems)
            )
        spare = tuple(name for name in self._roster if slot and self._selection.fits(name, slot))[:6]
        if mine:
            return Problem(word.text, f"{mine[0]} plays {self._view['players'][mine[0]]}, not {slot}.", spare)
        is_anothers = any(name in roster for roster in self._view["rosters"].values() for name in word.names)
        fix = ' If you mean a trade, write "Trade Smith for Jones".' if is_anothers and not slot else ""
        return Problem(word.text, f"Not on your roster: {series(word.names, 3)}.{fix}", spare)

    def finish(self) -> Reading:
        problems: list[Problem] = []
        slots = self._selection.settle(problems, may_choose=self._may_choose and not self.problems)
        split = plays.split_of(self._scheme, self._shares) if self._shares else None
        if self._shares and not split:
            problems.append(plays.fault(self._scheme, plays.spelt(self._shares)))
        given = orders({"slots": slots, "split": split or {}})
        self.parts = orders(self._lineup) | given if given or self._confirmed else parts(self._on_file)
        self.taken = list(self.parts if self._confirmed else given)
        missing = () if self.parts else ("Your line-up (without one, your last stands)",)
        return replace(super().finish(), problems=tuple(problems), missing=missing)
