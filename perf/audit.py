"""The question audit: its quality against public labels, speed and memory. Exits 1 if a target is missed."""

import argparse
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from scipy import stats

from monitor.items.audit import Audit
from monitor.items.auditing import AuditRequest, audit_of
from monitor.settings import Settings
from monitor.surfaces.question import Context
from perf.processes import least_seconds

_AUC_TARGET, _TOP, _TOP_TARGET = 0.75, 25, 0.6
_MEMORY_TARGET = 2e9
_FIRST_ENTRIES = (10, 20, 30, 45, 60, 75, 90, 110)


def _audit(file: Path) -> Audit:
    context = Context("json")
    context.settings = Settings.model_construct()
    return audit_of(context, AuditRequest.read({"results": [str(file)]}))


def _audit_table(table: pd.DataFrame, scratch: Path) -> Audit:
    table.to_csv(scratch / "table.csv", index=False)
    return _audit(scratch / "table.csv")


def _against_labels(name: str, score: "pd.Series[float]", broken: "pd.Series[bool]") -> tuple[float, float]:
    """AUC, and the share broken among the most suspect. Questions tied at the cut count in proportion."""
    score = score[broken.index]
    auc = stats.mannwhitneyu(score[broken], score[~broken]).statistic / broken.sum() / (~broken).sum()
    share = broken.groupby(score).transform("mean")[score.nlargest(_TOP).index].mean()
    print(f"  {name:32} AUC {auc:.3f}, broken among the top {_TOP}: {share:.2f}")
    return float(auc), float(share)


def _labels(folder: Path, scratch: Path) -> bool:
    results = pd.read_csv(folder / "mmlu_results.csv.gz")
    broken = pd.read_csv(folder / "mmlu_labels.csv.gz", index_col="item_id")["broken"] == 1
    full, bare = (
        pd.DataFrame(_audit_table(each, scratch).columns).set_index("item_id")
        for each in (results, results.drop(columns="choice"))
    )
    broken = broken[broken.index.isin(full.index)]
    print(f"MMLU: {len(broken):,} labelled questions, {broken.sum()} of them broken")
    baseline = _against_labels("Pass rate alone", -full["pass_rate"], broken)
    auc, share = _against_labels("Suspicion", full["suspicion"], broken)
    without = _against_labels("Suspicion, no chosen options", bare["suspicion"], broken)
    print(f"  Broken among the flagged suspects: {broken[full['suspect'][broken.index]].mean():.2f}")
    return (
        auc >= _AUC_TARGET
        and share >= _TOP_TARGET
        and without[0] >= baseline[0]
        and without[1] >= baseline[1]
    )


def _ceiling(folder: Path, scratch: Path) -> bool:
    results = pd.read_csv(folder / "swe_bench_verified_results.csv.gz")
    entries, solved = sorted(set(results["model"])), results.groupby("item_id")["correct"].max().mean()
    print(f"SWE-bench Verified: all {len(entries)} entries solve {solved:.3f}")
    held = {}
    for count in _FIRST_ENTRIES:
        found = _audit_table(results[results["model"].isin(entries[:count])], scratch).summary
        held[count] = found.ceiling_low <= solved <= found.ceiling_high
        print(f"  The first {count:3}: {found.ceiling_low:.3f} to {found.ceiling_high:.3f}")
    return all(held.values())


def _print_speed(files: list[Path]) -> None:
    floor = least_seconds(lambda: [pd.read_csv(file) for file in files], 5)
    ours = least_seconds(lambda: [_audit(file).items() for file in files], 5)
    print(f"Read and audited in {ours:.2f} s of CPU, {ours / floor:.2f} times pandas' {floor:.2f} s")


def _memory(files: list[Path], scratch: Path) -> bool:
    """Ten times the results as one benchmark, through the command."""
    tables = [pd.read_csv(file).rename(columns={"pass_rate": "correct"}) for file in files]
    with (scratch / "large.csv").open("w") as stream:
        stream.write("item_id,model,correct\n")
        for copy, table in enumerate(tables * 10):
            models = table["model"].astype("category").cat.codes
            renamed = table.assign(item_id=f"{copy}-" + table["item_id"], model="model-" + models.astype(str))
            renamed.to_csv(stream, index=False, header=False)
    command = [sys.executable, "-m", "monitor", "items", "audit", stream.name, "--format", "json"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{10 * sum(map(len, tables)):,} results: {peak / 1e9:.2f} GB, {used.ru_utime:.1f} s of CPU")
    return peak <= _MEMORY_TARGET


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labelled", type=Path, default=Path("../shared/reference/audit"))
    parser.add_argument("--results", type=Path, default=Path("../shared/data/items/results"))
    parser.add_argument("--only", nargs="+", choices=("labels", "ceiling", "speed", "memory"))
    options = parser.parse_args()
    files = sorted(options.results.glob("*.csv.gz"))
    with tempfile.TemporaryDirectory() as folder:
        checks: dict[str, Callable[[], bool]] = {
            "labels": lambda: _labels(options.labelled, Path(folder)),
            "ceiling": lambda: _ceiling(options.labelled, Path(folder)),
            "memory": lambda: _memory(files, Path(folder)),
        }
        missed = [name for name in options.only or checks if name in checks and not checks[name]()]
        if "speed" in (options.only or ["speed"]):
            _print_speed(files)
    for name in missed:
        print(f"Missed: {name}")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
