import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

from wavelab.cli import main
from wavelab.datasets import read_signal
from wavelab.shrinkage import denoise

Y = np.round(np.sin(np.arange(128) / 9) + 0.1 * np.random.default_rng(0).standard_normal(128), 4)


def german(values):
    rows = [
        f'{i},50;"a; ""b""\r\nc";{str(y).replace(".", ",")};007;=1+1\r\n'
        for i, y in enumerate(values)
    ]
    return ("\ufeffLauf 3\r\n\r\nZeit;note;volts;code;sum\r\n" + "".join(rows) + "Ende").encode()


@pytest.fixture
def file(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cache = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr("pooch.os_cache", lambda name: cache)
    (tmp_path / "in.csv").write_bytes(german(Y))
    return tmp_path / "in.csv"


def run(*args, file="in.csv"):
    return main(["denoise", file, "--column", "volts", *args])


def test_only_the_column_changes(file):
    assert run("--out", "out.csv", "--plot", "out.png") == 0
    assert file.with_name("out.csv").read_bytes() == german(denoise(Y).signal)
    assert file.with_name("out.png").read_bytes().startswith(b"\x89PNG")
    assert file.read_bytes() == german(Y)


def test_options_reach_the_method(file):
    assert run("--out", "out.csv", "--noise", "coloured") == 0
    assert file.with_name("out.csv").read_bytes() == german(denoise(Y, noise="coloured").signal)


@pytest.mark.parametrize("line", [",{},x", "\t{}\t", "  a   {}  b", 'a,"{}",b', "{}"])
def test_every_separator(file, line):
    comma = '"' in line
    cells = [str(y).replace(".", ",") if comma else y for y in Y]
    file.write_text("\n".join(line.format(cell) for cell in ["volts", *cells]))
    assert run("--out", "out.txt") == 0
    assert read_signal("out.txt", "volts").values.tolist() == denoise(Y).signal.tolist()


def test_to_a_workbook_and_back_with_text_kept_as_text(file):
    assert run("--out", "a.xlsx") == 0
    row = openpyxl.load_workbook("a.xlsx").active[4]
    assert [(cell.value, cell.data_type) for cell in row[3:]] == [("007", "s"), ("=1+1", "s")]
    assert row[0].value == 0.5
    once = read_signal("a.xlsx", "volts").values
    np.testing.assert_allclose(once, denoise(Y).signal, rtol=1e-14)
    assert run("--out", "b.xlsx", file="a.xlsx") == run("--out", "b.csv", file="a.xlsx") == 0
    assert openpyxl.load_workbook("b.xlsx").active["E4"].data_type == "s"
    assert pd.read_csv("b.csv", header=1)["sum"][0] == "'=1+1"
    for name in ("b.xlsx", "b.csv"):
        np.testing.assert_allclose(read_signal(name, "volts").values, denoise(once).signal)


@pytest.mark.parametrize(
    "args, message",
    [
        (["--out", "./in.csv"], "never overwritten"),
        (["--force", "--out", "in.csv"], "never overwritten"),
        (["--out", "old.csv"], "--force"),
        (["--out", "link.csv"], "never overwritten"),
        (["--force", "--out", "old.csv", "--plot", "missing/a.png"], "no folder"),
        (["--out", "old.csv", "--plot", "a.doc"], "--plot must end"),
        (["--force", "--out", "old.csv", "--sigma", "-1"], "sigma"),
        (["--out", "old.csv", "--column", "note"], "row 4"),
        (["--out", "."], "folder"),
        (["--out", "a.csv", "--band", "./a.csv"], "another file"),
        (["--out", "a.csv", "--band", "b.csv", "--level", "90"], "level"),
        ([], "say what to write"),
    ],
)
def test_a_refusal_changes_nothing(file, capsys, args, message):
    file.with_name("link.csv").symlink_to(file)
    file.with_name("old.csv").write_text("old")
    before = {path: path.read_bytes() for path in file.parent.iterdir()}
    assert run(*args) == 1
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in file.parent.iterdir()} == before


