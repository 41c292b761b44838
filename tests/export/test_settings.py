"""Settings that cannot be used are named, with their file."""

import pytest

from symcheck import real, show, theorem
from symcheck.export.errors import ExportError
from symcheck.export.settings import Settings, load_settings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[export", "symcheck.toml"),
        ("export = 1", "must be a table"),
        ("export.colour = 1", "no setting 'colour'"),
        ("export.vectors = ['bold']", "must be one of plain, bold, arrow"),
        ("export.title = 1", "must be a string"),
        ("export.line-width = nan", "must be a number from"),
        ("export.symbols.x = 1", "strings of LaTeX"),
        (r"export.symbols.x = '\input{a}'", "not a standard maths command"),
    ],
)
def test_bad_settings(tmp_path, text, message):
    (tmp_path / "symcheck.toml").write_text(text)
    with pytest.raises(ExportError, match=message):
        load_settings(tmp_path)


def test_another_tools_table_is_not_read(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[export]\ncolour = 1")
    assert load_settings(tmp_path) == Settings()


def test_a_notebook_shows_the_projects_notation(tmp_path, monkeypatch):
    @theorem
    def twice():
        x = real("x")
        show(x + x == 2 * x)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "symcheck.toml").write_text("[export]\nsymbols = { x = 'w' }")
    page = twice._repr_html_()
    assert ("<mi>w</mi>" in page, "<mi>x</mi>" in page) == (True, False)
