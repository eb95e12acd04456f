"""Kinds of value that the server's own tables share."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, ValidationInfo

from pbmserver.config.settings import readable_by


def endpoint(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535 or any(mark in host for mark in "/@ "):
        shown = text.rpartition("@")[2]  # A pasted URL may begin with a password.
        raise ValueError(f'"{shown}" is not a host and port. Write it like "127.0.0.1:8025".')
    return host.strip("[]"), int(port)


def _from_folder(path: Path, info: ValidationInfo) -> Path:
    assert info.context is not None
    return Path(info.context["folder"]) / path.expanduser()


Endpoint = Annotated[str, readable_by(endpoint)]
ConfigPath = Annotated[Path, AfterValidator(_from_folder)]
