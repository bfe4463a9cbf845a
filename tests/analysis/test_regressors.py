import numpy as np
import pytest

from monitor.suites.predictors import nearest_neighbours, perceptron, ridge


def centred(values):
    return values - values.mean(axis=0)


def test_ridge_recovers_a_line_and_ignores_noise():
    random = np.random.default_rng(0)
    inputs, slopes = centred(random.normal(size=(60, 3))), random.normal(size=(3, 2))
    assert ridge(inputs, inputs @ slopes, np.eye(3)) == pytest.approx(slopes, abs=0.01)
    assert np.abs(ridge(inputs, centred(random.normal(size=(60, 20))), np.eye(3))).max() < 0.05


def test_the_five_nearest_rows_are_weighted_by_distance():
    inputs, targets = np.c_[[1.0, -1, 2, -2, 4, 50]], np.c_[[1.0, 1, 4, 4, 28, 1000]]
    assert nearest_neighbours(inputs, targets, np.c_[[0.0, 4]])[:, 0] == pytest.approx([13 / 3.25, 28])


def test_the_perceptron_learns_a_bend_that_no_line_can():
    inputs = np.c_[np.linspace(-3, 3, 300)]
    targets = centred(np.abs(inputs))
    assert np.abs(perceptron(inputs, targets, inputs) - targets).mean() < 0.1