def test_a_full_disk_leaves_no_half_file(file, monkeypatch):
    class FullDisk(io.FileIO):
        def write(self, data):
            super().write(data[:10])
            raise OSError("No space left on device")

    usual = type(file).open

    def opened(path, mode="r", *args, **options):
        return FullDisk(path, mode) if mode == "wb" else usual(path, mode, *args, **options)

    monkeypatch.setattr(type(file), "open", opened)
    assert run("--out", "out.csv") == 1
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize("option, name", [("--out", "out.csv"), ("--plot", "out.png")])
def test_only_its_own_output_is_replaced(file, option, name):
    out = file.with_name(name)
    assert run(option, name) == 0
    first = out.read_bytes()
    assert run(option, name, "--sigma", "1") == 0 and out.read_bytes() != first
    out.write_bytes(edited := out.read_bytes() + b"my notes")
    assert run(option, name) == 1 and out.read_bytes() == edited
    assert run(option, name, "--force") == 0 and out.read_bytes() == first


@pytest.mark.parametrize(
    "which, changed", [(["--all"], "abc"), (["--column", "c", "--column", "a"], "ac")]
)
@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
def test_several_columns(file, which, changed, name):
    frame = pd.DataFrame({"time": np.arange(128) / 4, "a": Y, "by": "Ann", "b": Y**2, "c": Y[::-1]})
    frame.to_csv(file, index=False)
    assert main(["denoise", "in.csv", *which, "--out", name]) == 0
    expected = frame.assign(**{c: denoise(frame[c].to_numpy()).signal for c in changed})
    found = (
        pd.read_excel(name) if "xlsx" in name else pd.read_csv(name, sep="[,\t]", engine="python")
    )
    pd.testing.assert_frame_equal(found, expected)


def test_the_band_of_each_column(file):
    pd.DataFrame({"time": np.arange(128) / 4, "a": Y, "@b": Y[::-1]}).to_csv(file, index=False)
    assert main(["denoise", "in.csv", "--all", "--band", "band.csv", "--level", "0.8"]) == 0
    band = pd.read_csv("band.csv")
    assert list(band) == ["time", "a lower", "a upper", "'@b lower", "'@b upper"]
    expected = [np.arange(128) / 4, *denoise(Y).interval(0.8), *denoise(Y[::-1]).interval(0.8)]
    np.testing.assert_allclose(band.to_numpy().T, expected)


def test_each_of_several_columns_gets_a_picture(file):
    pd.DataFrame({"a": Y, "b": Y[::-1]}).to_csv(file)
    assert main(["denoise", "in.csv", "--all", "--plot", "p.png"]) == 0
    assert file.with_name("p-2.png").read_bytes() != file.with_name("p-3.png").read_bytes()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-16-be"])
def test_the_encoding_and_a_loggers_events_are_kept(file, encoding):
    def logged(values):
        rows = [f"{i},{y},\r\n" for i, y in enumerate(values)]
        rows.insert(6, "5.3,,20 °C\r\n")
        return "".join(["\ufeff" * ("utf" in encoding), "time,volts,note\r\n", *rows]).encode(
            encoding
        )

    file.write_bytes(logged(Y))
    assert run("--out", "out.csv") == 0
    assert file.with_name("out.csv").read_bytes() == logged(denoise(Y).signal)


def test_a_workbook_keeps_its_formulas(file):
    book = openpyxl.Workbook()
    for row in [["volts", "twice"], *([y, f"=2*A{i}"] for i, y in enumerate(Y, 2))]:
        book.active.append(row)
    book.save("in.xlsx")
    assert run("--out", "out.xlsx", file="in.xlsx") == 0
    volts, twice = zip(*list(openpyxl.load_workbook("out.xlsx").active.values)[1:], strict=True)
    assert twice == tuple(f"=2*A{i}" for i in range(2, 130))
    np.testing.assert_allclose(volts, denoise(Y).signal, rtol=1e-14)


GAPS = np.isin(np.arange(128), [0, 40, 41, 42, 127])


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
@pytest.mark.parametrize("mark", ["", "NaN"])
def test_missing_samples_are_filled_in_and_counted(file, capsys, name, mark):
    y = np.where(GAPS, np.nan, Y)
    frame = pd.DataFrame({"time": np.arange(128) / 4, "volts": y, "by": "Ann"})
    frame.to_csv(file, index=False, na_rep=mark)
    assert run("--out", name) == 0
    assert "128 samples along 'time', 5 missing" in capsys.readouterr().out
    np.testing.assert_allclose(read_signal(name).values, denoise(y).signal)


