"""Write files whole or not at all, know them again, and keep users' text from being computed."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path


def write_whole(files: Mapping[Path, bytes], like: Path | None = None) -> None:
    """Write every file beside its place, and move them all into place only when that has worked.

    Each takes the permissions of ``like``, or else of the file that it replaces.
    """
    # A draft whose name began with a dot could stay hidden after the move, on a shared drive.
    drafts = {path: path.with_name(f"~{path.name}.{os.getpid()}.part") for path in files}
    try:
        for path, draft in drafts.items():
            with draft.open("wb") as file:
                if (model := like or path).exists():
                    shutil.copymode(model, draft)
                file.write(files[path])
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise _unwritable(path, error) from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def require_writable(path: Path) -> None:
    """Say now, and not after the work, that ``path`` cannot become a file."""
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is a folder or a device; give the name of a file")
    if not path.parent.is_dir():
        raise ValueError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise ValueError(f"cannot write {path}: permission is denied")
    try:
        if path.exists():
            path.open("r+b").close()  # on Windows, this fails while a spreadsheet has it open
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise _unwritable(path, error) from None


def _unwritable(path: Path, error: OSError) -> OSError:
    message = f"cannot write {path}: {error.strerror or error}"
    if isinstance(error, PermissionError) and path.exists():
        message += "; if it is open in another program, such as Excel, close it"
    return type(error)(message)


def remember_output(path: Path, folder: Path | None = None) -> None:
    """Keep the file's checksum, since a faithful copy can carry no mark.

    It is kept in ``folder``, if that travels with the file, and otherwise in the user's cache.
    """
    with suppress(OSError):  # without a receipt, the file counts as somebody else's
        _receipt(path, folder).parent.mkdir(parents=True, exist_ok=True)
        _receipt(path, folder).write_text(_checksum(path))


def is_own_output(path: Path, folder: Path | None = None) -> bool:
    """Whether the file is still just as it was when `remember_output` saw it."""
    with suppress(OSError):
        return _receipt(path, folder).read_text() == _checksum(path)
    return False


def _receipt(path: Path, folder: Path | None) -> Path:
    if folder:
        return folder / f"{path.name}.sha256"
    import pooch

    name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
    return Path(pooch.os_cache("wavelab"), "written", name)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def command_line(words: Sequence[str]) -> str:
    """A command for the user to type, quoted for this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def spreadsheet_text(text: str) -> str:
    """``text`` for a CSV file, with an apostrophe before whatever a spreadsheet would compute.

    It stays text even where a spreadsheet splits the line at semicolons or tabs.
    """
    text = re.sub(r"(?<=[;\t\n\r])(?=[ \"]*[-=+@])", "'", text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def from_spreadsheet_text(text: str) -> str:
    """Undo `spreadsheet_text`."""
    return re.sub(r"^'(?=\s*[-=+@])|(?<=[;\t\n\r])'(?=[ \"]*[-=+@])", "", text)
