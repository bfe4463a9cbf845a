"""Messages arrive, in order and once, whatever is down meanwhile."""

import email
import email.policy
import io
import json
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller

from monitor import clock
from monitor.alerts import channel
from monitor.alerts.notifier import Notifier
from monitor.service import open_service
from tests.support.product import (
    HEALTHY,
    SATURATED,
    bhi,
    board,
    home,
    import_rows,
    run_bhi,
    serving,
    start_with_rows,
    write_settings,
)
from tests.support.servers import Site, free_port, wait_for


def two_alerts_waiting(hook):
    start_with_rows(board("quiz", HEALTHY))
    hook.news()
    hook.received.clear()
    import_rows(board("quiz", SATURATED) + board("riddle", SATURATED))


def titles(hook):
    return [message["title"] for message in hook.received]


def pending():
    return [delivery for delivery in bhi("alerts", "deliveries") if not delivery["sent"]]


@pytest.mark.essential
def test_retries_back_off_to_an_hour_across_restarts_and_keep_the_order(calendar, hook, either_database):
    two_alerts_waiting(hook)
    service, tried = open_service(), []
    hook.refuses = lambda message: tried.append(message["title"]) or True
    Notifier()(service)
    for seconds in (30, 60, 120, 240, 480, 960, 1920, 3600, 3600):
        before = len(tried)
        calendar.shift(timedelta(seconds=seconds - 15))
        Notifier()(service)
        assert len(tried) == before
        calendar.shift(timedelta(seconds=16))
        Notifier()(service)
        assert tried[before] == "quiz is saturated"
    assert {delivery["error"] for delivery in pending()} == {"it answered with status 503"}
    hook.refuses = lambda _: False
    hook.news()
    assert (titles(hook), pending()) == (["quiz is saturated", "riddle is saturated"], [])


@pytest.mark.slow
def test_a_message_that_a_target_will_never_take_does_not_block_the_rest(calendar, hook):
    two_alerts_waiting(hook)
    hook.refuses = lambda message: "quiz" in message["title"]
    assert [run_bhi("alerts", "send").code for _ in range(6)] == [1] * 6
    assert titles(hook) == ["riddle is saturated"]
    assert [delivery["title"] for delivery in pending()] == ["quiz is saturated"]


@pytest.mark.slow
def test_a_target_that_answers_after_five_seconds_is_told_once(hook):
    hook.refuses = lambda _: time.sleep(5)
    assert [one["sent"] for one in bhi("alerts", "test")] == [True]
    assert len(hook.received) == 1


@pytest.mark.parametrize(("limit", "option"), [(1, ""), (120, "?rto=1")])
def test_a_target_that_does_not_answer_has_timed_out(hook, monkeypatch, limit, option):
    monkeypatch.setattr(channel, "_LONGEST_SEND_SECONDS", limit)
    write_settings(hook.settings().replace(hook.url, hook.url + option))
    hook.refuses = lambda _: given_up.wait(60)
    given_up = threading.Event()
    result = run_bhi("alerts", "test", "--format", "json")
    given_up.set()
    assert json.loads(result.out)[0]["error"].startswith("it timed out after ")


def test_a_clock_set_back_does_not_strand_a_message(calendar, hook):
    two_alerts_waiting(hook)
    hook.refuses = lambda _: True
    run_bhi("alerts", "send")
    hook.refuses = lambda _: False
    calendar.shift(timedelta(days=-2))
    Notifier()(open_service())
    assert len(hook.received) == 2


@pytest.mark.slow
def test_a_crash_after_sending_repeats_the_message_under_its_id(calendar, hook, monkeypatch):
    two_alerts_waiting(hook)
    send = channel.send

    def send_and_die(*arguments):
        send(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(channel, "send", send_and_die)
        Notifier()(open_service())
    calendar.shift(timedelta(seconds=31))
    Notifier()(open_service())
    assert titles(hook) == ["quiz is saturated", "quiz is saturated", "riddle is saturated"]
    assert hook.received[0] == hook.received[1]


@pytest.mark.slow
def test_replicas_that_both_believe_they_lead_send_each_message_once(calendar, hook, either_database):
    two_alerts_waiting(hook)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(Notifier.__call__, [Notifier() for _ in range(4)], [open_service() for _ in range(4)]))
    assert sorted(titles(hook)) == ["quiz is saturated", "riddle is saturated"]


