"""What a target may hear of the user's own models and runs. Only one with `private = true` gets details."""

from collectors.rows import Tier
from monitor.alerts.recording import EDITED, WITHHELD
from monitor.settings import Settings
from monitor.store import Event, Transaction, sources

# Named one by one, so that a figure which is added later is left out too.
_HARMLESS = ("conditions", "verdict", "models", "domain", "owner", "watched", "withdrawn", EDITED)


class Privacy:
    def __init__(self, transaction: Transaction, settings: Settings) -> None:
        self._with_scores = sources.with_own_scores(transaction)
        # A folder that has given no score yet may still name a model's file in its error.
        options = {name: table.model_extra or {} for name, table in settings.sources.items()}
        own = {name for name, given in options.items() if "folder" in given or given.get("tier") == Tier.OWN}
        self._own_sources = self._with_scores | own

    def reveals(self, event: Event) -> bool:
        """Whether it can name an own model, run or score. Figures can, unless the refresh cleared them."""
        found = event.evidence
        if WITHHELD in found:
            return False
        if event.about in ("benchmark", "cohort"):
            is_cleared = not (found.get("private", True) or found.get("private_drift"))
            return bool(self._with_scores) and not is_cleared and "withdrawn" not in found
        return event.about == "run" or event.source in self._own_sources

    def for_anyone(self, event: Event) -> Event:
        """The event, or a copy that says only what happened, and to which benchmark or source."""
        if not self.reveals(event):
            return event
        found, name = event.evidence, event.evidence["name"]
        if event.about == "run":
            name = f"One of your runs on {found.get('benchmark_name', event.benchmark)}"
        evidence = {key: found[key] for key in _HARMLESS if key in found} | {"name": name, WITHHELD: True}
        return Event.model_validate(event.model_dump() | {"run": "", "evidence": evidence})
