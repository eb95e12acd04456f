"""Every number and table of the game. Each is a config key, and its default is the printed rule."""

from functools import cached_property
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StrictInt, StringConstraints

TERRORISM = "Terrorism"
LIBERATION = "Liberation Movement"
FAMINE = "Famine"
MELTDOWN = "Nuclear Meltdown"
FANATICISM = "Religious Fanaticism"
ABUSE = "Substance Abuse"
EPIDEMIC = "Epidemic"
ELECTION = "Election"
DISASTERS = (TERRORISM, LIBERATION, FAMINE, MELTDOWN, FANATICISM, ABUSE, EPIDEMIC, ELECTION)
"""In the order in which they strike."""

Money = Annotated[StrictInt, Field(ge=0, le=10_000)]
Count = Annotated[StrictInt, Field(ge=0, le=99)]
Positive = Annotated[StrictInt, Field(ge=1, le=99)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]+(?:(?: | & )[A-Za-z]+){0,3}$", max_length=30)]
Column = Annotated[tuple[Name, ...], Field(min_length=1, max_length=10)]


class Card(BaseModel):
    """An anti-civilization card."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    targets: Annotated[tuple[Name, ...], Field(max_length=10)]
    copies: Positive = 1


_DECK = {
    "Faddism": Card(targets=("Philosophy",)),
    "Politics": Card(targets=("Democracy",)),
    "Lawyers": Card(targets=("Law",)),
    "Bean Counters": Card(targets=("Engineering",)),
    "Quackery": Card(targets=("Medicine",)),
    "Agribusiness": Card(targets=("Agriculture",)),
    "Credit Cards": Card(targets=("Coinage",)),
    "Plastic": Card(targets=("Metalworking",)),
    "Astrology": Card(targets=("Astronomy",)),
    "Concrete": Card(targets=("Architecture",)),
    "Heavy Metal": Card(targets=("Music",)),
    "Polyester": Card(targets=("Clothmaking",)),
    "Tupperware": Card(targets=("Pottery",)),
    "Fundamentalism": Card(targets=("Mysticism",)),
    "Television": Card(targets=("Literacy", "Drama & Poetry"), copies=2),
}


class Terms(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    centre_limit: Positive = 6
    province_limit: Positive = 3
    centre_workers: Count = 2
    centre_bureaucrats: Count = 1
    province_workers: Count = 1
    home_provinces: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Those that are not centres, by nation. `options` completes it and turns its names into codes."""
    institutions: Annotated[tuple[Column, ...], Field(min_length=1, max_length=8)] = (
        ("Philosophy", "Democracy", "Law", "Literacy", "Architecture"),
        ("Engineering", "Medicine", "Coinage", "Astronomy", "Mysticism"),
        ("Engineering", "Agriculture", "Metalworking", "Pottery", "Clothmaking"),
        ("Literacy", "Architecture", "Music", "Drama & Poetry", "Mysticism"),
    )

    trade_cards: Annotated[tuple[Count, ...], Field(min_length=1, max_length=20)] = (
        *(14, 10, 9, 8, 7, 6, 5, 4, 3),
    )
    """How many cards are worth 1, 2, 3 and so on."""
    disasters: dict[str, Count] = Field(default_factory=lambda: dict.fromkeys(DISASTERS, 1))
    centres_per_deck: Positive = 34
    budget_factor: Money = 10
    bureaucrat_cost: Money = 3

    growth: Count = 1
    crowding_die: Positive = 6
    crowding_roll: Count = 3

    first_voyage: Positive = 2
    later_voyage: Positive = 1
    seafaring: str = "Astronomy"
    conquest_percent: Annotated[StrictInt, Field(ge=0, le=100)] = 50

    centres_per_conversion: Positive = 4
    bureaucrats_per_conversion: Positive = 5
    risks_per_conversion: Positive = 2
    red_tape: tuple[str, ...] = (
        *("Law", "Medicine", "Democracy", "Agriculture", "Literacy", "Architecture", "Engineering"),
    )
    idle_centre_removals: Count = 1
    pension_cost: Annotated[float, Field(ge=0, le=10_000, strict=True)] = 1.5
    pension_level: Count = 10

    battle_cost: Money = 3
    rebel_cost: Money = 2
    unit_cost: Money = 1
    build_cost: Money = 5
    overrun_cards: Count = 1

    aid_per_bureaucrat: Annotated[StrictInt, Field(ge=1, le=10_000)] = 5
    largest_deal: Money = 500
    passable: tuple[str, ...] = (TERRORISM, LIBERATION, FANATICISM)

    worker_yield: Money = 5
    centre_yield: Money = 5
    buy_off_cost: Money = 40
    deficit_factor: Positive = 2
    deficit_per_card: Annotated[StrictInt, Field(ge=1, le=10_000)] = 40

    decline_cards: Positive = 1
    decline_deck: Annotated[dict[Name, Card], Field(min_length=1, max_length=99)] = Field(
        default_factory=_DECK.copy
    )

    terrorism_deaths: Count = 2
    terrorism_target: str = "Law"
    famine_deaths: Count = 1
    famine_guard: str = "Agriculture"
    fanaticism_losses: Count = 2
    fanaticism_targets: tuple[str, ...] = ("Philosophy", "Drama & Poetry", "Astronomy", "Literacy")
    """In the order in which a nation gives them up if it names none."""
    abuse_yield: Money = 3
    epidemic_deaths: Count = 5
    election_cost: Money = 20

    @cached_property
    def institution_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for column in self.institutions for name in column))


PRESETS: dict[str, dict[str, object]] = {"printed": {}, "short": {"decline_cards": 4}}