def test_an_address_is_never_shown_logged_or_stored(calendar, hook, caplog, monkeypatch):
    # On the root alone, as in the service: pytest's own handler also joins loggers that do not propagate.
    log = io.StringIO()
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(log)])
    caplog.set_level(logging.DEBUG)
    broken = {
        "closed": f"json://user:s3cr3t@127.0.0.1:{free_port()}/s3cr3t",
        "unknown": "nonsense://s3cr3t",
        "mail": f"mailto://127.0.0.1:{free_port()}?from=s3cr3t@lab.example&to=s3cr3t@lab.example",
    }
    hook.refuses = lambda _: True
    write_settings(
        hook.settings() + "".join(f'[notify.targets.{name}]\nurl = "{url}"\n' for name, url in broken.items())
    )
    import_rows(board("quiz", SATURATED))
    Notifier()(open_service())
    results = [
        run_bhi("alerts", *command) for command in (["test"], ["send"], ["test", hook.url], ["deliveries"])
    ]
    assert [result.code for result in results] == [1, 1, 1, 0]
    assert {delivery["target"]: delivery["error"][:20] for delivery in pending()} == {
        "team": "it answered with sta",
        "closed": "connecting or loggin",
        "mail": "connecting or loggin",
        "unknown": "Apprise does not und",
    }
    stored = b"".join(file.read_bytes() for file in home().glob("bhi.sqlite*"))
    for text in (f'[notify.targets."{hook.url}"]', f'[notify]\ntargets = ["{hook.url}"]'):
        write_settings(text)
        results.append(run_bhi("alerts"))
        assert "Bad setting" in results[-1].err
    assert "Not delivered to closed" in log.getvalue()
    assert "s3cr3t" not in repr(results) + log.getvalue() + stored.decode("latin-1")


def test_a_target_can_come_from_the_environment(hook, monkeypatch):
    write_settings("")
    monkeypatch.setenv("BHI_NOTIFY__TARGETS__TEAM__URL", hook.url)
    assert [(one["target"], one["sent"]) for one in bhi("alerts", "test", "team")] == [("team", True)]
    assert titles(hook) == ["Test message from bhi-monitor"]


class Mailbox:
    def __init__(self):
        self.mails = []

    async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


def test_every_event_arrives_though_the_targets_are_down_and_the_service_is_killed(either_database):
    web_port, mail_port, mailbox = free_port(), free_port(), Mailbox()
    write_settings(
        f'[notify]\nretry_seconds = 1\n[notify.targets.web]\nurl = "json://127.0.0.1:{web_port}/hook"\n'
        f'[notify.targets.mail]\nurl = "mailto://127.0.0.1:{mail_port}?from=bhi@lab.example&to=us@lab.example"'
    )

    def scores(benchmark, values):
        import_rows(board(benchmark, values, first=clock.today() - timedelta(200)))

    scores("quiz", HEALTHY)
    with serving() as first:
        wait_for(lambda: len(pending()) == 2, "the first digests")
        scores("quiz", SATURATED)
        wait_for(lambda: len(pending()) == 4, "the alerts")
        wait_for(lambda: sum(delivery["attempts"] > 0 for delivery in pending()) >= 2, "failed attempts")
        assert 'bhi_deliveries_pending{target="mail"} 2.0' in first.get("/metrics").text
        assert "A running service" in run_bhi("alerts", "send").err
        first.process.kill()
    scores("quiz", HEALTHY)
    scores("riddle", SATURATED)

    site, mail = Site(web_port), Controller(mailbox, "127.0.0.1", mail_port, ready_timeout=60)
    site.routes["/hook"] = b""
    mail.start()
    try:
        with serving(), serving():
            wait_for(lambda: len(mailbox.mails) >= 4 and len(site.requests) >= 4 and not pending(), "all")
    finally:
        mail.stop()
        site.close()
    expected = [
        "Watching 1 benchmark, with 0 alerts",
        "quiz is saturated",
        "quiz is no longer saturated",
        "riddle is saturated",
    ]
    posts = [json.loads(request.body) for request in site.requests]
    assert [post["title"] for post in posts] == [one["Subject"] for one in mailbox.mails] == expected
    assert mailbox.mails[1].get_content_type() == "text/plain"
    assert posts[1]["message"].splitlines() == mailbox.mails[1].get_content().splitlines()
