"""What a held run would change, and the likeliest reason for it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import median

from collectors.rows import FULL_MARKS, ScoreRow, Unit
from monitor.ingest.reconcile import storable
from monitor.store import Current

_Score = Current | ScoreRow
_Figures = Counter[tuple[str, float]]  # Model and value.

_EXAMPLES = 3
_MOST = 0.8  # The share of scores that must fit a cause.
_VERSION = re.compile(r"v?\d+(?:[.-]\d+)*", re.IGNORECASE)


@dataclass(frozen=True)
class BenchmarkChange:
    benchmark: str  # As printed.
    scores: int  # Before the run.
    vanish: int
    change: int
    appear: int

    def __str__(self) -> str:
        counts = {"withdrawn": self.vanish, "changed": self.change, "added": self.appear}
        moves = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
        return f"{self.benchmark}, {f'{self.scores} scores now' if self.scores else 'new'}: {moves}"


@dataclass(frozen=True)
class Preview:
    benchmarks: list[BenchmarkChange]  # Those that lose most come first.
    examples: list[str]
    cause: str
    editions: dict[str, str]  # For each benchmark that would vanish, the printed name of its new edition.
    version: str = ""  # A label to suggest for `--as-version`.


def figures_by_benchmark(scores: Iterable[_Score]) -> dict[str, _Figures]:
    """Models and values by benchmark. Settings are left out, so that rewording one changes nothing."""
    figures: dict[str, _Figures] = defaultdict(Counter)
    for one in scores:
        value = round(one.value / FULL_MARKS.get(Unit(one.unit), 1), 9)
        figures[storable(one.benchmark)][storable(one.model), value] += 1
    return dict(figures)


class _Comparison:
    """One benchmark's scores before and after."""

    def __init__(self, benchmark: str, before: _Figures, after: _Figures) -> None:
        self.benchmark, self.before, self.after = benchmark, before, after
        arriving: dict[str, list[float]] = defaultdict(list)
        for model, value in sorted((after - before).elements(), reverse=True):
            arriving[model].append(value)
        self.changed: list[tuple[str, float, float]] = []
        self.vanished: list[tuple[str, float]] = []
        for model, value in sorted((before - after).elements()):
            if arriving[model]:
                self.changed.append((model, value, arriving[model].pop()))
            else:
                self.vanished.append((model, value))
        self.new = [(model, value) for model, values in arriving.items() for value in values]

    @property
    def lost(self) -> int:
        return len(self.changed) + len(self.vanished)

    def counts(self) -> BenchmarkChange:
        sizes = self.before.total(), len(self.vanished), len(self.changed), len(self.new)
        return BenchmarkChange(self.benchmark, *sizes)


def preview(before: Iterable[_Score], after: Iterable[_Score], arrived: Iterable[_Score] = ()) -> Preview:
    """`arrived` are scores of new benchmarks that were stored at once, and may continue a vanished one."""
    old, new = figures_by_benchmark(before), figures_by_benchmark(after)
    compared = [_Comparison(name, old.get(name, Counter()), new.get(name, Counter())) for name in old | new]
    compared = [one for one in compared if one.lost or one.new]
    # Among equals the shortest name is first, which puts a benchmark before its parts.
    compared.sort(key=lambda one: (-one.lost, -len(one.new), len(one.benchmark), one.benchmark))
    counts = [one.counts() for one in compared]
    if not compared or not compared[0].lost:
        return Preview(counts, [], "No score would be lost any more.", {})
    gone = {name: old[name] for name in sorted(old.keys() - new)}
    fresh = {name: new[name] for name in sorted(new.keys() - old)} | figures_by_benchmark(arrived)
    renames = {name: renamed for name in gone if (renamed := _same_scores_as(gone[name], fresh))}
    editions = _editions(gone.keys() - renames, fresh)
    worst = compared[0]
    if worst.benchmark in renames:
        cause = f"{worst.benchmark} was renamed {renames[worst.benchmark]}, with the same scores."
        return Preview(counts, [], cause, editions)
    if editions and worst.benchmark in gone:
        name = min(editions, key=lambda name: (len(name), name))
        cause = (
            f"{name} gave way to a new edition, {editions[name]}. Accepting withdraws all of {name}; "
            f"accepting as a new version keeps it, as superseded."
        )
        examples = _examples(_Comparison(f"{name} → {editions[name]}", old[name], fresh[editions[name]]))
        return Preview(counts, examples, cause, editions, _new_label(name, editions[name]))
    return Preview(counts, _examples(worst), _cause(worst), editions)


def _same_scores_as(figures: _Figures, candidates: Mapping[str, _Figures]) -> str | None:
    alike = (name for name in candidates if (figures & candidates[name]).total() >= _MOST * figures.total())
    return next(alike, None)


def _editions(gone: Iterable[str], fresh: Iterable[str]) -> dict[str, str]:
    """Pairs of a vanished and a new name that differ only in a version or a date."""
    by_stem = {_stem(name): name for name in fresh}
    return {name: by_stem[_stem(name)] for name in sorted(gone) if _stem(name) in by_stem}


def _stem(name: str) -> str:
    # BFCL's collector adds "plus" and the category that is new.
    return re.sub(r"[\W_]", "", _VERSION.sub("", name.casefold().partition(" plus ")[0]))


def _new_label(old: str, new: str) -> str:
    return next((label for label in _VERSION.findall(new) if label not in _VERSION.findall(old)), "new")


def _cause(worst: _Comparison) -> str:
    name = worst.benchmark
    if not worst.after:
        return f"The source no longer shows {name}: it was dropped, or its file is missing or reshaped."
    if len(worst.changed) > len(worst.vanished):
        ratios = [after / before for _, before, after in worst.changed if before]
        factor = median(ratios or [1])
        alike = sum(abs(ratio - factor) <= 0.01 * abs(factor) for ratio in ratios)
        if abs(factor - 1) > 0.1 and alike >= _MOST * len(worst.changed):
            return (
                f"The scores of {name} were all multiplied by {factor:.3g}, as by a change of unit or scale."
            )
        return (
            f"{name} was run or graded again under the same name. If its questions changed, "
            f"accept it as a new version."
        )
    lost_values, new_values = (Counter(value for _, value in pairs) for pairs in (worst.vanished, worst.new))
    if (lost_values & new_values).total() >= _MOST * len(worst.vanished):
        return f"The models of {name} were renamed: the same scores appear under other names."
    return f"The source lists fewer of its models for {name}: it pruned them, or its reply was cut short."


def _examples(worst: _Comparison) -> list[str]:
    changed = sorted(worst.changed, key=lambda one: -one[1])
    vanished = sorted(worst.vanished, key=lambda one: -one[1])
    largest = max(value for _, value in worst.before)

    def shown(value: float) -> str:
        return f"{value * 100:.4g}%" if largest <= 1 and value <= 1 else f"{value:g}"

    lines = [
        f"{model}: {shown(before)} becomes {shown(after)}" for model, before, after in changed[:_EXAMPLES]
    ]
    lines += [f"{model}: {shown(value)} vanishes" for model, value in vanished[:_EXAMPLES]]
    return [f"{worst.benchmark}, {line}" for line in lines]
