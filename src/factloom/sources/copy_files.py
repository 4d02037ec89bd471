"""Writing and reading one copy. It is a file named by its content."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO

from msgspec import Struct
from xxhash import xxh3_128, xxh3_128_hexdigest

from factloom.engine import File


class DamagedCopyError(OSError):
    """A copy is not what was written. It has been removed, so the next build makes it again."""

    expected = passing = True


class CopiedFile(File, frozen=True, gc=False):
    """A copy as an item. It is a `File`, so a stage reads it as any other, and it travels to a cluster."""

    title: str = ""
    media_type: str | None = None

    @property
    def name(self) -> str:
        return self.title

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def read_bytes(self) -> bytes:
        """Return the bytes, once they are known to be whole."""
        with suppress(FileNotFoundError):
            data = self.path.read_bytes()
            if xxh3_128_hexdigest(data) == self.digest:
                return data
            self.path.unlink()  # copies are not synced, so a power cut can leave one damaged
        raise DamagedCopyError("The workspace's copy of it was damaged. Build again to get a new one.")

    def has_changed(self) -> bool:
        return False  # it is named by its content

    def __fingerprint__(self) -> str:
        return f"{self.digest}{self.key}\n{self.title}\n{self.media_type}"


class CopyFolder(Struct, frozen=True):
    """Where new copies go. It is made when the first one comes."""

    path: Path

    def make(self) -> None:
        """Make the folder, for its owner alone."""
        self.path.mkdir(0o700, parents=True, exist_ok=True)

    @contextmanager
    def scratch(self) -> Iterator[IO[bytes]]:
        """Yield an empty file, which another process can open by its name."""
        self.make()
        file = tempfile.NamedTemporaryFile(dir=self.path, prefix="partial-", delete=False)  # noqa: SIM115
        try:
            with file:
                yield file
        finally:
            Path(file.name).unlink(missing_ok=True)

    def write(self, chunks: Iterable[bytes]) -> str:
        """Keep some bytes, and return their digest."""
        rest = iter(chunks)
        first, second = next(rest, b""), next(rest, None)
        hasher = xxh3_128(first)
        # Most members of a changed archive are here already, and a small one's cost is all in making a file.
        if second is None and os.path.exists(f"{self.path}{os.sep}{hasher.hexdigest()}"):  # noqa: PTH110
            return hasher.hexdigest()
        with self.scratch() as file:
            file.write(first)
            for chunk in chain([second or b""], rest):
                hasher.update(chunk)
                file.write(chunk)
            file.close()
            Path(file.name).replace(self.path / hasher.hexdigest())
        return hasher.hexdigest()
