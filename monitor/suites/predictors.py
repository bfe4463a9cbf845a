"""SimBA's third phase: how well a new model's scores on a subset predict its scores on the rest."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from monitor.analysis.coverage import Coverage, area, overlapping, splits
from monitor.analysis.table import MIN_SHARED, Table, TooFewScoresError, completed
from monitor.scoring import Floats
from monitor.suites.select import Constraints, search_in

_SIZES = 10  # Subset sizes that are tried, closer together at the small end where the error falls fast.
_RIDGE_PENALTIES = np.logspace(-2, 3, 11)
_NEIGHBOURS = 5
_HIDDEN_UNITS = 12
_WEIGHT_DECAY = 5.0
_TRAINING_STEPS = 100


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


def ridge(inputs: Floats, targets: Floats, given: Floats) -> Floats:
    """With the penalty that has the least leave-one-out error."""
    left, singular, right = np.linalg.svd(inputs, full_matrices=False)
    projected = left.T @ targets

    def held_out_error(penalty: float) -> float:
        kept = singular**2 / (singular**2 + penalty)
        leverage = left**2 @ kept + 1 / len(inputs)  # Centring fitted an intercept.
        return float((((targets - left * kept @ projected) / (1 - leverage[:, None])) ** 2).sum())

    penalty = min(_RIDGE_PENALTIES, key=held_out_error)
    return np.asarray(given @ right.T * (singular / (singular**2 + penalty)) @ projected)


def nearest_neighbours(inputs: Floats, targets: Floats, given: Floats) -> Floats:
    """The mean of the nearest rows, weighted by one over their distance."""
    distance = np.maximum(scipy.spatial.distance.cdist(given, inputs), 1e-12)
    weight = (distance.argsort(axis=1, kind="stable").argsort(axis=1) < _NEIGHBOURS) / distance
    return np.asarray(weight @ targets / weight.sum(axis=1, keepdims=True))


def perceptron(inputs: Floats, targets: Floats, given: Floats) -> Floats:
    """One hidden layer of rectified units. The last row of each layer's weights is its bias."""
    split = (inputs.shape[1] + 1) * _HIDDEN_UNITS

    def forward(weights: Floats, rows: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        first = weights[:split].reshape(-1, _HIDDEN_UNITS)
        second = weights[split:].reshape(_HIDDEN_UNITS + 1, -1)
        hidden = np.maximum(rows @ first[:-1] + first[-1], 0)
        return first[:-1], second[:-1], hidden, hidden @ second[:-1] + second[-1]

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        first, second, hidden, output = forward(weights, inputs)
        miss = output - targets
        back = miss @ second.T * (hidden > 0)
        loss = ((miss**2).sum() + _WEIGHT_DECAY * ((first**2).sum() + (second**2).sum())) / 2
        parts = (
            inputs.T @ back + _WEIGHT_DECAY * first,
            back.sum(axis=0),
            hidden.T @ miss + _WEIGHT_DECAY * second,
            miss.sum(axis=0),
        )
        return loss, np.concatenate(parts, axis=None)

    start = np.random.default_rng(0).normal(0, 0.2, split + (_HIDDEN_UNITS + 1) * targets.shape[1])
    best = scipy.optimize.minimize(
        loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": _TRAINING_STEPS}
    )
    return forward(best.x, given)[-1]


# Each learns `targets` from centred `inputs`, and predicts the rows of `given`.
PREDICTORS = {"ridge": ridge, "knn": nearest_neighbours, "mlp": perceptron}
