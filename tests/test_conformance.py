import pytest

from pbmserver import rulesets
from pbmserver.conformance import check


@pytest.mark.parametrize("name", rulesets.names())
def test_every_ruleset_of_ours_conforms(name):
    check(rulesets.find(name), seeds=1, phases=24)
