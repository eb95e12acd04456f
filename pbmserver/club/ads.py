"""Opponents wanted: ads, the matches between them, relayed replies, and the games that come of it."""

from pbmserver.club import games, named_games, script, zine
from pbmserver.club.context import ClubContext
from pbmserver.club.records import Contact, Person, Piece
from pbmserver.club.request import ClubRequest, Reply, quoted, verb
from pbmserver.club.script import ClubCommand, ClubScript
from pbmserver.config.club import Pattern
from pbmserver.config.policy import seat_named
from pbmserver.config.settings import SettingError
from pbmserver.core.commands import creating
from pbmserver.core.identity.accounts import new_seed
from pbmserver.core.notify.envelope import Rank
from pbmserver.core.notify.templates import Phrase
from pbmserver.dice import seeded

MAX_WORDS = 50
MAX_CHARACTERS = 600
MAX_GAMES = 8
MAX_DETAIL = 40
MAX_MATCHES = 10
MAX_MESSAGE = 8000
_ANY = ("", "any", "either", "all", "both")


def _bad_ad(text: str, named: list[str], details: list[str]) -> Phrase | None:
    words = sum(any(map(str.isalnum, word)) for word in text.split())
    if not words:
        return Phrase("zine.empty", command="ad")
    if words > MAX_WORDS:
        return Phrase("ads.too_many_words", words=words, most=MAX_WORDS)
    if len(text) > MAX_CHARACTERS:
        return Phrase("zine.too_long", length=len(text), most=MAX_CHARACTERS)
    if len(named) > MAX_GAMES or any(len(detail) > MAX_DETAIL for detail in (*named, *details)):
        return Phrase("ads.long_details", games=MAX_GAMES, most=MAX_DETAIL)
    return None


@verb("ad", who="subscriber")
def _place(request: ClubRequest, command: ClubCommand) -> Reply:
    club, person = request.club, request.person
    named = script.listed(command.details.get("games", ""))
    side, level = (" ".join(command.details.get(key, "").split()) for key in ("side", "level"))
    if fault := _bad_ad(command.text, named, [side, level]):
        return [fault]
    issue = zine.issue_for_ad(club, request.arrived)
    rivals = [
        old
        for old in club.records.of(Piece, request.address)
        if old.sort == "ad" and old.issue is None and zine.issue_for_ad(club, old.arrived) == issue
    ]
    # A held letter keeps its place in time, so it must not undo a later one.
    if later := next((old for old in rivals if old.arrived > request.arrived), None):
        return [Phrase("ads.overtaken", ad=later)]
    for old in rivals:
        club.records.delete(old)
    ad = Piece(
        number=club.records.next_number(Piece),
        sort="ad",
        person=person.id,
        arrived=request.arrived,
        text=command.text,
        approved=True,
        games=named,
        side=side,
        level=level,
    )
    club.records.put(ad)
    missed = next(zine.coming(club)).ads_close if issue.number > club.state.number else None
    facts = {"number": issue.number, "date": issue.date, "missed": missed, "replaced": rivals}
    placed = Phrase("ads.placed", ad=ad, **facts)
    live = [piece for piece in club.records.all(Piece) if zine.is_live(club, piece)]
    known = named_games.known(club, live)
    asked, refused = map(club.censor, named_games.in_ad(ad, known))
    matches = Phrase("ads.matches", count=_introduce(club, ad, live, known), games=asked, refused=refused)
    return [placed, _shown(club, ad), matches]


def _shown(club: ClubContext, ad: Piece) -> str:
    return quoted(club.render("ad", ad=club.named(zine.printed(club, ad))))


def _bare(text: str) -> str:
    bare = "".join(filter(str.isalnum, text.casefold()))
    return "" if bare in _ANY else bare


def shared_games(one: Piece, other: Piece, known: list[str]) -> list[str]:
    """Return the games on which two ads match: none if they want the same side, or unlike levels."""
    same_side = _bare(one.side) and _bare(one.side) == _bare(other.side)
    unlike = len({_bare(one.level), _bare(other.level)} - {""}) > 1
    if same_side or unlike:
        return []
    theirs = {named_games.key(game) for game in named_games.in_ad(other, known).asked if _bare(game)}
    return [game for game in named_games.in_ad(one, known).asked if named_games.key(game) in theirs]


def _introduce(club: ClubContext, ad: Piece, live: list[Piece], known: list[str]) -> int:
    """Tell both writers of each match, unless the two are in touch already. Return how many there were."""
    count = 0
    for other in reversed(live):
        if other.person == ad.person or count >= MAX_MATCHES:
            continue
        contact = Contact(people=(ad.person, other.person), sides={p.person: p.side for p in (ad, other)})
        if (common := shared_games(ad, other, known)) and not club.records.get(Contact, contact.key):
            count += 1
            club.records.put(contact)
            for own, theirs in ((ad, other), (other, ad)):
                reader, writer = (club.records.get(Person, piece.person) for piece in (own, theirs))
                assert reader and writer, "a person's ads are erased with them"
                phrase = Phrase("ads.match", name=writer.called, own=own, games=club.censor(common))
                club.tell(reader.address, phrase, _shown(club, theirs), _footer(club, writer), peer=writer.id)
    return count


def _footer(club: ClubContext, writer: Person) -> Phrase:
    return Phrase("ads.footer", name=writer.called, games=list(club.state.games))


