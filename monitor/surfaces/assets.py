"""The pages' style sheet and scripts, Plotly's from its installed package."""

import hashlib
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse

router = APIRouter(include_in_schema=False)

_TYPES = {".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}


@cache
def _files() -> dict[str, Path]:
    plotly = find_spec("plotly")
    assert plotly
    assert plotly.origin
    own = (file for file in (Path(__file__).parent / "static").iterdir() if file.suffix in _TYPES)
    return {file.name: file for file in (*own, Path(plotly.origin).parent / "package_data" / "plotly.min.js")}


@cache
def asset_address(name: str) -> str:
    """Changes with the content, so a browser can keep the file for good."""
    return f"/static/{name}?v={hashlib.sha256(_files()[name].read_bytes()).hexdigest()[:12]}"


@cache
def map_style_ids() -> str:
    """Unless elements with these ids exist, Plotly writes inline styles for maps, which the pages forbid."""
    return " ".join(
        re.findall(r'getElementById\("([0-9a-f]{64})"\)', _files()["plotly.min.js"].read_text("utf-8"))
    )


@router.get("/static/{name}")
def asset(name: str) -> Response:
    if name not in _files():
        raise HTTPException(404)
    file, headers = _files()[name], {"Cache-Control": "max-age=31536000, immutable"}
    return FileResponse(file, headers=headers, media_type=_TYPES[file.suffix])
