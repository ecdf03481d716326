"""Recognising a folder that was renamed or moved, whether or not its files were edited too."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cache

from pkb.paths import within


def find_moves(absent: Collection[str], new: Collection[str]) -> dict[str, str]:
    """The new path of each folder that is gone, where half its files are new in one other place."""
    exists = cache(os.path.exists)
    by_name = defaultdict(list)
    for path in new:
        by_name[os.path.basename(path)].append(path)
    sizes = Counter(folder for path in absent for folder in _folders_above(path))
    votes: Counter[tuple[str, str]] = Counter()
    for path in absent:
        namesakes = by_name[os.path.basename(path)]
        # A name as common as "index.md" says little, and pairing each with each would be slow.
        for namesake in sorted(namesakes[:200], key=lambda other: _shared(path, other))[-5:]:
            for old, now in zip(_folders_above(path), _folders_above(namesake), strict=False):
                if exists(old):
                    break
                votes[old, now] += 1
                if os.path.basename(old) != os.path.basename(now):
                    break
    moves: dict[str, str] = {}
    for (old, now), count in sorted(votes.items(), key=lambda v: (len(v[0][0]), -v[1])):
        if count * 2 >= sizes[old] and not within(old, moves):
            moves[old] = now
    return moves


def _folders_above(path: str) -> Iterator[str]:
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)


def _shared(one: str, other: str) -> int:
    """How many names two paths have in common."""
    return len(set(one.split(os.sep)) & set(other.split(os.sep)))
