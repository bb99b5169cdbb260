"""Keep the pictures of a class's answers as files, since together they can outgrow the memory."""

import base64
import binascii
import hashlib
import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

#: The kinds that are shown, by MIME type. SVG is left out, because it can hold a script.
SUFFIXES = {"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp"}
PICTURE_FILE = re.compile(r"\.(png|jpe?g|gif|webp)$", re.I)
STORED_NAME = re.compile(r"[0-9a-f]{32}\.[a-z]{3,4}")
FOLDER = "pictures"  #: where a page looks for them, beside itself


@dataclass(frozen=True)
class Pictures:
    """A folder of pictures, each named by its checksum. Without a folder, they only get names."""

    folder: Path | None = None

    def add(self, content: bytes, suffix: str) -> str:
        """Store a picture, and return its name."""
        name = hashlib.sha256(content).hexdigest()[:32] + suffix.lower()
        if self.folder and not (self.folder / name).exists():
            (self.folder / name).write_bytes(content)
        return name

    def add_encoded(self, kind: str, data: str) -> str:
        """Store a picture that is written in base 64. One that cannot be shown gets no name."""
        try:
            return self.add(base64.b64decode(data + "=="), SUFFIXES[kind])
        except (KeyError, binascii.Error, ValueError):
            return ""


def share(names: Iterable[str], source: Path, target: Path) -> None:
    """Make pictures appear in a second folder, without a second copy where the disk allows it."""
    for name in names:
        if (source / name).exists() and not (target / name).exists():
            target.mkdir(parents=True, exist_ok=True)
            try:
                os.link(source / name, target / name)
            except OSError:  # another disk, or one without hard links
                shutil.copyfile(source / name, target / name)
