"""Addresses lose their passwords and keys, wherever they were stored.

A report's address is part of its scores' keys, and so of the ids of decisions. Those change with it.
"""

import hashlib
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote, unquote

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

ROWS_AT_ONCE = 2000
# The rules of collectors/addresses.py, as they were at this revision.
USER = re.compile(r"^(\w+://)?([^/?#]*|[^/?#:\[]*:(?!//|(?:\d*|\$\{\w+\})(?:[/?#]|$)).*)@")
KEY = re.compile(
    r"x?(access|app|auth|client|feed|licen[cs]e|private|subscription|user)?key|auth(orization)?|pass|pwd?|sig"
    r"|jwt|hmac|.*(apikey|accesskey|secret|passw|credential|signature).*|(?!.*(page|next|continu)).*token"
)
SIGNING = re.compile(r"x(amz|goog|oss).*|expires|policy|keypairid|googleaccessid|s[eprtv]|spr|sk\w{1,3}")
HARMLESS = re.compile(r"p|page|g?id|sheet|tab|format|output|export|download|lang|hl|v|version|ref|utm\w+")
KNOWN_HOST = re.compile(
    r"https://(export\.arxiv\.org|api\.github\.com|(datasets-server\.)?huggingface\.co|openrouter\.ai)/"
)
SHORT_SECRET = rb'(?<=[=/?&])%(it)b(?![\w%%])|(?<=")%(it)b(?=")'
ALREADY_SAFE = re.compile(r"~[0-9a-f]{12}|\$\{\w+\}")
REST_OF_ADDRESS = r"[^\s\"<>]*[^\s\"<>,.:;)']"
ERRORS = {"run": ("error", "rejects"), "source": ("error",), "document": ("unread",)}
COPIES = {
    "decision": ("summary",),
    "delivery": ("title", "body", "events", "error"),
    "event": ("evidence",),
    "hold": ("rows",),
    "note": ("value",),
    "standing": ("figures", "background"),
    "statement": ("content",),
}
# What the digest of an observation covers, each with the value that is left out of it.
CONTENT = {
    **dict.fromkeys(("model", "benchmark", "value", "unit", "stderr", "exclusion", "step")),
    **dict.fromkeys(("released", "benchmark_released", "evaluated")),
    **dict.fromkeys(("setting", "url", "family", "organization", "publisher", "copied_from", "part_of"), ""),
    **dict.fromkeys(("run", "document", "location", "printed", "note"), ""),
    "tier": "reported",
    "lower_is_better": False,
}


def upgrade() -> None:
    asked = scrub_replies()
    documents = rename_documents()
    known = {url: without_secrets(url) for urls in asked.values() for url in urls}
    known |= scrub_observations(documents, asked) | {old: new for (_, old), new in documents.items()}
    # A known one may hold a space, or end in punctuation.
    exact = (f"{re.escape(url)}(?!{REST_OF_ADDRESS})" for url in sorted(known, key=len, reverse=True))
    addresses = re.compile("|".join([*exact, f"(?i:https?)://{REST_OF_ADDRESS}"]))

    def in_error(text: str) -> str:
        return addresses.sub(lambda found: without_secrets(found[0]), text)

    def in_copy(text: str) -> str:  # Other links are a source's data, and have to go on working.
        return addresses.sub(lambda found: known.get(found[0]) or without_user(found[0]), text)

    for name, columns in ERRORS.items():
        rewrite(table(name), columns, in_error)
    for name, columns in COPIES.items():
        rewrite(table(name), columns, in_copy)
    source = table("source")
    rewrite(source, ("resume",), in_error, source.c.name == "pages")


