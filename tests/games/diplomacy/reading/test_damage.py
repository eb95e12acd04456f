"""Legal orders that are run together, wrapped or mistyped never turn into other orders."""

import textwrap
from random import Random

import pytest

from pbmserver.games.diplomacy.orders import spell
from pbmserver.games.diplomacy.reading import read
from tests.games.diplomacy.reading.casebook import POSITIONS
from tests.games.diplomacy.reading.order_texts import movement_orders

MIDDLE = POSITIONS["middle"]
LEGAL = {unit: list(movement_orders(MIDDLE, unit)) for unit in MIDDLE.units.values()}
STYLES = [
    str,
    lambda order: str(order).title().replace(" - ", "-"),
    lambda order: " ".join(word for word in str(order).lower().split() if word not in ("a", "f")),
    lambda order: spell(MIDDLE.board, order),
    lambda order: spell(MIDDLE.board, order).replace("A ", "Army ").replace("F ", "Fleet "),
    lambda order: spell(MIDDLE.board, order).replace(" - ", " to ").replace("A ", "").replace("F ", ""),
]


def letters(count):
    """Yield a power, its orders, and those orders in one style."""
    random = Random(count)
    while count:
        power, style = random.choice(list(MIDDLE.board.powers)), random.choice(STYLES)
        orders = [random.choice(LEGAL[unit]) for unit in MIDDLE.units_of(power)]
        random.shuffle(orders)
        texts = [style(order) for order in orders]
        # With no unit letter, "Tyr" may be a question by itself.
        if not any("tyr" in text.split() for text in texts):
            count -= 1
            yield random, power, {str(order) for order in orders}, texts


@pytest.mark.parametrize("separator", [", ", "; ", ". ", " and ", " / ", "\n- ", "  "])
def test_orders_on_one_line(separator, count=60):
    texts = [(power, orders, separator.join(texts)) for _, power, orders, texts in letters(count)]
    assert [text for power, orders, text in texts if set(read(MIDDLE, power, text).orders) != orders] == []


def test_a_paragraph_of_orders_may_be_wrapped_anywhere(count=300):
    misread = []
    for random, power, orders, texts in letters(count):
        text = textwrap.fill(random.choice([", ", "; ", ". "]).join(texts), random.randint(66, 78))
        if set(read(MIDDLE, power, text).orders) != orders:
            misread.append(text)
    assert misread == []


def test_a_garbled_word_gives_no_wrong_order(count=400):
    misread = []
    for random, power, orders, texts in letters(count):
        at = random.randrange(len(texts))
        words = texts[at].split()
        words[random.randrange(len(words))] = random.choice(["Qzx", "qzx", "Qwzxvk"])
        text = random.choice(["\n", ", ", "; "]).join([*texts[:at], " ".join(words), *texts[at + 1 :]])
        reading = read(MIDDLE, power, text)
        if set(reading.orders) - orders:
            misread.append((text, orders - set(reading.orders), set(reading.orders) - orders))
    assert misread == []
