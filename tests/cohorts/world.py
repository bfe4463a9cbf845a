"""An invented field of twelve small, open models and twelve large, closed ones."""

from datetime import timedelta

from monitor import clock
from tests.support.product import HEALTHY, SATURATED, board, start_with_rows

FLOOR = [round(0.005 * place, 3) for place in range(12)]


def models(prefix, params, open_weights, **scores):
    first = clock.today() - timedelta(170)
    facts = {"params": params, "open_weights": open_weights}
    return [row | facts for name, values in scores.items() for row in board(name, values, first, prefix)]


def small(**scores):
    return models("wren", 1.5, "true", **{"sums": HEALTHY, "proofs": FLOOR, "spelling": HEALTHY} | scores)


def large():
    return models("titan", 400, "false", sums=SATURATED, proofs=HEALTHY, essays=HEALTHY)


def import_field():
    start_with_rows(small() + large(), "--public")
