from types import SimpleNamespace

import pytest

from tests.projects import write
from ww_spec import cli


@pytest.fixture
def ww(tmp_path, tmp_path_factory, monkeypatch, capsys):
    """Call `ww` in an empty folder, after writing some files there."""
    monkeypatch.setenv("WW_USER_CONFIG_DIR", str(tmp_path_factory.mktemp("user")))
    monkeypatch.chdir(tmp_path)

    def call(*arguments, files=None):
        write(tmp_path, files or {})
        code = cli.main([*map(str, arguments)])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return call
