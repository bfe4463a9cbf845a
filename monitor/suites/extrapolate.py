"""SimBA's third phase: how well a new model's scores on a subset predict its scores on the rest."""

from dataclasses import dataclass, replace

import numpy as np

from monitor.analysis.coverage import Coverage, area, overlapping, splits
from monitor.analysis.table import MIN_SHARED, Table, TooFewScoresError, completed
from monitor.scoring import Floats
from monitor.suites.regressors import PREDICTORS
from monitor.suites.select import Constraints, search_in

_SIZES = 10  # Subset sizes that are tried, closer together at the small end where the error falls fast.


@dataclass(frozen=True, slots=True, kw_only=True)
class PredictorError:
    predictor: str
    auc_mse: float
    random_auc_mse: float  # With the benchmarks taken in a random order.
    shared_models: int
    sizes: list[int]
    mse: list[float]
    random_mse: list[float]


def prediction_errors(table: Table, constraints: Constraints) -> list[PredictorError]:
    """Choose on 80% of the models and predict the other 20%, five times, so that each is held out once."""
    block = overlapping(table)
    if not block.benchmarks:
        raise TooFewScoresError(f"Testing predictors needs two benchmarks that share {MIN_SHARED} models.")
    search = search_in(block, replace(constraints, exclude={}))
    count = len(block.benchmarks)
    sizes = np.unique(np.geomspace(1, count - 1, _SIZES).round().astype(int)).tolist()
    squares = np.zeros((len(PREDICTORS), 2, len(sizes)))
    cells = np.zeros((2, len(sizes)))
    random = np.random.default_rng(0)
    for train, test in next(splits(len(block.models), 1)):
        chosen = replace(search, coverage=Coverage(block.progress[train])).order()
        seen, unseen = completed(block.progress[train], skills=2), block.progress[test]
        for way, order in enumerate((chosen, random.permutation(count).tolist())):
            for step, size in enumerate(sizes):
                errors = _errors(seen[:, order], unseen[:, order], size)
                squares[:, way, step] += np.nansum(errors**2, axis=(1, 2))
                cells[way, step] += (~np.isnan(errors[0])).sum()
    return [
        PredictorError(
            predictor=name,
            auc_mse=area(sizes, mse),
            random_auc_mse=area(sizes, by_chance),
            shared_models=len(block.models),
            sizes=sizes,
            mse=mse,
            random_mse=by_chance,
        )
        for name, (mse, by_chance) in zip(PREDICTORS, (squares / np.maximum(cells, 1)).tolist(), strict=True)
    ]


def _errors(seen: Floats, unseen: Floats, size: int) -> Floats:
    """Per predictor, its misses on the columns after the first `size`. Unknown inputs count as average."""
    centre = seen.mean(axis=0)
    scale = max(float((seen - centre).std()), 1e-9)
    seen, given = (seen - centre) / scale, np.nan_to_num((unseen - centre)[:, :size] / scale)
    guesses = np.array([predict(seen[:, :size], seen[:, size:], given) for predict in PREDICTORS.values()])
    errors: Floats = np.clip(guesses * scale + centre[size:], 0, 1) - unseen[:, size:]
    return errors
