"""A small sample of `python -m trials.runs`. The bounds allow for its size."""

import numpy as np
import pytest

from trials.runs import simulate


@pytest.mark.slow
def test_few_sound_runs_raise_an_alarm_and_clear_falls_are_caught_at_once():
    samples = [simulate(shape, 40, seed) for seed, shape in enumerate(("steady", "slowing", "sudden"))]
    shares = {name: np.mean([one[name] for one in samples]) for name in samples[0]}
    assert shares["false alarm"] <= 0.05
    assert shares["level down 5 of a difference"] >= 0.95
    assert shares["score down 5"] >= 0.8