@pytest.mark.parametrize("source", ["in.csv", "in.xlsx"])
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_the_empty_rows_of_a_single_column_are_filled_in(file, source, name):
    y = pd.Series(np.where(GAPS, np.nan, Y)[1:-1], name="volts")
    file.write_text("volts\n" + "".join(f"{v}\n".replace("nan", "") for v in y))
    y.to_excel("in.xlsx", index=False)
    assert run("--out", name, file=source) == 0
    np.testing.assert_allclose(read_signal(name).values, denoise(y).signal)


@pytest.mark.parametrize("header, flags", [("time", []), ("dose", ["--x", "dose"])])
def test_uneven_tied_and_unsorted_positions_are_used_and_keep_their_order(
    file, capsys, header, flags
):
    x = np.random.default_rng(1).integers(0, 300, 128) / 30
    y = np.sin(x) + 0.1 * np.random.default_rng(2).standard_normal(128)
    pd.DataFrame({header: x, "volts": y}).to_csv(file, index=False)
    assert main(["denoise", "in.csv", "--out", "out.csv", *flags]) == 0
    assert f"unevenly spaced at {len(set(x))} distinct positions" in capsys.readouterr().out
    out = pd.read_csv("out.csv")
    np.testing.assert_allclose(out.T, [x, denoise(y, x=x).signal])
    assert np.mean((out["volts"] - np.sin(x)) ** 2) < 0.5 * 0.1**2


def test_an_axis_that_restarts_is_refused_with_the_flags_that_settle_it(file, capsys):
    pd.DataFrame({"time": np.arange(128) % 32, "volts": Y}).to_csv(file, index=False)
    assert run("--out", "out.csv") == 1
    assert re.search("restarts at row 34.*--x 'time'.*--no-check-spacing", capsys.readouterr().err)
    assert run("--out", "out.csv", "--no-check-spacing") == 0
    np.testing.assert_allclose(pd.read_csv("out.csv")["volts"], denoise(Y).signal)


def test_a_note_names_the_flag_that_removes_outliers_and_the_flag_lists_their_rows(file, capsys):
    clean = np.sin(np.arange(512) / 40)
    y = clean + 0.1 * np.random.default_rng(0).standard_normal(512)
    y[25::50] += 1.5
    pd.DataFrame({"volts": y}).to_csv(file, index=False)
    assert run("--out", "out.csv") == 0
    said = capsys.readouterr().out
    assert "--robust" in said and "robust=" not in said
    assert run("--out", "out.csv", "--robust") == 0
    listed = re.search("Outliers at rows (.*)", capsys.readouterr().out)[1]
    rows = list(map(int, listed.split(", ")))
    assert rows == (denoise(y, robust=True).outliers + 2).tolist()
    assert set(rows) >= set(range(27, 514, 50))
    assert abs(pd.read_csv("out.csv")["volts"] - clean).max() < 0.2


def test_an_unchanged_column_is_said_to_be_so(file, capsys):
    pd.DataFrame({"volts": [1.5, 0.5, 2.5, 1.0]}).to_csv(file, index=False)
    assert run("--out", "out.csv", "--plot", "out.svg") == 0
    said, picture = capsys.readouterr().out, file.with_name("out.svg").read_text("utf-8")
    assert "came back unchanged" in said and "--sigma" in said and "sigma=" not in said
    assert "Unchanged" in picture and "Denoised" not in picture


def test_dates_stay_dates_in_the_band_and_the_picture(file):
    months = pd.date_range("1990-01-01", periods=128, freq="MS").strftime("%Y-%m-%d")
    pd.DataFrame({"month": months, "volts": Y}).to_csv(file, index=False)
    assert run("--band", "band.csv", "--plot", "out.svg", "--out", "out.csv") == 0
    assert pd.read_csv("band.csv")["month"].tolist() == months.tolist()
    texts = set(re.findall("<!-- (.*?) -->", file.with_name("out.svg").read_text("utf-8")))
    assert {"month", "volts", "1994"} <= texts and "sample" not in texts
    np.testing.assert_allclose(pd.read_csv("out.csv")["volts"], denoise(Y).signal)


def test_rows_that_stop_at_a_missing_sample_are_completed(file):
    y = np.where(np.arange(128) % 3, np.nan, Y)
    rows = [f"{i},7,{value}\n".replace(",nan", "") for i, value in enumerate(y)]
    file.write_text("time,other,volts\n" + "".join(rows))
    assert run("--out", "out.csv") == 0
    np.testing.assert_allclose(pd.read_csv("out.csv").T[1:], [[7] * 128, denoise(y).signal])
