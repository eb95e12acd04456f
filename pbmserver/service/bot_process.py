"""Runs a ruleset's `strong_bot` in a child process, so that a hung or crashing bot harms nothing else."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread, Timer

from pbmserver import rulesets
from pbmserver.dice import seeded
from pbmserver.ruleset import View
from pbmserver.service.child_process import ChildDied, ChildProcess, Parent

log = logging.getLogger(__name__)

LONGEST_THOUGHT_SECONDS = 600.0
"""For one seat. A bot counts its effort in work, so this must catch only one that is stuck.

A large map takes about 5 s of CPU, and a slow machine that is also busy may take twenty times as long.
"""

Question = tuple[str, View, tuple[str, str]]
"""A ruleset's name, one seat's view, and the seed of the dice."""


def _answer_questions(parent: Parent) -> None:
    while question := parent.call("next_question"):
        rules, view, seed = question
        try:
            text = rulesets.find(rules).strong_bot(view, seeded(*seed))
        except Exception:
            log.exception("A bot of %s failed", rules)
            text = None
        parent.call("answered", text if isinstance(text, str) else None)


class BotProcess:
    """Takes one question at a time. The child starts with the first, and stays until `rest`."""

    def __init__(self, on_answer: Callable[[], object]) -> None:
        self._on_answer = on_answer
        self._child: _Child | None = None

    def ask(self, question: Question) -> "Future[str | None]":
        """The result is None if the bot raised an error, and `ChildDied` if it crashed or hung."""
        if self._child is None or self._child.dead:
            self._child = _Child()
        answer: Future[str | None] = Future()
        answer.add_done_callback(lambda _: self._on_answer())
        self._child.questions.put((question, answer))
        return answer

    def rest(self) -> None:
        """End the child, even in mid-thought."""
        if child := self._child:
            self._child = None
            child.end()


class _Child:
    """The child's supervisor, on a thread of its own."""

    def __init__(self) -> None:
        self.questions: SimpleQueue[tuple[Question, Future[str | None]] | None] = SimpleQueue()
        self.dead = False
        self._process = ChildProcess("bot")
        self._asked: tuple[Question, Future[str | None]] | None = None
        self._timer: Timer | None = None
        self._ending = self._hung = False
        self._deaths = 0
        self._thread = Thread(target=self._run, name="bot", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        while self._wait_for_question():
            self._start_timer()  # It may hang while it starts, too.
            try:
                self._process.run(self, _answer_questions)
            except ChildDied as death:
                self._stop_timer()
                self._deaths += 1
                # A first death may have come from outside, so the question is asked again.
                if self._asked and (self._hung or self._deaths > 1) and not self._ending:
                    self.dead = True
                    self._asked[1].set_exception(ChildDied("it took too long") if self._hung else death)
                    return
                self._hung = False
        self._stop_timer()

    def _wait_for_question(self) -> bool:
        if not self._ending:
            self._asked = self._asked or self.questions.get()
        return not self._ending

    def next_question(self) -> Question | None:
        """Called by the child. None tells it to end."""
        if not self._wait_for_question() or self._asked is None:
            return None
        self._start_timer()
        return self._asked[0]

    def answered(self, text: str | None) -> None:
        """Called by the child."""
        self._stop_timer()
        asked, self._asked, self._deaths = self._asked, None, 0
        if asked:
            asked[1].set_result(text)

    def _start_timer(self) -> None:
        self._stop_timer()
        self._timer = Timer(LONGEST_THOUGHT_SECONDS, self._time_out)
        self._timer.daemon = True
        self._timer.start()

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _time_out(self) -> None:
        self._hung = True
        self._process.kill()

    def end(self) -> None:
        self._ending = True
        self.questions.put(None)
        while self._thread.is_alive():  # The process may only now be starting.
            self._process.kill()
            self._thread.join(0.1)
