"""Publishing the simulated field a few models at a time, on a leaderboard that the service collects."""

import logging
import time
from datetime import timedelta
from pathlib import Path

from collectors.registry import available_sources
from monitor import clock
from monitor.alerts.audience import Alerts
from monitor.alerts.events import title_of
from monitor.alerts.messages import Writer
from monitor.ops.demo_field import BENCHMARKS, benchmark_release, simulate
from monitor.service import Service
from monitor.settings import SETTINGS_FILE
from monitor.store import sources

log = logging.getLogger(__name__)

_SOURCE = "simulation"
_ADDRESS = "simulation.invalid/scores.csv"
_HEAD_START = timedelta(days=210)
_STEP = timedelta(days=30)
_PAUSE_SECONDS = 5


class Player:
    """A chore for the worker. `home` must be new: nothing in it is real, and nothing real gets into it."""

    def __init__(self, home: Path, pause_seconds: float = _PAUSE_SECONDS) -> None:
        self.mirror = home / "mirror"
        self._last_day = clock.today()
        self._field = simulate(self._last_day)
        self._day = self._last_day - _HEAD_START
        self._pause_seconds = pause_seconds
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
        elif self._day < self._last_day and time.monotonic() - self._scored_at >= self._pause_seconds:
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
