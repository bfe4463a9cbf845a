"""Model cards and new benchmark datasets on the Hugging Face Hub."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from collectors.fields import objects_at, text_at
from collectors.reports.discovery import LICENCE, Discovery, Link
from collectors.reports.metadata import eval_results_table
from collectors.reports.models import Subject
from collectors.reports.scores import score_report
from collectors.reports.tables import Report
from collectors.rows import Announcement, Batch
from collectors.source import Source, Visit
from collectors.text import parse_date
from monitor.catalog import maker_accounts

_HUB = "https://huggingface.co"
_FIELDS = "".join(f"&expand={name}" for name in ("sha", "createdAt", "lastModified", "pipeline_tag", "tags"))
_RESOLVE_INTERVAL = 0.1  # 3,000 files in five minutes without a token,
_API_INTERVAL = 0.6  # and 500 API calls.
_LABS = maker_accounts("hub")
_OFFICIAL = "benchmark:official"
_BENCHMARK_TAGS = (_OFFICIAL, "benchmark")
_LANGUAGE_TASKS = {"", "text-generation", "image-text-to-text", "any-to-any"}
_COPY_NAME = re.compile(
    r"(?i)[-_](gguf|awq|gptq|mlx|onnx|bnb|qat|lora|eagle\d?|(nv|mx)?fp[48]|int[48]|\dbit|w\da\d+)\b"
)
_COPY_TAG = re.compile(r"gguf|mlx|base_model:(quantized|adapter|merge):.*")


def collect(visit: Visit) -> Batch:
    return _Hub(visit).run()


def _tags(repository: dict[str, Any]) -> list[str]:
    return [str(tag) for tag in repository["tags"]] if isinstance(repository.get("tags"), list) else []


class _Hub:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._discovery = visit, Discovery(visit, documents=100)
        self._headers = visit.authorization("HF_TOKEN")

    def run(self) -> Batch:
        labs = self._visit.listed("labs", _LABS, r"\w[\w.-]*")
        tags = self._visit.listed("announcements", _BENCHMARK_TAGS, r"\w[\w:.-]*")
        return self._discovery.run(labs, self._models, {tag: self._datasets(tag) for tag in tags})

    def _datasets(self, tag: str) -> Iterator[Announcement]:
        """Anyone can tag a dataset, so one that the Hub has not registered must also cite a paper."""
        url = f"{_HUB}/api/datasets?filter={tag}&sort=createdAt&limit=100&expand=createdAt&expand=tags"
        for dataset in self._discovery.pages(url, self._headers, most=1, min_interval=_API_INTERVAL):
            repository, day = text_at(dataset, "id"), parse_date(text_at(dataset, "createdAt"))
            is_vouched = tag == _OFFICIAL or any(one.startswith("arxiv:") for one in _tags(dataset))
            if day and is_vouched and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repository):
                name, address = repository.partition("/")[2], f"{_HUB}/datasets/{repository}"
                yield Announcement(name=name, title=repository, url=address, day=day)

    def _models(self, lab: str) -> Iterator[Link]:
        url = f"{_HUB}/api/models?author={lab}&sort=lastModified&direction=-1&limit=100{_FIELDS}"
        for model in self._discovery.pages(url, self._headers, most=3, min_interval=_API_INTERVAL):
            repository = text_at(model, "id")
            is_labs = re.fullmatch(rf"(?i){re.escape(lab)}/\w[\w.-]*", repository)
            tags = _tags(model)
            is_copy = _COPY_NAME.search(repository) or any(map(_COPY_TAG.fullmatch, tags))
            if is_labs and not is_copy and text_at(model, "pipeline_tag") in _LANGUAGE_TASKS:
                yield from self._links(model, _LABS.get(lab, lab), "eval-results" in tags)

    def _links(self, model: dict[str, Any], publisher: str, has_results: bool) -> Iterator[Link]:
        repository, created = text_at(model, "id"), text_at(model, "createdAt")
        subject = Subject(
            publisher=publisher, model=repository.partition("/")[2], released=parse_date(created)
        )
        stamp = text_at(model, "sha") or text_at(model, "lastModified")
        stamp += "+token" if stamp and self._headers else ""  # A token may open a card that was refused.
        updated = text_at(model, "lastModified") or created
        yield Link(
            address=f"{_HUB}/{repository}",
            stamp=stamp,
            updated=updated,
            subject=subject,
            fetch=lambda: self._file(repository, "README.md"),
            base=f"{_HUB}/{repository}/resolve/main/README.md",
            headers=self._headers,
        )
        if has_results:
            yield Link(
                address=f"{_HUB}/{repository}/tree/main/.eval_results",
                stamp=stamp,
                updated=updated,
                contents=lambda: self._results(repository, subject),
            )

    def _file(self, repository: str, path: str) -> bytes:
        url = f"{_HUB}/{repository}/resolve/main/{quote(path)}"
        return self._visit.fetcher.get(url, headers=self._headers, min_interval=_RESOLVE_INTERVAL).body

    def _results(self, repository: str, subject: Subject) -> list[Link]:
        """The result files that the lab merged. Anyone can propose others in a pull request."""
        url = f"{_HUB}/api/models/{repository}/tree/main/.eval_results"
        reply = self._visit.fetcher.get_optional(url, headers=self._headers, min_interval=_API_INTERVAL)
        return [
            self._result(repository, text_at(file, "path"), text_at(file, "oid"), subject)
            for file in objects_at(reply.json() if reply else None)
            if re.fullmatch(r"\.eval_results/[^/]+\.ya?ml", text_at(file, "path"))
        ]

    def _result(self, repository: str, path: str, stamp: str, subject: Subject) -> Link:
        address = f"{_HUB}/{repository}/blob/main/{quote(path)}"

        def parse(data: bytes) -> Batch:
            report = Report(title=subject.model, tables=[eval_results_table(data, subject.model)])
            return score_report(report, address, subject, self._visit.catalog)

        return Link(address=address, stamp=stamp, fetch=lambda: self._file(repository, path), parse=parse)


SOURCE = Source(
    name="model-cards",
    title="Model cards on Hugging Face",
    collect=collect,
    options=("labs", "announcements", "token", "max_documents", "max_pages"),
    licence=LICENCE,
    credit="The labs that publish the cards",
    homepage="https://huggingface.co/models",
    every_hours=6,
)
