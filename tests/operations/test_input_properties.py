"""What an operator writes is read back as the same value. Any other text is refused with a message."""

import json
import math
import re
from contextlib import closing, suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory
from unicodedata import normalize
from urllib.parse import quote

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from collectors.fetch import Fetcher, Reply
from collectors.rows import SourceError
from collectors.source import Visit
from collectors.tables.configured import configured_source
from collectors.text import parse_date, parse_number
from monitor import clock
from monitor.errors import UserError
from monitor.ingest.sources import ConfiguredSource, check_settings, next_attempt
from monitor.ops.backup import back_up, restore
from monitor.settings import Settings, load_settings
from monitor.state.views import parse_window
from monitor.store.database import Store
from monitor.store.tables import SourceState
from tests.operations.watching import dump, execute
from tests.support.product import write_settings


def joined(pieces, most=8):
    return st.lists(st.sampled_from(pieces.split("|")), max_size=most).map("".join) | st.text(max_size=12)


def values(words):
    return st.recursive(
        words | st.booleans() | st.integers(-2, 10**20) | st.floats(-1, 2),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2),
        max_leaves=4,
    )


TIMES = joined(
    "2026-03-31|0001-01-01|2999-12-31|2026-W14|T| |24|23:59|:60|.5|Z|+23:59|-|9|²|٣|all|%|e999|,|Feb"
)
KEYS = (
    "home self _env_file mirror keep_replies_days method.window_days thresholds.saturated watch.benchmarks "
    "watch.thresholds.quiz aliases.models aliases.benchmarks benchmarks.quiz.chance benchmarks.quiz "
    "benchmarks.mmlu.successor sources.epoch.every_hours sources.epoch.cron sources.own.url notify.targets"
)
DAYS = st.dates(date(1901, 1, 1), date(2998, 12, 31))
PADDING = st.sampled_from(["{}", " {}", "{} ", "\t{}\n"])
WORDS = st.text("abcxyz", min_size=1, max_size=6)
TEXT = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=10)
VALID_SETTINGS = {
    "keep_replies_days": st.integers(1, 100_000),
    "token": TEXT,
    "method.window_days": st.integers(1, 100_000) | st.just("all"),
    "method.gap_basis": st.sampled_from(["absolute", "range"]),
    "thresholds.margin": st.floats(0, 0.05),
    "staleness.grace_hours": st.floats(0, 1000),
    "sources.epoch.every_hours": st.floats(0.01, 1000),
    "sources.epoch.enabled": st.booleans(),
}


@given(DAYS, st.times(), st.integers(-23 * 60, 23 * 60), st.sampled_from("T "), PADDING)
def test_a_written_time_is_read_as_the_same_moment(day, hour, minutes_east, separator, padding):
    moment = datetime.combine(day, hour, timezone(timedelta(minutes=minutes_east)))
    assert clock.parse_moment(padding.format(moment.isoformat(separator))) == moment
    assert clock.parse_moment(f"{day}{separator}{hour}") == datetime.combine(day, hour, UTC)
    assert clock.parse_moment(padding.format(day)) == datetime.combine(day, time.max, UTC)


@given(DAYS, st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%b %d, %Y", "%d.%m.%Y"]), PADDING)
def test_a_written_day_is_read_as_the_same_day(day, spelling, padding):
    assert parse_date(padding.format(day.strftime(spelling)), day_first=True) == day


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(["{!r}", "{:.17e}", " {!r} %"]))
def test_a_written_number_is_read_as_the_same_number(number, spelling):
    assert parse_number(spelling.format(number)) == number


@given(st.integers(1, 36_500) | st.just("all"), PADDING)
def test_a_written_window_is_read_as_the_same_window(window, padding):
    assert parse_window(padding.format(window).upper()) == window


@settings(max_examples=300)
@given(TIMES)
def test_any_text_is_a_time_a_window_or_a_number_or_else_refused(text):
    with suppress(ValueError):
        assert clock.parse_moment(text).tzinfo is UTC
    with suppress(ValueError):
        assert (window := parse_window(text)) == "all" or window > 0
    with suppress(ValueError):
        assert (number := parse_number(text)) is None or math.isfinite(number)
        assert (number is not None) == any(map(str.isdigit, text))


@settings(max_examples=300)
@example("2026-03-31T23:59-23:59")
@example("2026-W14")
@given(TIMES)
def test_any_text_gives_no_day_or_one_that_is_written_in_it(text):
    day, written = parse_date(text), re.match("2026-03-31|0001-01-01|2999-12-31", text.strip())
    if written and written[0] == text.strip():
        assert day == date.fromisoformat(written[0])
    elif day and written:
        assert abs(day - date.fromisoformat(written[0])) <= timedelta(1)  # A time zone can move it.
    elif day:
        numbers = set(map(int, re.findall(r"\d+", normalize("NFKC", text))))
        assert day.day in numbers
        assert numbers & {day.year, day.year % 100}


def refusal(action):
    try:
        action()
    except UserError as error:
        return str(error)
    return None


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml(key)} = {toml(inner)}" for key, inner in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


@settings(max_examples=25)
@given(st.fixed_dictionaries(VALID_SETTINGS))
def test_valid_settings_are_read_back_as_written(written):
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in written.items())
    write_settings("".join(lines))
    loaded = load_settings()
    check_settings(loaded)
    read = loaded.model_dump() | {"token": loaded.token.get_secret_value()}
    assert {key: reduce(dict.get, key.split("."), read) for key in written} == written


