"""The manual's examples. Those for orders, maps and mail systems run beside the tests of their topics."""

import re
import shlex
import tomllib
from pathlib import Path

import click
import pytest

from pbmserver import config
from pbmserver.cli import main
from pbmserver.config.policy import KEYS
from pbmserver.core.parsing import game_script
from tests.helpers.manual import PAGES, blocks, tabled_commands
from tests.helpers.server import JUDGE, game_table

MANUAL = "\n".join(PAGES.values())
COMMANDS = {
    name: main.get_command(click.Context(main), name) for name in main.list_commands(click.Context(main))
}


@pytest.fixture
def permissive_server(club):
    """A game that allows everything, one that is forming, and a server on which anybody may create more."""
    settings = 'identity = "sender"\npress = "white/grey"\nfake_press = true\ndraws = "listed"'
    club.configure(
        game_table("heron", settings), game_table("crane", settings, players=()), server='creators = "*"'
    )
    club.tick()
    return club


@pytest.mark.parametrize(("who", "text"), blocks(r"text letter (\w+)"))
def test_a_letter_is_obeyed_whole(permissive_server, who, text):
    receipt = permissive_server.write(who, text, subject="" if who == "newcomer" else "heron")

    assert not re.search("Not |not support|held no|Nothing", receipt.text), receipt


@pytest.mark.parametrize(
    ("who", "line"),
    [("France", line) for line in tabled_commands("playing")]
    + [("gm", line) for line in tabled_commands("gm")],
)
def test_a_command_in_a_table_is_understood(permissive_server, who, line):
    (command,) = game_script.read(line, lambda name: name in ("heron", "crane")).commands
    body = "Hello." if command.name in game_script.PRESS else ""
    answer = permissive_server.write(who, f"{line}\n{body}", subject="heron")

    assert command.name != "orders"
    assert not re.search("cannot be read|can read|not support|no power in|Not sent|held no", answer.words), (
        answer
    )


@pytest.mark.parametrize("text", blocks("toml", "gm", "config", "operations", "site", "referee", "teams"))
def test_a_config_passes_check(club, text):
    tables = tomllib.loads(text)
    if "address" not in tables.get("server", {}):
        text = f'[server]\naddress = "{JUDGE}"\n' + text.replace("[server]", "")
    club.path.write_text(text)

    assert "is good" in club.cli("check").output


def command_lines():
    text = "\n".join([*blocks("sh"), *(command.help for command in COMMANDS.values())])
    lines = re.findall(r"(?m)^\s*(?:\"\|)?pbmserver ([^#>|\"\n]*)", text.replace("\\\n", " "))
    return sorted({line.strip() for line in lines})


@pytest.mark.parametrize("line", command_lines())
def test_a_command_line_parses(line, tmp_path, monkeypatch):
    name, *arguments = shlex.split(line)
    monkeypatch.chdir(tmp_path)
    for file in filter(re.compile(r"[\w.-]+\.(jsonl?|db|csv)").fullmatch, arguments):
        Path(file).touch()

    with COMMANDS[name].make_context(name, arguments) as context:
        assert context.params


@pytest.mark.parametrize(
    "line", [line for line in command_lines() if re.match("(gm|show|export|publish) ", line)]
)
def test_a_command_line_about_a_game_runs(club, line, monkeypatch):
    monkeypatch.chdir(club.folder)
    name, *arguments = shlex.split(line)

    assert club.start().cli(name, *arguments).exit_code == 0


def test_every_command_has_an_example_and_a_place_in_the_manual():
    for name, command in COMMANDS.items():
        assert f"pbmserver {name}" in command.help
        assert re.search(f"(pbmserver |`){name}\\b", MANUAL), name


def test_every_config_key_is_in_the_manual():
    for key in (
        *KEYS,
        *config.ServerSettings.model_fields,
        *config.Receive.model_fields,
        *config.Send.model_fields,
    ):
        assert re.search(rf"`(\w+\.)?{key}`", MANUAL), key


def test_every_link_leads_somewhere():
    for path, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (path.parent / file).resolve() if file else path
            assert target.exists(), (path.name, file)
            headings = re.findall(r"(?m)^#+ (.*)", PAGES.get(target, ""))
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
            ]
