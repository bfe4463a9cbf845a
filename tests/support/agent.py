"""A real `bhi mcp`, asked by the SDK's client over standard input and output."""

import os
from contextlib import contextmanager
from datetime import timedelta

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from monitor import clock
from tests.support.product import BHI, board


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client
        self.tools = {tool.name: tool for tool in portal.call(client.list_tools).tools}

    def call(self, tool, **arguments):
        """The text, and whether it is an error."""
        result = self.portal.call(self.client.call_tool, tool, arguments)
        return result.content[0].text, bool(result.is_error)

    def ask(self, tool, **arguments):
        text, failed = self.call(tool, **arguments)
        assert not failed, text
        return text

    def refusal(self, tool, **arguments):
        text, failed = self.call(tool, **arguments)
        assert failed, text
        return text


@contextmanager
def agent(*options, mode="auto", program=BHI):
    server = StdioServerParameters(
        command=program[0], args=[*program[1:], "mcp", *options], env=dict(os.environ)
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, mode=mode, read_timeout_seconds=300)) as client,
    ):
        yield Agent(portal, client)


def recent(benchmark, scores, model="lumen"):
    """A board that ends just before today, since the server's clock is the real one."""
    return board(benchmark, scores, clock.today() - timedelta(14 * len(scores)), model)
