import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from tests.support.product import HEALTHY, bhi, board, import_rows, serving
from tests.support.servers import wait_for

FIELD = "from monitor.ops.demo import *; print(simulate(date(2026, 1, 1)).to_csv())"


def test_the_demo_raises_an_alert_and_leaves_the_real_store_alone(either_database):
    import_rows(board("Quiz", HEALTHY))
    before = bhi("scores")
    with serving("demo") as demo:
        wait_for(lambda: "[simulated] Alert: " in demo.log(), "an alert")
        page, log = demo.get("/").text, demo.log()
        link = urlsplit(log.partition("[simulated] Alert: ")[2].splitlines()[0].split()[-1])
        assert (link.path.startswith("/benchmarks/"), demo.get(link.path).status_code) == (True, 200)
    assert "unchanged" not in log
    assert ("simulated" in page.lower(), "Pebble Sums" in page, ">Quiz<" in page) == (True, True, False)
    assert bhi("scores") == before


@pytest.mark.slow
def test_every_process_simulates_the_same_field():
    first, second = (subprocess.check_output([sys.executable, "-c", FIELD]) for _ in range(2))
    assert first == second
    assert first.count(b"\n") > 500
