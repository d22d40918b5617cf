"""Runs the built programs the way a user does."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import jsonschema

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CONFORMANCE_BUILD", ROOT / "build"))
CONFORMANCE = BUILD / "bin" / "conformance"
NODE_CASES = BUILD / "share" / "conformance" / "suites" / "node"
ONNXRUNTIME = {"name": "ort", "type": "onnxruntime"}


def conformance(*args, env=None, cwd=None, timeout=900):
    return subprocess.run(
        [CONFORMANCE, *map(str, args)],
        capture_output=True,
        text=True,
        env={**os.environ, "GITHUB_STEP_SUMMARY": "", **(env or {})},
        cwd=cwd,
        timeout=timeout,
    )


def validate_report(report):
    schema = json.loads((ROOT / "reports" / "report.schema.json").read_text())
    jsonschema.validate(report, schema)


@dataclass
class Run:
    exit_code: int
    stdout: str
    stderr: str
    report: dict | None

    def results(self, backend):
        """One backend's results by case name."""
        assert self.report, self.stderr
        return {r["case"]: r for r in self.report["results"] if r["backend"] == backend}

    def statuses(self, backend):
        return {case: result["status"] for case, result in self.results(backend).items()}


def run_config(config, out, *args, env=None, validate=True):
    """`conformance run` on a config file. The report is held to its schema."""
    path = Path(out) / "report.json"
    path.unlink(missing_ok=True)
    done = conformance("run", "--config", config, "--out", out, *args, env=env)
    report = json.loads(path.read_text()) if path.exists() else None
    if report and validate:
        validate_report(report)
    return Run(done.returncode, done.stdout, done.stderr, report)


def run(folder, config, *args, env=None, validate=True):
    """The same for a config given as a dict, which is saved in `folder`."""
    path = Path(folder) / "config.json"
    path.write_text(json.dumps(config, default=str))
    return run_config(path, Path(folder) / "out", *args, env=env, validate=validate)
