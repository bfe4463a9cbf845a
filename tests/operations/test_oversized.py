import sys

import pytest

from trials.oversized import CASES, attempt

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")]


@pytest.mark.parametrize("name", CASES)
def test_oversized_input_is_refused_within_the_caps(name):
    verdict, _, _ = attempt(name)
    assert verdict.startswith("refused")
