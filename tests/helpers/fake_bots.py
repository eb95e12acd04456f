"""Stand-ins for Diplomacy's strong bot, which takes a second for each seat."""

import os
import signal
import sys
import threading
from concurrent.futures import Future
from functools import partial

from pbmserver.games.diplomacy.board import board_named
from pbmserver.games.diplomacy.rules import Diplomacy
from pbmserver.service import bot_process, bot_runner
from tests.helpers.fault_switches import faults

_answer_questions = bot_process._answer_questions


def holds(view):
    """The easy bot never has all its units hold, so these orders show which bot played."""
    units = view["position"]["units"].get(view["power"], ()) if view["position"]["phase"][-1] == "M" else ()
    return "\n".join(f"{unit} H" for unit in units)


def rolls(view, dice):
    """Each unit moves where the dice say, so these orders show the seed. It suits only a movement phase."""
    orders = []
    for unit in view["position"]["units"][view["power"]]:
        places = sorted(board_named("standard").adjacency(unit[0])[unit[2:]])
        orders.append(f"{unit} - {places[dice.roll(len(places)) - 1]}")
    return "\n".join(orders)


class Holding:
    """Takes the place of `BotProcess`. It answers in this process, at once unless `stuck` is set."""

    def __init__(self, monkeypatch):
        self.asked, self.seeds, self.stuck, self.unanswered = [], [], False, []
        monkeypatch.setattr(bot_runner, "BotProcess", lambda on_answer: self)

    def ask(self, question):
        self.asked.append(view := question[1])
        self.seeds.append(question[2])
        self.unanswered.append((answer := Future(), view))
        if not self.stuck:
            self.release()
        return answer

    def release(self):
        while self.unanswered:
            answer, view = self.unanswered.pop()
            answer.set_result(holds(view))

    def rest(self):
        pass


def in_child(monkeypatch, fault, flag=None):
    """Give the real child process a bot with a fault. It creates the file `flag` when the fault strikes."""
    monkeypatch.setattr(bot_process, "_answer_questions", partial(_answer_faultily, fault, flag))


def _answer_faultily(fault, flag, parent):
    def strong_bot(rules, view, dice):
        first = flag and not flag.exists()
        if flag:
            flag.touch()
        if fault == "hangs":
            threading.Event().wait()
        if fault == "crashes" or (fault == "killed once" and first):
            os.kill(os.getpid(), signal.SIGKILL)
        if fault == "raises":
            raise ZeroDivisionError
        if fault == "rolls":
            return rolls(view, dice)
        return "A Paris - Moscow" if fault == "talks nonsense" else holds(view)

    Diplomacy.strong_bot = strong_bot
    _answer_questions(parent)


def answer_as_switched(parent):
    """The bot's process for a `ServerProcess`. The fault "Italy's bot hangs" stops it in mid-thought."""

    def strong_bot(rules, view, dice):
        if f"{view['seat']}'s bot hangs" in faults():
            print(f"The stuck bot runs as process {os.getpid()}", file=sys.stderr, flush=True)
            threading.Event().wait()
        return rolls(view, dice)

    Diplomacy.strong_bot = strong_bot
    _answer_questions(parent)
