import pytest

from collectors.fetch import Fetcher
from collectors.registry import available_sources
from collectors.rows import SourceError
from collectors.source import Visit


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(module, code):
        folder = tmp_path / f"{module}-1.0.dist-info"
        folder.mkdir()
        (folder / "METADATA").write_text(f"Name: {module}\nVersion: 1.0\n")
        (folder / "entry_points.txt").write_text(f"[bhi_monitor.sources]\nextra = {module}:SOURCE\n")
        (tmp_path / f"{module}.py").write_text(f"from collectors.source import Source\n{code}")
        monkeypatch.syspath_prepend(tmp_path)
        return available_sources.__wrapped__()

    return install


def test_an_installed_package_adds_a_source(install):
    sources = install("good_plugin", "SOURCE = Source(name='extra', title='Extra', collect=print)")
    assert sources["extra"].title == "Extra"


@pytest.mark.parametrize(
    ("module", "code", "name", "reason"),
    [
        ("raising_plugin", "1 / 0", "extra", "ZeroDivisionError"),
        ("wrong_plugin", "SOURCE = 5", "extra", "not a Source"),
        (
            "clashing_plugin",
            "SOURCE = Source(name='epoch', title='', collect=print)",
            "epoch-plugin",
            "is taken",
        ),
    ],
)
def test_a_broken_plugin_fails_alone(install, tmp_path, module, code, name, reason):
    sources = install(module, code)
    assert sources["epoch"].title.startswith("Epoch AI")
    with pytest.raises(SourceError, match=reason):
        sources[name].collect(Visit(Fetcher(str(tmp_path))))
