"""A second shape of record, with 20 fields of mixed types, so that no figure rests on the whistles alone."""

import random
from dataclasses import dataclass
from typing import Any

from whistles import WORDS

TEXTS = ["customer", "street", "city", "country", "status", "carrier", "note"]
INTEGERS = ["total", "quantity", "points", "discount", "priority"]
DECIMALS = ["weight", "tax", "rating"]
TIMES = ["placed", "due"]
LISTS = ["tags", "sizes"]
LOCATION = "place"
MOST_TOTAL = 1_000_000
RANGE = MOST_TOTAL // 5


@dataclass(frozen=True)
class Order:
    name: str
    values: dict[str, Any]


def orders(count: int, seed: int) -> list[Order]:
    source = random.Random(f"orders {seed}")

    def order() -> Order:
        values: dict[str, Any] = {key: " ".join(source.choices(WORDS, k=2)) for key in TEXTS}
        values["note"] = "“Café” order:\n" + " ".join(source.choices(WORDS, k=20))
        values |= {key: source.randrange(MOST_TOTAL) for key in INTEGERS}
        values |= {key: (source.randrange(100_000) * 10 + 5) / 1000 for key in DECIMALS}
        values |= {key: 1_700_000_000_000 + source.randrange(10**10) for key in TIMES}
        values |= {"tags": source.choices(WORDS, k=3), "sizes": source.sample(range(50), 4)}
        values[LOCATION] = {"latitude": round(source.uniform(35, 60), 5), "longitude": round(source.uniform(0, 30), 5)}
        return Order(f"{source.getrandbits(60):015x}", values)

    return [order() for _ in range(count)]
