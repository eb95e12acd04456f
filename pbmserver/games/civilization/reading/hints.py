"""What to tell a player whose words look like an order, but are none."""

from pbmserver.games.civilization.reading.phrases import DecreePhrase

GIVE = 'Write aid like "give Italy $20", in whole dollars.'
WORKERS = 'Write a migration like "2 workers Par-Bur", and a unit\'s move like "A Par-Bur", each by itself.'
STAY = "Bureaucrats never move, except as foreign aid."
_PENSION = 'Write "pension 2", or "pension 1 in Paris".'
_BUY = 'Write "buy A Paris from France for $20", or "buy off" for your anti-civilization card.'
_CARD = 'Write "pass Terrorism to Italy".'
_HINTS = {
    "convert": 'Write "convert 1 in Paris".',
    **dict.fromkeys(("pension", "pensions", "retire", "fire", "sack"), _PENSION),
    "remove": 'Write "remove 1 bureaucrat in Paris".',
    "lose": 'Write "lose 2 workers in Paris", or "sacrifice Philosophy, Astronomy".',
    "build": 'Write "build A Paris" or "build F Brest".',
    "sell": 'Write "sell A Paris to Italy for $20".',
    **dict.fromkeys(("buy", "purchase"), _BUY),
    "accept": 'Write "accept $20 from France", with the sum that the giver names.',
    **dict.fromkeys(("pass", "play"), _CARD),
    "keep": "A card that is played on you is kept until the next treasury phase. It needs no order.",
    "discard": 'Write "discard Terrorism".',
    "sacrifice": 'Write "sacrifice Philosophy, Astronomy".',
    "meltdown": 'Write "meltdown in Paris".',
    "fallout": 'Write "fallout in Burgundy".',
}


def hint(phrase: DecreePhrase) -> str:
    words = phrase.words
    if verb := next((word.key for word in words if word.key in _HINTS), None):
        advice = _HINTS[verb]
    elif any(word.can_be("DISASTER") for word in words):
        advice = _CARD
    elif any(word.can_be("MONEY") or word.key in ("give", "pay", "aid", "donate") for word in words):
        advice = GIVE
    else:
        advice = WORKERS
    strange = [word.text for word in words[1:] if not word.senses and word.text.istitle() and word.key != "i"]
    return (
        f'I do not know "{strange[0]}". {advice}' if strange else f"I cannot read this as an order. {advice}"
    )
