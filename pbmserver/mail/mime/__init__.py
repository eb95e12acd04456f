"""MIME parsing. `parse` builds a letter's tree once for all its readers; `head` reads only the headers."""

from pbmserver.mail.mime.parts import Part, head
from pbmserver.mail.mime.tree import Tree, parse

__all__ = ["Part", "Tree", "head", "parse"]
