import pytest

from tests.helpers.manual import tabled_commands
from tests.helpers.server import address


@pytest.fixture
def team(club):
    club.start('teams = { france = ["bob@example.org", "cy@example.org"] }\npress = "none"')
    club.reply("France", "ASSIGN Paris, Brest TO bob\nASSIGN FRONT Spain, Marseilles TO cy")
    return club


def test_a_subordinate_orders_only_their_own_units(team):
    team.reply("cy", "A Mar - Spa")
    receipt = team.reply("bob", "A Par - Bur\nA Mar - Pie\nF Lon - Nth")

    assert team.orders("France") == ["A MAR - SPA", "A PAR - BUR"] and team.orders("England") == []
    assert "cy@example.org commands it" in receipt


@pytest.mark.parametrize("text", ["All units hold", "Cancel all my orders", "Cancel A Mar - Spa", "CLEAR"])
def test_a_sweeping_order_leaves_the_rest_of_the_team_alone(team, text):
    team.reply("cy", "A Mar - Spa")
    team.reply("bob", text)

    assert "A MAR - SPA" in team.orders("France")


@pytest.mark.parametrize(
    "text", ["DRAW", "BUILDS: A Par", "PHASE F1901M\nA Mar H", "ASSIGN Mar TO bob", "ENLIST x@example.org"]
)
def test_the_rest_is_for_the_commander(team, text):
    assert "only your commander" in team.reply("bob", text)


def test_the_commander_covers_for_the_silent_and_overrides_those_who_wrote(team):
    team.reply("cy", "A Mar - Pie")
    team.tick("2031-03-06 18:00Z")
    assert "bob@example.org has sent no orders" in team.last("France", "Cover")
    assert team.mails_to("bob", "Reminder") and not team.mails_to("cy", "Reminder")

    team.reply("France", "A Par H\nF Bre H\nA Mar - Spa")
    team.reply("bob", "A Par - Bur")
    assert "Marseilles - Spain" in team.last("cy", "overridden")
    assert "has overridden" in team.reply("cy", "A Mar - Pie")
    assert team.orders("France") == ["A MAR - SPA", "A PAR - BUR", "F BRE H"]

    team.reply("France", "OVERRIDE\nF Bre - Mao")
    team.reply("bob", "F Bre - Eng")
    assert "F BRE - MAO" in team.orders("France")


def test_a_unit_keeps_its_subordinate_and_a_front_its_places(team):
    team.reply("bob", "A Par - Gas")
    team.reply("cy", "A Mar - Bur")
    team.play(but=["France"])
    results = team.last("bob", "S1901M Results")
    assert "A Gascony holds" in results and "A Burgundy holds" not in results

    team.reply("bob", "A Gas - Spa")
    assert "for your commander" in team.reply("cy", "A Bur - Mun")
    assert team.orders("France") == ["A GAS - SPA"]


def test_team_mail_stays_in_the_team_and_is_never_an_order(team):
    team.reply("bob", "PRESS TO TEAM\nLet us stab Italy.\nA Par - Bur\nENDPRESS")
    team.reply("cy", "Agreed, stab away.", team.last("cy", "Team mail"))
    team.reply("bob", "PRESS TO Italy\nWe stab you.\nENDPRESS")

    told = {mail.to for mail in team.mails if "stab" in mail}
    assert told == set(map(address, ["France", "bob", "cy"])) and team.orders("France") == []
    assert "stab" not in team.cli("export", "heron").output


def test_a_recruit_joins_by_mail_and_a_dismissed_one_can_order_nothing(team):
    team.reply("France", "ENLIST dee@example.org\nENLIST italy@example.org\nDISMISS bob")
    team.reply("dee", "CONFIRM", team.write("dee", "JOIN heron") or team.last("dee"))
    team.reply("Italy", "JOIN heron")
    team.reply("France", "ASSIGN Paris TO dee")

    team.reply("bob", "A Par - Pic")
    team.reply("Italy", "A Par - Gas")
    team.reply("dee", "A Par - Bur")

    assert team.orders("France") == ["A PAR - BUR"]
    assert not team.mails_to("Italy", "team")


def test_a_team_is_at_most_twelve(club):
    team = ", ".join(f'"p{number}@example.org"' for number in range(11))
    club.start(f"teams = {{ france = [{team}] }}")
    assert "at most 12" in club.reply("France", "ENLIST dee@example.org")

    club.edit('"p0@', '"dee@example.org", "p0@')
    assert "at most 12" in club.cli("check").output


@pytest.mark.parametrize("line", tabled_commands("teams"))
def test_the_manuals_commands_are_obeyed(team, line):
    body = "Hello." if line.startswith("PRESS") else ""
    assert "Not " not in team.reply("France", f"{line}\n{body}")
