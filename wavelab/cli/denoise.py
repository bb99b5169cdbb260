"""Denoise columns of a CSV, TSV, text or xlsx file.

The output is a copy of FILE in which only those columns have changed. Missing samples are
filled in, and a column of times or other positions is used as it is spaced.
"""

import argparse
import io
import re
import warnings
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from wavelab._writing import (
    is_own_output,
    remember_output,
    require_writable,
    spreadsheet_text,
    write_whole,
)

if TYPE_CHECKING:
    from wavelab._checks import Array
    from wavelab.datasets import Signal
    from wavelab.shrinkage import Denoised

_PICTURES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE")
    which = parser.add_mutually_exclusive_group().add_argument
    which("--column", action="append", metavar="NAME", help="a signal; repeat it for several")
    which("--all", action="store_true", help="every column of numbers that is not an axis")
    spacing = parser.add_mutually_exclusive_group().add_argument
    spacing("--x", metavar="NAME", help="the column of positions (default: found by its name)")
    spacing("--no-check-spacing", action="store_true", help="treat the rows as evenly spaced")
    add("--out", type=Path, metavar="FILE", help="the copy to write: .csv, .tsv, .txt or .xlsx")
    add("--plot", type=Path, metavar="FILE", help="a picture to write: .png, .pdf, .svg or .jpg")
    add("--band", type=Path, metavar="FILE", help="error bars to write: .csv")
    add("--level", type=float, default=0.9, help="the coverage of the band (default: 0.9)")
    add("--force", action="store_true", help="replace files that this command did not write")
    add("--method", help="a method of wavelab.denoise other than its default")
    add("--sigma", type=float, help="the standard deviation of the noise, if you know it")
    add(
        "--noise", help="white, heteroscedastic, poisson or coloured (default: found from the data)"
    )
    add("--robust", action="store_true", help="remove outliers, and list their rows")
    add("--rows", type=_rows, metavar="FIRST-LAST", help="the table's rows, as in 3-80 or 3-")
    add("--sheet", metavar="NAME", help="the sheet, if several hold numbers")
    add("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ',', if 1,234 is in doubt")


def _rows(text: str) -> tuple[int, int | None]:
    if not (found := re.fullmatch(r"(\d+)-(\d*)", text)):
        raise argparse.ArgumentTypeError("give the first and the last row, as in 3-80 or 3-")
    return int(found[1]), int(found[2]) if found[2] else None


def run(args: argparse.Namespace) -> None:
    try:
        _run(args)
    except ValueError as error:
        raise ValueError(_with_flags(str(error))) from None


def _run(args: argparse.Namespace) -> None:
    import numpy as np

    from wavelab._progress import progress_bar
    from wavelab.datasets.files.extent import advice_on_rows
    from wavelab.datasets.files.rewrite import copier
    from wavelab.datasets.files.signal import find_signals
    from wavelab.datasets.files.table import read_table

    _check_kinds(args.out, args.plot, args.band)
    table = read_table(args.file, args.sheet, args.decimal, args.rows)
    with advice_on_rows(table), warnings.catch_warnings(record=True, action="always") as doubts:
        signals, columns = find_signals(
            table, args.column or [], not args.no_check_spacing, args.all, x=args.x, uneven=True
        )
    plots = [args.plot] * len(columns)
    if args.plot and len(columns) > 1:
        plots = [args.plot.with_stem(f"{args.plot.stem}-{c.position + 1}") for c in columns]
    for path in filter(None, (args.out, args.band, *plots)):
        _check_output(path, args.file, args.force)
    copy = args.out and copier(table, columns, args.out.suffix.lower())
    rows = columns[0].rows
    del table, columns  # the denoiser needs the room

    report = [f"Rows {rows[0]:,} to {rows[-1]:,} of {args.file}"]
    report += [_with_flags(str(doubt.message)) for doubt in doubts]
    if not signals[0].even:
        report.append("The positions are used as they are. --no-check-spacing would ignore them.")
    files, estimates = {}, []
    edges: list[Array] = []
    with progress_bar(len(plots), "column", None) as bar:
        for signal, plot in zip(signals, plots, strict=True):
            result = _denoise(signal, args)
            report += [repr(signal), str(result)]
            if len(result.outliers):
                report.append(f"Outliers at rows {', '.join(map(str, rows[result.outliers]))}")
            if plot:
                picture = result.plot()
                picture.savefig(content := io.BytesIO(), format=plot.suffix[1:].lower())
                files[plot] = content.getvalue()
            if args.band:
                edges += result.interval(args.level)
            estimates.append(result.signal)
            del result
            bar.update()
    if copy:
        files[args.out] = copy(np.column_stack(estimates))
    if args.band:
        files[args.band] = _band_file(signals, edges)
    write_whole(files)
    for path in files:
        remember_output(path)
    print(*report, *(f"Wrote {path}" for path in files), sep="\n")


