"""The pictures that one document shows: where they are, and their bytes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urljoin

from collectors.rows import SourceError

_REPOSITORY = re.compile(r"https://(raw\.githubusercontent\.com|huggingface\.co)(/[^/]+){2}(/resolve)?/[^/]+")
_GITHUB_PAGE = re.compile(r"^https://github\.com(/[^/]+/[^/]+)/(blob|raw)/")


@dataclass
class Gallery:
    base: str  # The address or path of the document's own file.
    fetch: Callable[[str], bytes]
    loaded: dict[str, bytes | SourceError] = field(default_factory=dict)

    def address(self, link: str) -> str:
        """Of the file itself, even if the link leads to a repository's page about it."""
        if (root := _REPOSITORY.match(self.base)) and re.match("/[^/]", link):
            link = root[0] + link
        url = _GITHUB_PAGE.sub(r"https://raw.githubusercontent.com\1/", urljoin(self.base, link))
        return re.sub(r"^(https://huggingface\.co/[^/]+/[^/]+)/blob/", r"\1/resolve/", url)

    def load(self, address: str) -> bytes | SourceError:
        if address not in self.loaded:
            try:
                self.loaded[address] = self.fetch(address)
            except SourceError as error:
                self.loaded[address] = error
        return self.loaded[address]
