"""`bhi mcp`."""

from importlib.util import find_spec

from pydantic import Field

from monitor.errors import NotInstalledError
from monitor.surfaces.parameters import Request
from monitor.surfaces.question import Context, question


class Mcp(Request):
    share_own: bool = Field(
        False, description="Also give your own models, runs, benchmarks and questions to the agent."
    )


@question("mcp")
def mcp(_: Context, request: Mcp) -> None:
    """Offer the read-only questions to an agent, as MCP tools on standard input and output."""
    if not find_spec("mcp"):
        raise NotInstalledError(
            "The MCP server is an optional extra. Install it in the checkout with `pip install '.[mcp]'`, or "
            "start it with `./run mcp`."
        )
    from monitor.surfaces.mcp import serve

    serve(share_own=request.share_own)
