"""`parse`: the Diplomacy order reader on its own."""

import json
import sys
from dataclasses import asdict
from typing import Any, BinaryIO

import click

from pbmserver.cli.shared.json_lines import numbered_lines
from pbmserver.games.diplomacy.checks import PositionError, checked_position, checked_power
from pbmserver.games.diplomacy.reading import read
from pbmserver.ruleset import Problem


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
def parse(file: BinaryIO) -> None:
    """Read Diplomacy orders from FILE or standard input, one JSON object a line.

    Writes a line for each, with the "orders" that a letter of that text would put on file, the "problems"
    that its writer would be told of, the "unread" sentences, the "queried" orders, and "remarks". A line
    that cannot be used gets an "error" too, and the exit status is then 1.

    \b
    Example:
      pbmserver parse letters.jsonl
    where a line is like:
      {"position": {"phase": "S1901M", "units": {"FRANCE": ["A PAR"]}},
       "power": "FRANCE", "text": "Paris to Burgundy"}
    """
    failed = False
    for number, line in numbered_lines(file):
        try:
            answer = _answer(line)
        except PositionError as error:
            failed = True
            message = f"line {number}: {error}"
            click.echo(f"Error: {message}", err=True)
            answer = {
                "orders": [],
                "problems": [asdict(Problem(line[:60], message))],
                "unread": [],
                "queried": [],
                "error": message,
            }
        print(json.dumps(answer), flush=True)
    if failed:
        sys.exit(1)


def _answer(line: str) -> dict[str, Any]:
    try:
        case = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise PositionError(f"not JSON ({error}); write each case as one object on one line") from None
    if not isinstance(case, dict) or not all(isinstance(case.get(key), str) for key in ("power", "text")):
        raise PositionError('a case must be an object with a "position", and strings for "power" and "text"')
    position = checked_position(case.get("position"))
    reading = read(position, checked_power(position.board, case["power"]), case["text"])
    problems = [asdict(problem) for problem in reading.problems]
    return {
        "orders": reading.orders,
        "problems": problems,
        "unread": reading.unread,
        "queried": reading.queried,
        "remarks": reading.remarks,
    }
