"""The benchmark's data, the same for every system and every run."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

GENRES = ["Unknown", "Blues", "Classical", "Electronic", "Jazz", "Metal", "Pop", "Reggae", "RnB", "Rock", "Soul"]
WORDS = [first + second + third for first in "bdfgklmprt" for second in "aeiou" for third in ("n", "ra", "ly", "ster")]

Item = TypeVar("Item")


@dataclass(frozen=True)
class Whistle:
    # Random, as a client's UUIDs are, and 15 characters long, as PocketBase requires.
    name: str
    genre: str
    comments: str


def whistles(count: int, seed: int) -> list[Whistle]:
    source = random.Random(seed)
    return [
        Whistle(f"{source.getrandbits(60):015x}", source.choice(GENRES), " ".join(source.choices(WORDS, k=6)))
        for _ in range(count)
    ]


def batches(items: Sequence[Item], size: int = 1000) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))
