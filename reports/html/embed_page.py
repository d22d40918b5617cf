"""Joins the files of page/ into one document, and writes that as C++ for html.h."""

import base64
import hashlib
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parent / "page"


def bundled_script(esbuild: str) -> str:
    """One classic script, since a file: page can import no modules."""
    command = [esbuild, "main.js", "--bundle", "--format=iife", '--banner:js="use strict";']
    return subprocess.check_output(command, cwd=PAGE, encoding="utf-8")


def policy_source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def document(script: str) -> str:
    style = "".join(path.read_text(encoding="utf-8") for path in sorted(PAGE.glob("*.css")))
    parts = {
        "{script-source}": policy_source(script),
        "{style-source}": policy_source(style),
        "<!-- style -->": f"<style>{style}</style>",
        "<!-- script -->": f"<script>{script}</script>",
    }
    text = (PAGE / "page.html").read_text(encoding="utf-8")
    for marker, part in parts.items():
        text = text.replace(marker, part)
    return text


def main() -> None:
    esbuild, out = sys.argv[1:]
    before, after = document(bundled_script(esbuild)).split("<!-- data -->")
    Path(out).write_text(
        '#include "reports/html/html.h"\n'
        f'const std::string_view conformance::kPageBeforeData = R"page({before})page";\n'
        f'const std::string_view conformance::kPageAfterData = R"page({after})page";\n',
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
