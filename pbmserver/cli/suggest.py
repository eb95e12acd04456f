"""`suggest`: the Diplomacy bot on its own."""

import json
import sys
from typing import Any, BinaryIO

import click

from pbmserver.cli.shared.json_lines import numbered_lines
from pbmserver.games.diplomacy.bots.strong import choose_orders
from pbmserver.games.diplomacy.checks import PositionError, check_spelling, checked_position, checked_power


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
def suggest(file: BinaryIO) -> None:
    """Suggest Diplomacy orders for positions from FILE or standard input, one JSON object a line.

    Writes a line for each, with the "orders" that the default bot would play. The same line always gives
    the same orders, and "seed" is 0 if left out. A line that cannot be used gets an "error" too, and the
    exit status is then 1.

    \b
    Example:
      pbmserver suggest positions.jsonl
    where a line is like:
      {"position": {"phase": "S1901M", "units": {"FRANCE": ["A PAR"]}},
       "power": "FRANCE", "seed": 1}
    """
    failed = False
    for number, line in numbered_lines(file):
        answer: dict[str, Any]
        try:
            answer = {"orders": _orders(line)}
        except PositionError as error:
            failed = True
            answer = {"orders": [], "error": f"line {number}: {error}"}
            click.echo(f"Error: {answer['error']}", err=True)
        print(json.dumps(answer), flush=True)
    if failed:
        sys.exit(1)


def _orders(line: str) -> list[str]:
    try:
        case = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise PositionError(f"not JSON ({error}); write each case as one object on one line") from None
    if not isinstance(case, dict) or not isinstance(case.get("power"), str):
        raise PositionError('a case must be an object with a "position", a string for "power", and a "seed"')
    seed = case.get("seed", 0)
    if type(seed) not in (int, str):
        raise PositionError('"seed" must be a whole number or a string')
    if isinstance(written := case.get("position"), dict):
        check_spelling(written)
    position = checked_position(written)
    return list(map(str, choose_orders(position, checked_power(position.board, case["power"]), seed)))