def _denoise(signal: "Signal", args: argparse.Namespace) -> "Denoised":
    """The result for one column, on the file's axis, with notes that name the command's flags."""
    from wavelab.shrinkage import denoise

    given = {name: vars(args)[name] for name in ("method", "sigma", "noise", "robust")}
    options = {name: value for name, value in given.items() if value is not None}
    axis = signal.to_pandas().index
    result = denoise(signal.values, x=None if signal.even else axis, **options)
    notes = tuple(map(_with_flags, result.notes))
    return replace(result, notes=notes, labels={"index": axis, "name": signal.name})


def _with_flags(text: str) -> str:
    """A note or an error, with each keyword of the library spelt as the command's flag."""
    text = re.sub(r"\bnoise='(\w+)'", r"--noise \1", text)
    text = re.sub(r"\b(x|column|sheet|decimal)=", r"--\1 ", text)
    text = re.sub(r"\brows=\((\w+), (?:None|(\w+))\)", r"--rows \1-\2", text)
    text = re.sub(r"\bsigma=", "--sigma", text)
    text = text.replace("check_spacing=False", "--no-check-spacing")
    return text.replace("robust=True", "--robust")


def _band_file(signals: list["Signal"], edges: list["Array"]) -> bytes:
    """A CSV file of the axis, and of the lower and the upper edge of each signal's band."""
    import pandas as pd

    axis = signals[0].to_pandas().index
    names = [f"{signal.name} {edge}" for signal in signals for edge in ("lower", "upper")]
    header = [spreadsheet_text(name) for name in (axis.name, *names)]
    frame = pd.DataFrame(dict(enumerate([axis, *edges])))
    return frame.to_csv(header=header, index=False).encode("utf-8-sig")


def _check_kinds(out: Path | None, plot: Path | None, band: Path | None) -> None:
    if not (out or plot or band):
        raise ValueError("say what to write, with --out FILE, --plot FILE or --band FILE")
    if band and (band.suffix.lower() != ".csv" or (out and band.resolve() == out.resolve())):
        raise ValueError("--band must end in .csv, and be another file than --out")
    if out and out.suffix.lower() in (*_PICTURES, ".xls", ".xlsm", ".ods"):
        raise ValueError(f"--out cannot write {out.suffix}; use .csv, .tsv, .txt or .xlsx")
    if plot and plot.suffix.lower() not in _PICTURES:
        raise ValueError(f"--plot must end in one of {', '.join(_PICTURES)}")


def _check_output(path: Path, file: Path, force: bool) -> None:
    if path.exists() and path.samefile(file):
        raise ValueError(f"{path} is the input, which is never overwritten; choose another name")
    require_writable(path)
    if path.exists() and not force and not is_own_output(path):
        raise ValueError(
            f"{path} exists, and is not as this command wrote it; choose another name, or give "
            "--force to replace it"
        )
