"""Result tables: the star, the two forms, and what is refused."""

import numpy as np
import pytest
from bs4 import BeautifulSoup
from scipy import stats

from wavelab.classroom import mean_se, show_table


@pytest.fixture
def shown(monkeypatch):
    """`show_table`, returning the plain text and the parsed HTML."""
    tables = []
    monkeypatch.setattr("wavelab.classroom.tables.display", tables.append)

    def show(*args, **options):
        show_table(*args, **options)
        return repr(tables[-1]), BeautifulSoup(tables[-1]._repr_html_(), "html.parser")

    return show


def stars(html):
    return np.array([["★" in td.text for td in row("td")] for row in html.tbody("tr")])


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("line", "axis"), [("row", 1), ("column", 0)])
@pytest.mark.parametrize(("word", "extreme"), [("lowest", np.min), ("highest", np.max)])
def test_the_star_is_on_each_extreme_as_shown(shown, seed, line, axis, word, extreme):
    rng = np.random.default_rng(seed)
    values = rng.uniform(1, 1.6, rng.integers(2, 6, size=2))
    best = f"{word} in each {line}"
    text, html = shown("T", range(values.shape[1]), dict(enumerate(values)), ".1f", best=best)
    rounded = values.round(1)
    differ = np.ptp(rounded, axis, keepdims=True) > 0
    expected = differ & (rounded == extreme(rounded, axis, keepdims=True))
    np.testing.assert_array_equal(stars(html), expected)
    for printed, row in zip(text.splitlines()[2:], html.tbody("tr"), strict=True):
        assert printed.split() == row.get_text(" ").split()


def test_text_nan_and_unranked_entries_do_not_compete(shown):
    rows = {"oracle": [0, 0], "a": [np.nan, 1], "b": [(2, 0.1), 2], "c": [3, 3], "d": ["0", 4]}
    _, html = shown("T", "xy", rows, best="lowest in each column", unranked=["oracle", "y"])
    assert [b.text for b in html("b")] == ["★ 2.000 ± 0.100"]


def test_an_entry_without_a_rival_has_no_star(shown):
    text, _ = shown("T", "xy", {"a": [1, 2]}, best="lowest in each column")
    assert "★" not in text


def test_labels_stay_text(shown):
    label = "<img src=x> & $1$"
    _, html = shown(label, [label], {label: [label]})
    assert not html("img") and html.text.count(label) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": {"a": [1]}}, "row 'a' has 1 entries for 2 columns"),
        ({"formats": [".1f"]}, "1 formats for 2 columns"),
        ({"best": "least"}, "best must be one of"),
        ({"unranked": ["z"]}, "'z', which is no row or column"),
    ],
)
def test_a_malformed_table_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        show_table(**{"title": "T", "columns": "xy", "rows": {"a": [1, 2]}} | options)


def test_the_standard_error_is_scipys():
    draws = np.random.default_rng(0).exponential(size=7)
    assert mean_se(draws) == pytest.approx((draws.mean(), stats.sem(draws)))
    with pytest.raises(ValueError, match="two or more draws"):
        mean_se([1.0])
