import gc
import os
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

pytest_plugins = ["tests.support.servers", "tests.support.product", "tests.support.savings"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
# Hypothesis also draws constants from the modules loaded so far, so examples would depend on test order.
providers._get_local_constants = lambda: providers._local_constants

SHARED = Path(__file__).resolve().parents[2] / "shared"
# A test is slow from one processor second, without its fixtures. Timings vary, so the list starts later.
LISTED_FROM_SECONDS = 1.5
SLOW_FIXTURES = {"postgres", "collected_mirror", "browser", "embedder"}
SLOW_HELPERS = {"serving", "Running", "prometheus", "alertmanager", "promtool", "amtool"}


@pytest.fixture(scope="session")
def shared():
    """The folder of recorded data beside the checkout."""
    if not (SHARED / "mirror").is_dir():
        pytest.skip("needs the recorded data in ../shared")
    return SHARED


@pytest.fixture(autouse=True)
def isolated_settings(tmp_path, monkeypatch):
    """No test reads the user's settings or reaches a live source."""
    mirror = tmp_path / "empty-mirror"
    mirror.mkdir()
    monkeypatch.setenv("BHI_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("BHI_MIRROR", str(mirror))


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Leave out the slow tier.")
    parser.addoption("--all", action="store_false", dest="quick", help="Take back an earlier --quick.")


def pytest_configure(config):
    # Here, because fixtures of a wider scope run before `isolated_settings`.
    for name in [name for name in os.environ if name.startswith("BHI_")]:
        del os.environ[name]
    config.addinivalue_line("markers", "slow: left out of the quick tier; see docs/testing.md")
    config.addinivalue_line("markers", "essential: quick whatever it costs, as no cheaper test does its job")


def needs_something_slow(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    return bool(
        SLOW_FIXTURES.intersection(item.fixturenames)
        or SLOW_HELPERS.intersection(item.function.__code__.co_names)
        or parameters.get("database_url") == "postgresql"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in filter(needs_something_slow, items):
        item.add_marker(pytest.mark.slow)
    slow = [item for item in items if item.get_closest_marker("slow")]
    if config.option.quick:
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
    else:
        # Files of mostly slow tests go first, so that no worker is left alone with one at the end.
        slow_in, all_in = (Counter(item.path for item in some) for some in (slow, items))
        items.sort(key=lambda item: -slow_in[item.path] / all_in[item.path])


def processor_seconds():
    return sum(os.times()[:4])  # With those of the children that have ended.


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    began = processor_seconds()
    try:
        return (yield)
    finally:
        item.user_properties.append(("processor_seconds", processor_seconds() - began))


def pytest_terminal_summary(terminalreporter):
    """Names the quick tests that have outgrown their tier. Machines differ, so this fails nothing."""
    passed = terminalreporter.stats.get("passed", ())
    quick = [report for report in passed if {"slow", "essential"}.isdisjoint(report.keywords)]
    timed = [(dict(report.user_properties)["processor_seconds"], report.nodeid) for report in quick]
    if outgrown := sorted((one for one in timed if one[0] > LISTED_FROM_SECONDS), reverse=True):
        terminalreporter.section(f"quick tests that took over {LISTED_FROM_SECONDS} processor seconds")
        for seconds, name in outgrown:
            terminalreporter.line(f"{seconds:5.1f} s  {name}")


def pytest_collection_finish():
    """Searching the loaded libraries for garbage, over and over, took a seventh of the time."""
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_make_parametrize_id(val, argname):
    """Archives hold the time, and parallel workers have to agree on each test's name."""
    return argname if isinstance(val, bytes) else None
