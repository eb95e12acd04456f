import os
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

from pbmserver import rulesets
from pbmserver.conformance import check
from pbmserver.games.referee.rules import Referee
from pbmserver.ruleset import Outcome


@pytest.mark.parametrize("name", rulesets.names())
def test_every_ruleset_of_ours_conforms(name):
    check(rulesets.find(name), seeds=1, phases=24)


class Peeking(Referee):
    def view(self, state, seat):
        return super().view(state, seat) | {"all": state["hands"] if seat == "Axis" else None}


class Forgetful(Referee):
    def read(self, view, text, on_file, partners=()):
        return super().read(view, text, ())


class Fickle(Referee):
    calls = count()

    def resolve(self, state, orders, dice):
        return Outcome(super().resolve(state, orders, dice).state | {"luck": next(self.calls)})


class Unstorable(Referee):
    def start(self, options, seats, dice):
        return Outcome(super().start(options, seats, dice).state | {"pair": (1, 2)})


class Careless(Referee):
    def resolve(self, state, orders, dice):
        state["touched"] = True
        return super().resolve(state, orders, dice)


class Undeclared(Referee):
    def configure(self, options, load):
        return replace(super().configure(options, load), secrets=False)


@pytest.mark.parametrize(
    ("rules", "fault"),
    [
        (Peeking, "Axis can see secret roll"),
        (Forgetful, "empty letter changes"),
        (Fickle, "two answers"),
        (Unstorable, "does not survive JSON"),
        (Careless, "changed its arguments"),
        (Undeclared, "needs Setup.secrets"),
    ],
)
def test_the_suite_catches_a_faulty_ruleset(rules, fault):
    with pytest.raises(AssertionError, match=fault):
        check(rules())


def test_a_ruleset_from_another_package_installs_conforms_and_plays_by_mail(tmp_path):
    source = shutil.copytree(Path(__file__).parent / "example", tmp_path / "source")

    def python(*arguments):
        env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        run = subprocess.run(
            [sys.executable, *arguments], env=env, cwd=tmp_path, capture_output=True, text=True
        )
        assert run.returncode == 0, run.stderr
        return run.stdout

    python(
        "-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "--target", "site", source
    )
    python("-c", "import bidding, pbmserver.conformance as c; c.check(bidding.Bidding())")
    played = python("-m", "pbmserver", "demo", "--rules", "bidding", "--out", "demo")

    assert "takes the prize" in played and "has won" in played