@pytest.mark.slow
@settings(max_examples=100)
@given(st.sampled_from(KEYS.split()), values(joined("mmlu|quiz|all|url|chance|https://a.example|-| ", 2)))
def test_any_setting_is_taken_or_refused_by_name(key, value):
    write_settings(f"{key} = {toml(value)}")
    if said := refusal(lambda: check_settings(load_settings())):
        assert any(part in said for part in [*key.split("."), "at line 1"]), said


def run_after(now, cron):
    source = configured_source("x", {"url": "https://a.example"})
    configured = ConfiguredSource(source, True, 24, cron, {})
    return next_attempt(configured, SourceState(name="x", last_attempt=now), now)


@given(st.integers(1, 7 * 24 * 60 - 1))
def test_a_weekly_cron_next_runs_in_the_minute_that_it_names(minutes_ahead):
    now = datetime(2026, 3, 1, 0, 0, 40, tzinfo=UTC)
    due = now.replace(second=0) + timedelta(minutes=minutes_ahead)
    assert due <= run_after(now, f"{due.minute} {due.hour} * * {due:%a}") < due + timedelta(minutes=1)


@given(st.lists(joined("*|0|7|31|99|/|-|,|mon|feb|last", 3) | st.just("*"), min_size=5, max_size=5))
def test_any_cron_is_refused_or_has_a_next_run(fields):
    now = datetime(2026, 3, 1, tzinfo=UTC)
    with suppress(UserError):
        assert run_after(now, " ".join(fields)) > now


@given(st.sampled_from(["postgres", "postgresql"]), WORDS, TEXT, st.integers(1, 65535), WORDS)
def test_a_postgresql_address_keeps_its_parts_and_hides_its_password(scheme, user, password, port, name):
    with closing(Store(f"{scheme}://{user}:{quote(password, safe='')}@db.example:{port}/{name}")) as store:
        assert store.url.password == password
        assert store.address.endswith(f"://{user}:***@db.example:{port}/{name}")


@given(TEXT)
def test_a_sqlite_address_names_the_file_as_written(name):
    with closing(Store(f"sqlite:///data/{name}.sqlite")) as store:
        assert store.sqlite_file == Path(f"data/{name}.sqlite")


@settings(max_examples=200)
@given(
    st.sampled_from(["", "sqlite:", "postgresql://", "postgres+x://"]),
    joined("/|//|a|:|@|?|=|,|port|host|%|["),
)
def test_any_database_address_is_taken_or_refused(start, rest):
    with suppress(UserError), closing(Store(start + rest)) as store:  # It connects to nothing.
        assert store.address


def rows_from(reply, **options):
    fetcher = Fetcher.replaying(lambda url: Reply(url, json.dumps(reply).encode()))
    source = configured_source("x", {"url": "https://a.example", "benchmark": "quiz", **options})
    return source.collect(Visit(fetcher)).rows


def nested(path, value):
    return reduce(lambda inner, key: {key: inner}, reversed(path), value)


@given(
    st.dictionaries(WORDS.map("lumen-{}".format), st.floats(0, 100), min_size=1, max_size=5),
    st.lists(WORDS, max_size=3),
    st.lists(WORDS, min_size=1, max_size=3),
)
def test_a_configured_source_finds_each_score_at_any_depth(scores, rows_at, score_at):
    records = [{"name": model, **nested(score_at, score)} for model, score in scores.items()]
    columns = {"model": "name", "score": ".".join(score_at)}
    rows = rows_from(nested(rows_at, records), rows=".".join(rows_at), columns=columns, scale="percent")
    assert [(row.model, row.benchmark, row.value) for row in rows] == [
        (model, "quiz", score) for model, score in scores.items()
    ]


@settings(max_examples=200)
@given(values(st.sampled_from(["data", "name", "0", "quiz", "0.5", ""])), joined("data|name|.|0|²", 3))
def test_any_reply_to_a_configured_source_gives_rows_or_an_error(reply, path):
    with suppress(SourceError):
        assert rows_from(reply, rows=path, columns={"model": "name", "score": path or "0"})


@pytest.fixture(scope="module")
def sealed(tmp_path_factory):
    original = Settings(home=tmp_path_factory.mktemp("sealed"))
    with closing(Store(original.store_url)) as store:
        store.migrate()
    execute("""INSERT INTO note VALUES ('greeting', '"hello"')""", original.store_url)
    back_up(original, original.home / "backup")
    return (original.home / "backup").read_bytes(), dump(original.store_url)


@pytest.mark.slow
@settings(max_examples=25)
@example(place=0, byte=ord("S"))  # The byte that is there already.
@given(place=st.integers(0, 110) | st.integers(0, 10**6), byte=st.integers(0, 255))
def test_a_backup_with_any_byte_changed_is_refused_or_restores_the_same(sealed, place, byte):
    data, rows = bytearray(sealed[0]), sealed[1]
    data[place % len(data)] = byte
    with TemporaryDirectory() as folder:
        (file := Path(folder, "backup")).write_bytes(data)
        try:
            restore(target := Settings(home=folder), file)
        except UserError:
            assert data != sealed[0]
        else:
            assert dump(target.store_url) == rows
