"""`adjudicate`: the Diplomacy rules on their own."""

import json
import sys
from typing import BinaryIO

import click

from pbmserver.cli.shared.json_lines import numbered_lines
from pbmserver.games.diplomacy.cases import run_case
from pbmserver.games.diplomacy.checks import PositionError


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
def adjudicate(file: BinaryIO) -> None:
    """Adjudicate Diplomacy cases from FILE or standard input, one JSON object a line.

    Writes a line for each case, with the position after each of its steps. A case that cannot be read
    gets a line with an "error" instead, and the exit status is then 1.

    \b
    Example:
      pbmserver adjudicate cases.jsonl
    where a line is like:
      {"id": 1, "phase": "S1901M", "units": {"FRANCE": ["A PAR"]},
       "steps": [{"orders": {"FRANCE": ["A PAR - BUR"]}}]}
    """
    failed = False
    for number, line in numbered_lines(file):
        case = None
        try:
            case = _decode(line)
            answer = run_case(case)
        except PositionError as error:
            failed = True
            message = f"line {number}: {error}"
            click.echo(f"Error: {message}", err=True)
            answer = json.dumps({"id": case.get("id") if isinstance(case, dict) else None, "error": message})
        print(answer, flush=True)
    if failed:
        sys.exit(1)


def _decode(line: str) -> object:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        problem = f"{error.msg} at column {error.colno}"
    except (ValueError, RecursionError):
        problem = "a number is too long or the nesting too deep"
    raise PositionError(f"not JSON ({problem}); write each case as one object on one line")
