"""Take a marker's entries one at a time, and save each at once in a table of points."""

import time
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from wavelab._writing import is_own_output, write_whole
from wavelab.classroom.grading import tables
from wavelab.classroom.grading.outputs import Outputs, record_file
from wavelab.classroom.grading.points import Entry, Points, row_for
from wavelab.classroom.grading.record import Record
from wavelab.classroom.grading.tables import Row

MAX_COMMENT = 20_000  #: characters. A spreadsheet's cell holds 32,767.


class Review:
    """One sitting at a table of marks.

    Its entries go into a table of its own, so it changes no file that a person or another sitting
    may have open. It follows the record and the other tables as they change on disk.
    """

    def __init__(self, table: Path, written: Path, force: bool = False) -> None:
        self.table, self.written, self.force = table, written, force
        self._record: tuple[int, Record] | None = None  # with the time of its file
        self._file = Path()
        self._saved = b""  # what was last written there
        self._rows: dict[str, Row] = {}
        if not record_file(table, written).is_file():
            raise ValueError(
                f"{written} holds no written answers for {table}. If the set has written parts, "
                f"run wavelab grade with --out {table} first, and give both commands any --written"
            )
        self._require_matching_table()
        self.outputs.check(self.record)
        self.points()  # a table that cannot be read is reported now

    @property
    def record(self) -> Record:
        path = record_file(self.table, self.written)
        modified = path.stat().st_mtime_ns
        if self._record is None or self._record[0] != modified:
            self._record = modified, Record.read(path)
        return self._record[1]

    @property
    def outputs(self) -> Outputs:
        """A second marker may not have the gradebook, and can do without it."""
        outputs = Outputs.restored(self.table, self.written, self.record, self.force)
        has_export = outputs.gradebook and outputs.gradebook.is_file()
        return outputs if has_export else replace(outputs, gradebook=None)

    def _require_matching_table(self) -> None:
        receipts = record_file(self.table, self.written).parent
        if self.table.exists() and not (self.force or is_own_output(self.table, receipts)):
            raise ValueError(
                f"{self.table} was edited or replaced after the answers in {self.written} were "
                "gathered; move it away, or add --force"
            )

    def points(self) -> Points:
        return self.outputs.points(self.record)

    def enter(self, key: str, points: str, comment: str, seen: Collection[str]) -> Entry:
        """Save an entry, in place of the rows that the marker was shown.

        Parameters
        ----------
        key : str
            The answer's key.
        points : str
            As typed. Points that cannot count are not kept, but the comment is.
        comment : str
            For the student, in Markdown.
        seen : collection of str
            The ids of the rows that the page showed. Any other row still stands.

        Returns
        -------
        Entry
            What the tables now say of the answer, with the fault in these points if there is one.
        """
        found = [answer for answer in self.record.scripts() if answer[2].key == key]
        if not found:
            raise KeyError(key)
        if len(comment) > MAX_COMMENT:
            raise ValueError(f"a comment may have {MAX_COMMENT:,} characters")
        if not self._file.is_file() or self._file.read_bytes() != self._saved:
            seen = [*seen, *([self._rows[key].id] if key in self._rows else [])]
            # With the time in its name, it cannot replace a table that another marker sends.
            stem = time.strftime("points-review-%Y-%m-%d-%H%M%S")
            self._file, self._rows = tables.free_name(self.written, stem), {}
        before = self._rows.get(key)
        # This sitting's earlier row is overwritten, so the new one takes over what it replaced.
        replaces = sorted({*seen, *before.replaces} - {before.id} if before else {*seen})
        row = row_for(*found[0], points.strip(), comment.strip(), replaces)
        most = found[0][0].points
        refused = bool(row.points) and (row.value is None or row.value > most)
        if refused:
            row = row_for(*found[0], "", row.comment, replaces)
        rows = self._rows | {key: row}
        content = tables.table_bytes(list(rows.values()), with_replaces=True)
        write_whole({self._file: content})
        self._rows, self._saved = rows, content
        entry = self.points().entries[key]
        fault = f"give a number from 0 to {most}" if refused else entry.fault
        return replace(entry, fault=fault)

    def finish(self) -> list[str]:
        """Bring the marks, the feedback and any gradebook up to date, and say what was done."""
        self._require_matching_table()
        said = self.outputs.write(self.record)
        if (export := self.record.settings["gradebook"]) and not self.outputs.gradebook:
            said.append(f"The gradebook was not brought up to date, since {export} is not there.")
        return said
