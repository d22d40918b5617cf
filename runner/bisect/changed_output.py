"""Follows a change in the outputs of a case that has no verdict, as the gate sees it."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from .failures import Failure, Result, Verdict, describe, identity
from .installation import find_conformance
from .processes import log_tail, run_logged


@dataclass(frozen=True)
class ChangedOutput(Failure):
    baseline: Path = Path()  # the folder of the good end

    def judge(self, results: Sequence[Result], folder: Path) -> tuple[Verdict, str]:
        result = self.find_in(results)
        if result is None:
            return Verdict.SKIP, "no result for the variant that is followed"
        if result["status"] != "inconclusive":
            return Verdict.SKIP, f"ends in another way: {describe(result)}"
        log, verdict = folder / "gate.log", folder / "gate.json"
        sides = ["--baseline", str(self.baseline), "--candidate", str(folder)]
        gate = [find_conformance(), "gate", *sides, "--out", str(folder), "--no-step-summary"]
        if run_logged(gate, log, {}) not in (0, 1):
            return Verdict.SKIP, f"its outputs cannot be compared: {log_tail(log, 1)}"
        lists = json.loads(verdict.read_text(encoding="utf-8"))
        for entry in lists["changed_outputs"]:
            if identity(entry) == identity(result) and entry["blocks"]:
                return Verdict.BAD, f"changed output ({entry['note']})"
        if not result.get("saved_outputs") or lists["changed_cases"]:
            return Verdict.SKIP, "its outputs cannot be compared"
        return Verdict.GOOD, "the outputs are those of the good end"
