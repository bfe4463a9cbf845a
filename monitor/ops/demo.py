"""Invented labs, models and benchmarks, published month by month on a leaderboard that is collected."""

import logging
import time
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from collectors.registry import available_sources
from monitor import clock
from monitor.alerts.audience import Alerts
from monitor.alerts.events import title_of
from monitor.alerts.messages import Writer
from monitor.service import Service
from monitor.settings import SETTINGS_FILE
from monitor.store import sources

log = logging.getLogger(__name__)

_SOURCE = "simulation"
_ADDRESS = "simulation.invalid/scores.csv"
_HEAD_START = timedelta(days=210)
_STEP = timedelta(days=30)
_PAUSE_SECONDS = 5

YEARS = 3
_SEED = 7
_ABILITY_PER_YEAR = 1.25  # In logits.
_DAYS_BETWEEN_MODELS = 9
_LABS = ("Alder", "Brine", "Cinder", "Dunlin", "Ember", "Fathom")


class Invented(NamedTuple):
    name: str
    domain: str
    items: int
    difficulty: float  # The ability at which a model solves half.
    slope: float = 1.0
    plateau: float = 1.0  # The share of items that can be solved at all.
    born: float = 0.0  # In years from the field's start.
    abandoned: float = YEARS


BENCHMARKS = (
    Invented("Pebble Sums", "math", 1300, -1.0),
    Invented("Lantern Proofs", "math", 500, 1.55, born=0.4),
    Invented("Obsidian Olympiad", "math", 300, 4.4, 1.1, born=1.6),
    Invented("Tiny Functions", "coding", 400, -0.4, 1.1),
    Invented("Harbour Patches", "coding", 500, 2.0, born=0.8),
    Invented("Monolith Rewrite", "coding", 700, 4.0, 0.9, born=1.7),
    Invented("Almanac Quiz", "knowledge", 9000, -2.2, 0.9, plateau=0.72),
    Invented("Deep Stacks", "knowledge", 2500, 4.6, 0.7, born=1.2),
    Invented("Riddle Box", "reasoning", 800, 2.0, 0.8, abandoned=1.1),
    Invented("Maze Garden", "reasoning", 400, 3.4, 1.2, born=1.0),
    Invented("Errand Runner", "agents", 350, 3.6, 0.9, born=1.4),
    Invented("Night Shift", "agents", 200, 5.2, born=2.0),
    Invented("Bench Chemistry", "science", 450, 2.7, 0.9, born=0.6),
    Invented("Chart Reader", "multimodal", 1000, 1.6, 0.8, born=0.5),
)


def benchmark_release(benchmark: Invented, last_day: date) -> date:
    return last_day - timedelta(round(365 * (YEARS - benchmark.born)))


def simulate(last_day: date) -> pd.DataFrame:
    """A long table of scores, of models released in the years up to `last_day`. Its seed is fixed."""
    random = np.random.default_rng(_SEED)
    generation = dict.fromkeys(_LABS, 0)
    rows = []
    for age in range(365 * YEARS, -1, -_DAYS_BETWEEN_MODELS):
        years, lab = YEARS - age / 365, _LABS[random.integers(len(_LABS))]
        generation[lab] += 1
        ability = _ABILITY_PER_YEAR * years + 0.3 - random.exponential(0.7)
        talent = {domain: random.normal(0, 0.2) for domain in sorted({one.domain for one in BENCHMARKS})}
        for one in BENCHMARKS:
            solved = one.plateau * expit(one.slope * (ability + talent[one.domain] - one.difficulty))
            score = random.binomial(one.items, solved) / one.items
            if one.born - 0.3 <= years <= one.abandoned and random.random() < 0.8:
                rows.append(
                    (f"{lab} {generation[lab]}", one.name, round(score, 4), last_day - timedelta(age), lab)
                )
    return pd.DataFrame(rows, columns=["model", "benchmark", "score", "released", "organization"])


class Player:
    """A chore for the worker. `home` must be a new folder, so that real and invented scores never mix."""

    def __init__(self, home: Path) -> None:
        self.mirror = home / "mirror"
        self._last_day = clock.today()
        self._field = simulate(self._last_day)
        self._day = self._last_day - _HEAD_START
        self._published = 0
        self._scored_at: float | None = None
        self._told: set[str] | None = None
        (self.mirror / _ADDRESS).parent.mkdir(parents=True)
        (home / SETTINGS_FILE).write_text(self._settings())
        self._publish()

    def __call__(self, service: Service, address: str) -> None:
        """Moves on a month, a little while after the last one was collected and scored."""
        if self._scored_at is None:
            with service.store.read() as transaction:
                collected = sources.state_of(transaction, _SOURCE).scores == self._published
            if collected and service.state().is_fresh():
                self._scored_at = time.monotonic()
                self._tell_alerts(service, Writer(address, simulated=True))
        elif self._day < self._last_day and time.monotonic() - self._scored_at >= _PAUSE_SECONDS:
            self._day, self._scored_at = self._day + _STEP, None
            self._publish()
            log.info("[simulated] The models of the month up to %s come out.", self._day)

    def _publish(self) -> None:
        out = self._field[self._field["released"] <= self._day]
        draft = self.mirror / "draft.csv"
        out.to_csv(draft, index=False)
        draft.replace(self.mirror / _ADDRESS)
        self._published = len(out)

    def _tell_alerts(self, service: Service, writer: Writer) -> None:
        """Logs the new alerts that a notification target would get."""
        with service.store.read() as transaction:
            alerts = Alerts(transaction, service.settings)
            heard = {event.uid: event for event in alerts.holding() if not alerts.silence(event)}
        for uid, event in heard.items():
            if self._told is not None and uid not in self._told:
                log.warning("[simulated] Alert: %s. %s", title_of(event), writer.link(event))
        self._told = set(heard)
        if self._day >= self._last_day:
            log.info("[simulated] The field has reached today. The pages stay up until you press Ctrl+C.")

    def _settings(self) -> str:
        tables = [
            "simulated = true",
            *(f'[sources."{name}"]\nenabled = false' for name in available_sources()),
            f'[sources.{_SOURCE}]\nurl = "https://{_ADDRESS}"\nevery_hours = {3 / 3600}\n'
            'tier = "independent"\ntitle = "Simulated leaderboard"\n'
            'credit = "Invented for the demo"\nlicence = "simulated data"',
            *(
                f'[benchmarks."{one.name}"]\ndomain = "{one.domain}"\nitems = {one.items}\naccess = "open"\n'
                f"released = {benchmark_release(one, self._last_day)}"
                for one in BENCHMARKS
            ),
        ]
        return "\n\n".join(tables) + "\n"
