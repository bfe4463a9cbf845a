"""The `BHI_` variables that are no setting, and what each may have been meant to be."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from rapidfuzz.distance import OSA

from monitor.errors import close_matches
from monitor.settings import Settings, settings_file


@dataclass(frozen=True)
class UnknownVariable:
    name: str
    nearest: str | None

    @property
    def is_near_a_token(self) -> bool:
        return self.nearest in ("BHI_TOKEN", "BHI_READ_TOKEN")

    @property
    def complaint(self) -> str:
        return f"{self.name} is no setting, and is ignored."

    @property
    def remedy(self) -> str:
        return f"Did you mean {self.nearest}?" if self.nearest else "Unset it, or name it otherwise."


def unknown_variables() -> list[UnknownVariable]:
    """The `BHI_` variables that are neither a setting nor named in bhi.toml, as a source's header may be."""
    known = [f"BHI_{name.upper()}" for name in Settings.model_fields]
    named: list[str] = []
    with suppress(OSError):
        named = re.findall(r"\$\{?(\w+)", settings_file().read_text("latin-1"))
    tables = {
        one for one, field in zip(known, Settings.model_fields.values(), strict=True) if _is_table(field)
    }
    return [
        UnknownVariable(name, _nearest(name.upper(), known))
        for name in sorted(os.environ)
        if name.upper().startswith("BHI_") and name not in named
        if name.upper() not in known and name.upper().partition("__")[0] not in tables
    ]


def _is_table(field: FieldInfo) -> bool:
    return isinstance(field.default, dict | BaseModel)


def _nearest(name: str, known: list[str]) -> str | None:
    letters = re.sub("[^A-Z]", "", name.removeprefix("BHI_"))
    if OSA.distance(letters, "READTOKEN") <= 2 or ("READ" in letters and "TOKEN" in letters):
        return "BHI_READ_TOKEN"
    if OSA.distance(letters, "TOKEN") <= 1 or OSA.distance(letters, "WRITETOKEN") <= 1:
        return "BHI_TOKEN"
    others = [one for one in known if "TOKEN" not in one]
    return next(iter(close_matches(name, others, least_similarity=80)), None)
