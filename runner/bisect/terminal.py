"""Printing text that holds names, messages and logs from elsewhere."""

from __future__ import annotations

import re
from typing import TextIO

# Control characters but tabs and line feeds, marks that reorder text, and bytes that are not UTF-8.
_STEERING = (
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
# The starts of "::error" and "##[error]", which CI systems obey in a log.
_LOG_COMMAND = re.compile(r"^([^\S\n]*):(?=:)|#(?=#[a-z]*\[)", re.MULTILINE)


def printable(text: str) -> str:
    text = re.sub(_STEERING, lambda found: ascii(found[0])[1:-1], text)
    return _LOG_COMMAND.sub(lambda found: f"{found[1] or ''}\\x{ord(found[0][-1]):02x}", text)


def say(text: str = "", file: TextIO | None = None) -> None:
    print(printable(text), file=file, flush=True)
