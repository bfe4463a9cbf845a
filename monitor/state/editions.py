"""A benchmark's family, as far as it was out on a view's day."""

from collections.abc import Collection
from itertools import chain

from pydantic import BaseModel, Field

from monitor.catalog import BenchmarkFacts
from monitor.state.current import State
from monitor.state.views import View, catalog_of, is_out


class Guess(BaseModel):
    """That one benchmark is the next edition of another."""

    older: str
    newer: str
    reason: str
    sure: bool = Field(description="If not, it waits in review and decides nothing.")
    summary: str = Field(description="All this in words.")


def family_of(state: State, benchmark: str, view: View) -> list[str]:
    """Oldest first."""
    family = catalog_of(state, view).family(benchmark)
    return [one for one in family if one == benchmark or is_out(state, one, view)]


def facts_by_then(state: State, benchmark: str, view: View) -> BenchmarkFacts:
    """Without the notices and the related benchmarks that came after the view's day."""
    catalog = catalog_of(state, view)
    facts = catalog.facts(benchmark)
    lists = {name: getattr(facts, name) for name in ("twins", "harder", "relatives")}
    single = {name: getattr(facts, name) for name in ("successor", "confused_with")}
    related = {*catalog.family(benchmark), *single.values(), *chain(*lists.values())} - {None, benchmark}
    later = {id_: catalog.facts(id_).name for id_ in related if not is_out(state, id_, view)}
    return facts.model_copy(
        update={
            **{name: tuple(id_ for id_ in ids if id_ not in later) for name, ids in lists.items()},
            **{name: None for name, id_ in single.items() if id_ in later},
            "notices": tuple(facts.notices_until(view.day)),
            "caveats": tuple(one for one in facts.caveats if not any(name in one for name in later.values())),
        }
    )


def guesses_about(state: State, benchmarks: Collection[str], view: View) -> list[Guess]:
    catalog, found = catalog_of(state, view), []
    for one in catalog.edition_guesses:
        is_about = one.older in benchmarks or one.newer in benchmarks
        if is_about and is_out(state, one.newer, view) and (one.sure or not view.as_of):
            older, newer = catalog.facts(one.older).name, catalog.facts(one.newer).name
            summary = (
                f"{newer} is taken to follow {older}. {one.reason}"
                if one.sure
                else f"{newer} may follow {older}. {one.reason} This waits in review, and decides nothing."
            )
            found.append(Guess(**one._asdict(), summary=summary))
    return found
