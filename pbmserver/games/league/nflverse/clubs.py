"""The NFL's teams, as nflverse abbreviates them and as people name them."""

from pbmserver.reading.names import key

_CLUBS = {
    "ARI": ("Arizona", "Cardinals", "ARZ"),
    "ATL": ("Atlanta", "Falcons"),
    "BAL": ("Baltimore", "Ravens"),
    "BUF": ("Buffalo", "Bills"),
    "CAR": ("Carolina", "Panthers"),
    "CHI": ("Chicago", "Bears"),
    "CIN": ("Cincinnati", "Bengals"),
    "CLE": ("Cleveland", "Browns"),
    "DAL": ("Dallas", "Cowboys"),
    "DEN": ("Denver", "Broncos"),
    "DET": ("Detroit", "Lions"),
    "GB": ("Green Bay", "Packers"),
    "HOU": ("Houston", "Texans"),
    "IND": ("Indianapolis", "Colts"),
    "JAX": ("Jacksonville", "Jaguars", "JAC"),
    "KC": ("Kansas City", "Chiefs"),
    "LA": ("Los Angeles", "Rams", "LAR", "LA Rams", "STL"),
    "LAC": ("Los Angeles", "Chargers", "LA Chargers", "SD"),
    "LV": ("Las Vegas", "Raiders", "OAK"),
    "MIA": ("Miami", "Dolphins"),
    "MIN": ("Minnesota", "Vikings"),
    "NE": ("New England", "Patriots"),
    "NO": ("New Orleans", "Saints"),
    "NYG": ("New York", "Giants", "NY Giants"),
    "NYJ": ("New York", "Jets", "NY Jets"),
    "PHI": ("Philadelphia", "Eagles"),
    "PIT": ("Pittsburgh", "Steelers"),
    "SEA": ("Seattle", "Seahawks"),
    "SF": ("San Francisco", "49ers", "Niners"),
    "TB": ("Tampa Bay", "Buccaneers", "Bucs"),
    "TEN": ("Tennessee", "Titans"),
    "WAS": ("Washington", "Commanders", "WSH"),
}
"""Each has its place, its nickname, and any other names."""
CODES = frozenset(_CLUBS)
_CODES = {
    key(name): code
    for code, (place, nickname, *others) in _CLUBS.items()
    for name in (code, place, nickname, f"{place} {nickname}", *others)
    if name not in ("Los Angeles", "New York")
}


def named(text: str) -> str:
    """Return the abbreviation of the team that the text names, or "" if it names none."""
    return _CODES.get(key(text), "")


def code(text: str) -> str:
    """Like `named`, for text that is known to be a team. A new team keeps its own abbreviation."""
    return named(text) or text.upper()
