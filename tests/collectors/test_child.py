import os
import threading
import time

import pytest

from collectors.child import Child
from collectors.text import decode
from monitor.errors import UserError


def test_a_call_gives_its_result_whatever_it_prints():
    assert Child().call(decode, "Łoś".encode("cp1250"), "cp1250") == "Łoś"
    assert Child().call(print, "not JSON") is None


def test_a_refusal_keeps_its_message():
    with pytest.raises(UserError, match="'klingon' is not an encoding"):
        Child().call(decode, b"text", "klingon")


@pytest.mark.parametrize(
    ("function", "argument", "cause"), [(int, "x", "invalid literal"), (os._exit, 3, "ended with status 3")]
)
def test_a_crash_is_named(function, argument, cause):
    with pytest.raises(ChildProcessError, match=cause):
        Child().call(function, argument)


def test_a_killed_call_ends_without_an_error():
    child, results = Child(), []
    caller = threading.Thread(target=lambda: results.append(child.call(time.sleep, 600)), daemon=True)
    caller.start()
    for _ in range(600):
        child.kill()
        caller.join(0.1)
    assert results == [None]
