"""SimBA's three predictors. Each learns `targets` from centred `inputs` and predicts the rows of `given`."""

import numpy as np
import scipy

from monitor.scoring import Floats

_RIDGE_PENALTIES = np.logspace(-2, 3, 11)
_NEIGHBOURS = 5
_HIDDEN_UNITS = 12
_WEIGHT_DECAY = 5.0
_TRAINING_STEPS = 100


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


PREDICTORS = {"ridge": ridge, "knn": nearest_neighbours, "mlp": perceptron}
