"""The `pbmserver` command."""

from importlib import import_module

import click

# Each command's module is imported only when it runs: `deliver` and `adjudicate` must start quickly.
_MODULES = {
    "demo": "demo",
    "init": "starting",
    "login": "starting",
    "check": "setup",
    "serve": "serve",
    "deliver": "deliver",
    "tick": "tick",
    "gm": "games",
    "show": "games",
    "export": "games",
    "verify": "verify",
    "publish": "publish",
    "health": "watching",
    "metrics": "watching",
    "queue": "queues",
    "retry": "queues",
    "release": "queues",
    "discard": "queues",
    "backup": "keeping",
    "restore": "keeping",
    "erase": "keeping",
    "adjudicate": "adjudicate",
    "parse": "parse",
    "playtest": "playtest",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{_MODULES[cmd_name]}"), cmd_name)
        return command


@click.group(cls=_Commands)
@click.version_option(package_name="pbmserver")
def main() -> None:
    """Run play-by-mail games by email. Try `pbmserver demo` first."""
