"""What is indexed and saved: listing and removing it. Needs no `items` extra."""

from collections import Counter

from monitor.errors import NotFoundError
from monitor.items import results
from monitor.items.index import Index
from monitor.items.reports import Holding
from monitor.items.selection import listed
from monitor.service import Service


def list_holdings(service: Service) -> list[Holding]:
    """Each suite and each set of results. They share a row when they share a name."""
    items = Index.of(service.settings.home).items()
    saved = {each.name: (each.models, each.results) for each in results.saved_sets(service)}
    counts = Counter(item.suite for item in items)
    labels = sorted({(item.suite, item.label) for item in items if item.label})
    return [
        Holding(
            name, counts[name], [label for suite, label in labels if suite == name], *saved.get(name, (0, 0))
        )
        for name in sorted({*counts, *saved})
    ]


def remove(service: Service, name: str) -> None:
    """The suite's items, and the results of that name. Vectors stay, in case the suite comes back."""
    held = {each.name: each for each in list_holdings(service)}
    if name not in held:
        raise NotFoundError(f"Nothing indexed is called {name!r}. There are: {listed(set(held))}.")
    if held[name].items:
        index = Index.of(service.settings.home)
        with index.writing():
            index.save_items(item for item in index.items() if item.suite != name)
    results.remove(service, name)
