"""The bytes between the runner and a worker."""

import json
import struct
import sys
from collections.abc import Sequence
from typing import Any

DESCRIPTOR = 3
_MAGIC = b"CNFM"
_COUNT = struct.Struct("<I")

Header = dict[str, Any]


class Channel:
    def __init__(self, descriptor: int = DESCRIPTOR) -> None:
        self._reader = open(descriptor, "rb", closefd=False)  # noqa: SIM115
        self._writer = open(descriptor, "wb", closefd=False)  # noqa: SIM115

    def receive(self) -> tuple[Header, list[bytes]]:
        """Raises EOFError when the runner has no more to say."""
        if self._read(len(_MAGIC)) != _MAGIC:
            raise ValueError(f"a message does not start with {_MAGIC!r}")
        header, *parts = (self._read(self._read_count()) for _ in range(self._read_count()))
        return json.loads(header), parts

    def send(self, header: Header, parts: Sequence[bytes] = ()) -> None:
        # What was printed must reach the runner before the message that it belongs to.
        sys.stdout.flush()
        sys.stderr.flush()
        text = json.dumps(header, ensure_ascii=False).encode(errors="replace")
        self._writer.write(_MAGIC + _COUNT.pack(1 + len(parts)))
        for part in (text, *parts):
            self._writer.write(_COUNT.pack(len(part)))
            self._writer.write(part)
        self._writer.flush()

    def _read(self, size: int) -> bytes:
        data = self._reader.read(size)
        if len(data) < size:
            raise EOFError
        return data

    def _read_count(self) -> int:
        return int(_COUNT.unpack(self._read(_COUNT.size))[0])
