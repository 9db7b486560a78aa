"""Carries a task's bytes. On one machine, a file costs far less than TLS on each hop through the scheduler."""

import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Parcel:
    contents: bytes | Path

    @classmethod
    def wrap(cls, data: bytes, folder: Path | None) -> Parcel:
        if folder is None:
            return cls(data)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:  # a redone task gets a new name
            file.write(data)
        return cls(Path(file.name))

    def reply(self, data: bytes) -> Parcel:
        """A parcel that travels as this one did."""
        return self.wrap(data, self.contents.parent if isinstance(self.contents, Path) else None)

    def read(self) -> bytes:
        return self.contents.read_bytes() if isinstance(self.contents, Path) else self.contents

    def discard(self) -> None:
        if isinstance(self.contents, Path):
            self.contents.unlink()
