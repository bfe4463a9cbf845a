"""The Prometheus page. Series are built afresh from what is stored, so none outlives its subject."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

Sample = tuple[Sequence[str], float | datetime | None]


@dataclass
class _Families:
    families: Iterable[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families


def exposition(families: Iterable[Metric]) -> bytes:
    return generate_latest(_Families(families))


def gauge(name: str, meaning: str, labels: Sequence[str], samples: Iterable[Sample]) -> Metric:
    """An undefined value has no series."""
    family = GaugeMetricFamily(f"bhi_{name}", f"{meaning}.", labels=labels)
    for values, value in samples:
        if value is not None:
            family.add_metric(values, value.timestamp() if isinstance(value, datetime) else float(value))
    return family