def scrub_replies() -> dict[str, set[str]]:
    """Returns the addresses with secrets that each source asked for."""
    connection, reply, bodies = op.get_bind(), table("reply"), table("reply_body")
    asked: dict[str, set[str]] = defaultdict(set)
    replaced = set()
    for one in rows_of(reply, reply.c.url.regexp_match("[?@#]") | (reply.c.next_url != "")):
        secrets, changed = spellings(one.url), {"url": without_secrets(one.url)}
        changed["next_url"] = marked(one.next_url.encode(), secrets).decode()
        if any(value and "${" not in value for _, value in keys_in(changed["next_url"])):
            changed |= {"next_url": without_secrets(one.next_url), "etag": "", "last_modified": ""}
        if secrets:
            asked[one.source].add(one.url)
            packed = connection.scalar(sa.select(bodies.c.compressed).where(bodies.c.sha256 == one.sha256))
            if (hidden := marked(body := unpacked(packed), secrets)) != body:
                sha256 = changed["sha256"] = hashlib.sha256(hidden).hexdigest()
                if not connection.scalar(sa.select(bodies.c.sha256).where(bodies.c.sha256 == sha256)):
                    connection.execute(
                        sa.insert(bodies).values(sha256=sha256, compressed=zlib.compress(hidden))
                    )
                replaced.add(one.sha256)
        update(reply, one, changed)
    for sha256 in replaced - set(connection.scalars(sa.select(reply.c.sha256))):
        connection.execute(sa.delete(bodies).where(bodies.c.sha256 == sha256))
    return asked


def unpacked(packed: bytes) -> bytes:
    try:
        return zlib.decompress(packed)
    except zlib.error:  # A damaged reply must not stop the upgrade.
        return b""


def rename_documents() -> dict[tuple[str, str], str]:
    """The new address of each report that the user listed or imported, by its source and old address."""
    connection, document, source = op.get_bind(), table("document"), table("source")
    imported = sa.select(source.c.name).where(source.c.imported)
    of_user = (document.c.source == "pages") | document.c.source.in_(imported)
    found = connection.execute(sa.select(document).where(of_user).order_by(document.c.read_at.desc())).all()
    taken, renamed = {(one.source, one.url) for one in found}, {}
    for one in found:
        if re.match("(?i)https?://", one.url) and (name := without_secrets(one.url)) != one.url:
            # Addresses that differ only in a key may be different reports. The newest is the one in use.
            new, number = name, 1
            while (one.source, new) in taken:
                new = f"{name}#{(number := number + 1)}"
            taken.add((one.source, new))
            renamed[one.source, one.url] = new
            update(document, one, {"url": new})
    return renamed


def scrub_observations(documents: dict[tuple[str, str], str], asked: dict[str, set[str]]) -> dict[str, str]:
    """Returns the links that changed."""
    connection, observation, decision = op.get_bind(), table("observation"), table("decision")
    decisions = {one.id: one for one in connection.execute(sa.select(decision))}
    secrets = {source: [spellings(url) for url in urls] for source, urls in asked.items()}
    sources, links = {source for source, _ in documents} | asked.keys(), {}
    for one in rows_of(observation, observation.c.source.in_(sources) & (observation.c.url != "")):
        if new := documents.get((one.source, one.document)):
            names = (" ".join(name.casefold().split()) for name in (one.model, one.benchmark, one.setting))
            step = () if one.step is None else (one.step,)
            key = digest(*names, str(one.evaluated), one.run, new, one.location, *step)
            key += "".join(one.key.partition(".")[1:])
            changed = {"url": new, "document": new, "key": key}
            if old := decisions.pop(f"score-{digest(one.source, one.key, one.value, length=10)}", None):
                id_ = f"score-{digest(one.source, key, one.value, length=10)}"
                update(decision, old, {"id": id_, "subject": old.subject | {"key": key}})
            if old := decisions.pop(
                f"table-{digest(one.source, one.document, one.location, length=10)}", None
            ):
                update(decision, old, {"id": f"table-{digest(one.source, new, one.location, length=10)}"})
        elif not one.document and any(
            marked(url := one.url.encode(), each) != url for each in secrets.get(one.source, ())
        ):
            changed = {"url": links.setdefault(one.url, without_secrets(one.url))}
        else:
            continue
        update(observation, one, changed | {"digest": content_digest(one._asdict() | changed)})
    return links


def digest(*parts: object, length: int = 24) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=length // 2).hexdigest()


def content_digest(observation: dict[str, Any]) -> str:
    stated = {name: observation[name] for name in CONTENT if observation[name] != CONTENT[name]}
    for name in stated.keys() & {"value", "stderr"}:
        stated[name] += 0.0
    return digest("\n".join(f"{name}={stated[name]}" for name in sorted(stated)))


