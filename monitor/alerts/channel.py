"""Handing one message to Apprise. The address is a secret, and nothing that Apprise says is passed on."""

import logging
import re
import time

from pydantic import SecretStr

from monitor.alerts.messages import Message
from monitor.store import Delivery

_LONGEST_SEND_SECONDS = 120


def send(address: SecretStr, message: Message | Delivery | None) -> str:
    """Why it did not arrive, or nothing if it did. With no message, the address is only checked."""
    import apprise  # Takes most of a second, which a service with no targets is spared.
    from apprise.plugins.custom_json import NotifyJSON

    for name in ("apprise", "urllib3"):  # Their warnings quote addresses.
        logging.getLogger(name).propagate = False
    url = address.get_secret_value().strip()
    try:
        # Apprise has limits of its own: a minute for each service, and 4 seconds for each reply.
        plugin = apprise.Apprise.instantiate(url, asset=apprise.AppriseAsset(service_timeout=0))
        if plugin is None:
            return "Apprise does not understand its url; a plain webhook starts with json:// or jsons://"
        if message is None:
            return ""
        if isinstance(plugin, NotifyJSON):
            plugin.payload_extras.setdefault("events", message.events)
        if "overflow=" not in url:  # A service with a size limit would refuse a long digest for ever.
            plugin.overflow_mode = apprise.OverflowMode.SPLIT
        if "rto=" not in url:
            plugin.socket_read_timeout = _LONGEST_SEND_SECONDS
        if "cto=" not in url:  # Mail and some others wait this long for every reply, too.
            plugin.socket_connect_timeout = _LONGEST_SEND_SECONDS
        patience, began = min(*plugin.request_timeout, _LONGEST_SEND_SECONDS), time.monotonic()
        with apprise.Apprise(plugin).notify(
            message.body,
            message.title,
            message.tone,
            apprise.NotifyFormat.TEXT,
            timeout=_LONGEST_SEND_SECONDS,
        ) as result:
            waited = time.monotonic() - began
            said = " ".join(entry.message for entry in result.logs())
            return "" if result else _cause(said, waited if waited >= patience else None)
    except Exception as error:  # One of some hundred plug-ins, whose words may hold the address.
        return f"Apprise raised {type(error).__name__}"


def _cause(said: str, timed_out_after: float | None) -> str:
    if status := re.search(r"error=([1-5]\d\d)\b", said):
        return f"it answered with status {status[1]}"
    if timed_out_after:  # Apprise words this like a refused connection.
        return f"it timed out after {timed_out_after:.0f} s"
    if "connection error" in said.lower():
        return "connecting or logging in failed"
    return "it did not accept the message"
