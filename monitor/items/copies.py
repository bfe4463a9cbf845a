"""Finding the copies of one question, also across suites."""

from collections.abc import Iterable

from collectors.tables.items import Item


def join_duplicates(items: Iterable[Item]) -> list[list[Item]]:
    """The copies of each question, in order of first appearance.

    Copies have the same text and share at least half of their choices. MMLU-Pro adds choices to MMLU's
    questions, whereas "Which of these is true?" opens many different ones.
    """
    groups: list[list[Item]] = []
    by_text: dict[str, list[list[Item]]] = {}
    for item in items:
        candidates = by_text.setdefault(_squeeze(item.text), [])
        # Bounded, lest a suite whose items all share one instruction take quadratic time.
        copies = next((group for group in candidates[:50] if _same_choices(group[0], item)), None)
        if copies is None:
            groups.append(copies := [])
            candidates.append(copies)
        copies.append(item)
    return groups


def _same_choices(one: Item, other: Item) -> bool:
    ours, theirs = set(map(_squeeze, one.choices)), set(map(_squeeze, other.choices))
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def _squeeze(text: str) -> str:
    return " ".join(text.split())
