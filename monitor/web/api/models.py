"""The shapes of the API's replies, as OpenAPI shows them. A later release may add fields."""

import datetime as dt
from typing import Any

from pydantic import BaseModel, Field

from monitor.analysis.replacements import Replacement
from monitor.benchmarks.showing import Explained
from monitor.catalog import BenchmarkFacts
from monitor.choices import Basis
from monitor.scoring import Verdict


class Problem(BaseModel):
    status: int
    detail: str = Field(description="The cause, for a person.")
    parameter: str | None = Field(description="The parameter at fault, if one is.")


class Credit(BaseModel):
    source: str
    title: str
    licence: str
    credit: str
    homepage: str


class Result(BaseModel):
    model: str
    score: float | None
    printed_model: str
    organization: str
    released: dt.date | None
    setting: str
    tier: str
    source: str
    url: str
    document: str


class Report(BaseModel):
    score: float
    setting: str
    source: str
    url: str


class CountedResult(Result):
    median_of: list[Report] = Field([], description="The reports, if the score is the median of several.")


class BenchmarkInFull(Explained):
    facts: BenchmarkFacts
    leaders: list[CountedResult]
    replacements: list[Replacement]
    sources: list[Credit]


class Score(Result):
    id: str = Field(description="For `bhi review`.")
    benchmark: str
    counted: bool
    reason: str | None = Field(description="Why it does not count.")
    flag: str = Field(description="What is wrong with the model's release date.")
    tools: bool
    bounded: bool = Field(description="False for ratings and amounts, which are not fractions.")
    stderr: float | None
    evaluated: dt.date | None
    first_seen: dt.datetime
    printed_benchmark: str
    value: float = Field(description="As the source gave it, in `value_unit`.")
    value_unit: str
    publisher: str
    copied_from: str
    part_of: str
    location: str
    printed: str
    median: float | None = Field(description="What counts, if this is one of several reports that differ.")
    reports: int | None = Field(description="How many reports that median has.")


class Model(BaseModel):
    model: str
    organization: str
    released: dt.date | None
    benchmarks: int
    leads: int = Field(description="The benchmarks on which no model scores higher.")


class ModelResult(CountedResult):
    benchmark: str
    name: str
    domain: str | None
    verdict: Verdict
    frontier: float | None
    tool_score: float
    bounded: bool
    place: int | None
    models: int


class ModelInFull(BaseModel):
    model: str
    organization: str
    released: dt.date | None
    flag: str
    names: list[str]
    scores: list[ModelResult]
    sources: list[Credit]
    in_cohort: bool = Field(description="False if it is outside the cohort, and so shown among the field.")
    capability: float | None = Field(description="An estimate, in logits of a typical benchmark.")
    capability_low: float | None = Field(description="The low end of its 90% interval.")
    capability_high: float | None = Field(description="The high end of its 90% interval.")
    capability_above: float | None = Field(description="The share of the field's models that it is above.")


class Event(BaseModel):
    id: str
    at: dt.datetime
    about: str
    subject: str
    name: str
    condition: str
    started: bool
    title: str
    evidence: dict[str, Any]
    benchmark: str | None = Field(description="The id of the benchmark that it is about.")
    cohort: str | None = Field(description="The saved cohort that it is about. Null for the field.")


class Change(BaseModel):
    benchmark: str
    name: str
    since: dt.date
    until: dt.date
    basis: Basis
    bhi_before: float | None
    bhi_after: float | None
    frontier_before: float | None
    frontier_after: float | None
    leader_before: str | None
    leader_after: str | None
    verdict_before: Verdict | None
    verdict_after: Verdict | None
    change: float | None = Field(description="In BHI. The three axes and `weights` add up to it.")
    discrimination: float | None
    anti_saturation: float | None
    impact: float | None
    weights: float | None
    why: str
    causes: list[dict[str, Any]]
    rule: str | None = Field(description="For a change of verdict: what decided it, in words.")
    models: list[str] = Field(
        description="For a change of verdict: the models whose moved scores bear on it."
    )


class Source(Credit):
    status: str
    reason: str
    enabled: bool
    imported: bool
    public: bool | None = Field(description="For an import: whether its models are part of the field.")
    schedule: str
    scores: int
    last_attempt: dt.datetime | None
    last_success: dt.datetime | None
    last_change: dt.datetime | None
    last_new_model: dt.date | None
    frozen: bool = Field(description="It answers, but has long brought no new model.")
    failures_in_a_row: int
    held: int
    seconds: float | None
    rejected: int
    rejects: list[dict[str, str]]


class Document(BaseModel):
    source: str
    url: str
    title: str
    unread: str
    scores: int
    read_at: dt.datetime