def rewrite(of: sa.Table, columns: tuple[str, ...], scrub: Callable[[str], str], *wanted: Any) -> None:
    """Scrub every text in these columns, however deep in JSON."""

    def scrubbed(value: Any) -> Any:
        if isinstance(value, dict):
            return {scrubbed(name): scrubbed(each) for name, each in value.items()}
        if isinstance(value, list):
            return [scrubbed(each) for each in value]
        return scrub(value) if isinstance(value, str) and "://" in value else value

    may_hold_one = sa.or_(*(sa.cast(of.c[name], sa.Text).contains("://") for name in columns))
    for one in rows_of(of, may_hold_one, *wanted):
        update(of, one, {name: scrubbed(getattr(one, name)) for name in columns})


def table(name: str) -> sa.Table:
    return sa.Table(name, sa.MetaData(), autoload_with=op.get_bind())


def rows_of(of: sa.Table, *wanted: Any) -> Iterator[Any]:
    """A part at a time, to bound memory."""
    query = sa.select(of).where(*wanted).order_by(*of.primary_key).limit(ROWS_AT_ONCE)
    rows = op.get_bind().execute(query).all()
    while rows:
        yield from rows
        last = tuple(getattr(rows[-1], column.name) for column in of.primary_key)
        rows = op.get_bind().execute(query.where(sa.tuple_(*of.primary_key) > last)).all()


def update(of: sa.Table, row: Any, values: dict[str, Any]) -> None:
    if changed := {name: value for name, value in values.items() if value != getattr(row, name)}:
        is_row = (column == getattr(row, column.name) for column in of.primary_key)
        op.get_bind().execute(sa.update(of).where(*is_row).values(changed))


def without_secrets(url: str) -> str:
    rest, _, fragment = without_user(url).partition("#")
    place, _, query = rest.partition("?")
    query = safe_query(place, query)
    fragment = safe_query(place, fragment) if "=" in fragment else fragment
    return place + (query and f"?{query}") + (fragment and f"#{fragment}")


def without_user(url: str) -> str:
    return USER.sub(r"\1", url)


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", unquote(name).lower())


def value_digest(value: str) -> str:
    return "~" + hashlib.sha256(unquote(value).encode(errors="replace")).hexdigest()[:12]


def safe_query(place: str, query: str) -> str:
    names = [plain(pair.partition("=")[0]) if "=" in pair else "" for pair in query.split("&")]
    is_signed = any(name.endswith(("sig", "signature")) for name in names)
    return "&".join(
        safe_pair(place, pair)
        for pair, name in zip(query.split("&"), names, strict=True)
        if not (KEY.fullmatch(name) or (is_signed and SIGNING.fullmatch(name)))
    )


def safe_pair(place: str, pair: str) -> str:
    value = doubtful_value(place, pair)
    return pair.removesuffix(value) + value_digest(value) if value else pair


def doubtful_value(place: str, pair: str) -> str:
    name, _, value = pair.partition("=")
    if not value.strip("="):
        value = pair
    is_safe = len(value) <= (12 if HARMLESS.fullmatch(plain(name)) else 4) or ALREADY_SAFE.fullmatch(value)
    return "" if is_safe or KNOWN_HOST.match(place) else value


def pairs(url: str) -> list[str]:
    return without_user(url).partition("#")[0].partition("?")[2].split("&")


def keys_in(url: str) -> Iterator[tuple[str, str]]:
    if user := USER.match(url):
        yield "@", user[2]
        yield ":", user[2].partition(":")[2]
    for name, _, value in (pair.partition("=") for pair in pairs(url)):
        if KEY.fullmatch(plain(name)):
            yield f"?{plain(name)}", value


def spellings(url: str) -> dict[bytes, bytes]:
    doubtful = filter(None, (doubtful_value(url, pair) for pair in pairs(url)))
    return {
        f"${{{label}{ending}}}".encode(): text.encode()
        for label, value in (dict(keys_in(url)) | {value_digest(value): value for value in doubtful}).items()
        for ending, text in (("", value), (":1", unquote(value)), (":2", quote(unquote(value), safe="")))
    }


def marked(data: bytes, secrets: dict[bytes, bytes]) -> bytes:
    marks = {text: mark for mark, text in reversed(secrets.items()) if len(text) >= 6 and text in data}
    patterns = [
        re.escape(text) if len(text) >= 16 else SHORT_SECRET % {b"it": re.escape(text)}
        for text in sorted(marks, key=len, reverse=True)
    ]
    return re.sub(b"|".join(patterns), lambda found: marks[found[0]], data) if marks else data
