"""READMEs, model cards and report PDFs in the labs' GitHub repositories."""

import base64
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote
from zlib import crc32

from collectors.fetch import FetchError
from collectors.fields import field_at, objects_at, text_at
from collectors.reports.discovery import LICENCE, Discovery, Link
from collectors.reports.models import Subject
from collectors.rows import Batch, SourceError
from collectors.source import Source, Visit
from monitor.catalog import maker_accounts, maker_of

_API = "https://api.github.com"
_LABS = maker_accounts("github")
_ABOUT_MODELS = re.compile(
    r"(?i)language model|foundation model|reasoning model|\bLLMs?\b|technical report|evals"
)
_OTHER_WORK = re.compile(
    r"(?i)(?<![a-z])(image|video|audio|tts|asr|3d|ocr|embedding|cli|sdk|mcp|python|node|java|go|dotnet|ruby|"
    r"cookbook|recipes|stack|docs)(?![a-z])"
)
_REPORT_PATH = re.compile(
    r"(?i)readme\.md|(.*/)?model[_-]?card\.md|[^/]+\.pdf|([^/]+/){1,2}[^/]*(paper|report|tech)[^/]*\.pdf"
)
_PICTURE_PATH = re.compile(r"(?i)\.(png|jpe?g)$")
_MOST_FILES = 12


def collect(visit: Visit) -> Batch:
    return _GitHub(visit).run()


class _GitHub:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._discovery = visit, Discovery(visit, documents=40)
        self._headers = {"Accept": "application/vnd.github+json"} | visit.authorization("GITHUB_TOKEN")

    def run(self) -> Batch:
        return self._discovery.run(self._visit.listed("labs", _LABS, r"\w[\w-]*"), self._repositories)

    def _repositories(self, lab: str) -> Iterator[Link]:
        url = f"{_API}/orgs/{lab}/repos?sort=pushed&direction=desc&per_page=100"
        for repository in self._discovery.pages(url, self._headers, most=2):
            name = text_at(repository, "name")
            if repository.get("fork") or not re.fullmatch(r"\w[\w.-]*", name) or _OTHER_WORK.search(name):
                continue
            # A repository's date is no model's release: labs rename and reuse them.
            if lab not in _LABS or maker_of(name) == _LABS[lab]:
                yield self._link(lab, repository, Subject(publisher=_LABS.get(lab, lab)))
            elif _ABOUT_MODELS.search(f"{name} {text_at(repository, 'description')}"):
                doubt = "the repository is not named after one of the lab's models"
                yield self._link(lab, repository, Subject(publisher=_LABS[lab], doubt=doubt))

    def _link(self, lab: str, repository: dict[str, Any], subject: Subject) -> Link:
        name, pushed = f"{lab}/{text_at(repository, 'name')}", text_at(repository, "pushed_at")
        branch = quote(text_at(repository, "default_branch") or "HEAD")
        return Link(
            address=f"https://github.com/{name}",
            stamp=pushed,
            updated=pushed,
            contents=lambda: self._files(name, branch, subject),
        )

    def _files(self, name: str, branch: str, subject: Subject) -> list[Link]:
        url = f"{_API}/repos/{name}/git/trees/{branch}"
        try:
            reply = self._visit.fetcher.get_optional(f"{url}?recursive=1", headers=self._headers, keep=False)
        except FetchError as error:
            if error.status == 409:  # The repository is empty.
                return []
            raise
        if reply is None:
            return [self._readme(name, subject)]
        if field_at(reply.json(), "truncated"):  # A very large tree is cut off, maybe before the README.
            reply = self._visit.fetcher.get(url, headers=self._headers, keep=False)
        files = objects_at(reply.json(), "tree")
        pictures = [text_at(file, "sha") for file in files if _PICTURE_PATH.search(text_at(file, "path"))]
        shown = f"+{crc32(str(pictures).encode())}"  # A text is looked at again when any picture changes.
        files = [file for file in files if _REPORT_PATH.fullmatch(text_at(file, "path"))]
        files.sort(key=lambda file: text_at(file, "path").count("/"))
        return [self._file(name, branch, file, subject, shown) for file in files[:_MOST_FILES]]

    def _file(self, name: str, branch: str, file: dict[str, Any], subject: Subject, shown: str) -> Link:
        """A file, fetched from the raw host, which does not count against the API's hourly limit."""
        path = quote(text_at(file, "path"))
        url = f"https://raw.githubusercontent.com/{name}/{branch}/{path}"
        is_pdf = path.lower().endswith(".pdf")
        return Link(
            address=f"https://github.com/{name}/blob/HEAD/{path}",
            stamp=text_at(file, "sha") + ("" if is_pdf else shown),
            base=url,
            subject=subject,
            fetch=lambda: self._visit.fetcher.get(url, keep=not is_pdf).body,
        )

    def _readme(self, name: str, subject: Subject) -> Link:
        def fetch() -> bytes:
            reply = self._visit.fetcher.get(f"{_API}/repos/{name}/readme", headers=self._headers)
            try:
                return base64.b64decode(text_at(reply.json(), "content"))
            except ValueError:
                raise SourceError("the README's content is not base64") from None

        return Link(address=f"https://github.com/{name}/blob/HEAD/README.md", subject=subject, fetch=fetch)


SOURCE = Source(
    name="github-reports",
    title="Technical reports on GitHub",
    collect=collect,
    options=("labs", "token", "max_documents", "max_pages"),
    licence=LICENCE,
    credit="The labs that publish the reports",
    homepage="https://github.com",
    every_hours=12,
)