@verb("reply", who="subscriber")
def _reply(request: ClubRequest, command: ClubCommand) -> Reply:
    club, person = request.club, request.person
    ad = club.records.get(Piece, command.numbers[0])
    if ad is None or not zine.is_live(club, ad):
        return [Phrase("ads.no_such_ad", number=command.numbers[0], was=bool(ad and ad.sort == "ad"))]
    if ad.person == person.id:
        return [Phrase("ads.your_own")]
    if ad.issue is None:
        return [Phrase("ads.not_printed", number=ad.number)]
    contact = Contact(people=(person.id, ad.person))
    contact = club.records.get(Contact, contact.key) or contact
    contact.sides[ad.person] = ad.side
    club.records.put(contact)
    return _relay(request, ad.person, command.text, ad.number)


def is_message(request: ClubRequest, written: ClubScript) -> bool:
    """Say whether a letter answers another reader, with words that are meant for them."""
    return (
        "peer" in request.thread and any(map(str.strip, written.chat)) and not written.first("stop", "reply")
    )


def pass_on(request: ClubRequest, text: str) -> Reply:
    return _relay(request, request.thread["peer"], text, None)


def _in_touch(request: ClubRequest, peer: int | None) -> tuple[Contact, Person] | Phrase:
    files, person = request.club.records, request.person
    if peer is None:
        return Phrase("ads.no_peer")
    contact, other = files.get(Contact, Contact(people=(person.id, peer)).key), files.get(Person, peer)
    if contact is None or other is None or peer in contact.stopped_by:
        return Phrase("ads.out_of_touch")
    # Whoever stopped it may take it up again.
    contact.stopped_by = []
    files.put(contact)
    return contact, other


def _relay(request: ClubRequest, peer: int, text: str, number: int | None) -> Reply:
    if isinstance(found := _in_touch(request, peer), Phrase):
        return [found]
    if not text.strip():
        return [Phrase("zine.empty", command="reply")]
    if len(text) > MAX_MESSAGE:
        return [Phrase("zine.too_long", length=len(text), most=MAX_MESSAGE)]
    person, other = request.person, found[1]
    phrase = Phrase("ads.message", name=person.called, number=number)
    words = quoted(zine.own_words(request.club, text, person.address))
    footer = _footer(request.club, person)
    request.club.tell(other.address, phrase, words, footer, rank=Rank.PRESS, peer=person.id)
    return [Phrase("ads.relayed", name=other.called)]


@verb("stop", who="proven")
def _stop(request: ClubRequest, command: ClubCommand) -> Reply:
    if (peer := request.thread.get("peer")) is None:
        return [Phrase("ads.no_peer")]
    contact = Contact(people=(request.person.id, peer))
    before = request.club.records.get(Contact, contact.key) or contact
    contact.stopped_by = sorted({*before.stopped_by, request.person.id})
    request.club.records.put(contact)
    return [Phrase("ads.stopped")]


@verb("play", who="proven")
def _play(request: ClubRequest, command: ClubCommand) -> Reply:
    club, person, patterns = request.club, request.person, request.club.state.games
    if isinstance(found := _in_touch(request, request.thread.get("peer")), Phrase):
        return [found]
    contact, other = found
    # A bare PLAY accepts the offer that it answers, and not one that has replaced it since.
    name = (
        command.words or request.thread.get("offer") or (next(iter(patterns)) if len(patterns) == 1 else "")
    )
    if name not in patterns:
        return [Phrase("ads.which_game", games=list(patterns))]
    hidden = bool(patterns[name].written.get("anonymous"))
    if contact.offers.get(other.id) == name:
        return _start(request, contact, other, name)
    phrase = Phrase("ads.offer", name=person.called, game=name, hidden=hidden)
    club.tell(other.address, phrase, rank=Rank.PRESS, peer=person.id, offer=name)
    contact.offers[person.id] = name
    club.records.put(contact)
    return [Phrase("ads.offered", name=other.called, game=name, hidden=hidden)]


def _start(request: ClubRequest, contact: Contact, other: Person, kind: str) -> Reply:
    club, pattern = request.club, request.club.state.games[kind]
    people = _seated(contact, [request.person, other], pattern)
    playing = (club.context.store.games.of_member(one.address, creating.MAX_GAMES) for one in people)
    if any(sum(listed.values()) >= creating.MAX_GAMES for listed in playing):
        return [Phrase("ads.too_many_games", most=creating.MAX_GAMES)]
    name, _ = games.free_name(club, kind, 0)
    try:
        games.start(club, name, pattern, [one.address for one in people], "")
    except SettingError as error:
        return [Phrase("ads.cannot_start", why=error.faults[0][1])]
    contact.offers = {}
    club.records.put(contact)
    return [Phrase("ads.started", game=name, name=other.called)]


def _seated(contact: Contact, people: list[Person], pattern: Pattern) -> list[Person]:
    """Give the two the sides that their ads asked for. Otherwise the lot decides."""

    def pleased(order: list[Person]) -> int:
        wishes = (seat_named(contact.sides.get(one.id, ""), pattern.setup.seats) for one in order)
        return sum(wish in side for wish, side in zip(wishes, pattern.sides, strict=True))

    first = people if seeded(new_seed(), "sides").roll(2) == 1 else people[::-1]
    return max(first, first[::-1], key=pleased)
