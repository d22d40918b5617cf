"""Joins the files of page/ into one document, and writes that as C++ for html.h."""

import base64
import hashlib
import re
import sys
from pathlib import Path

PAGE = Path(__file__).parent / "page"
IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";$', re.MULTILINE)
EXPORT = re.compile(r"^export ((?:function|class|const) (\w+))", re.MULTILINE)


def add_module(name: str, modules: dict[str, str]) -> None:
    """Adds a module after its imports, in a scope of its own: a file: page can import nothing."""
    if name in modules:
        return
    source = (PAGE / f"{name}.js").read_text(encoding="utf-8")
    for _, imported in IMPORT.findall(source):
        add_module(imported, modules)
    exports = ", ".join(exported for _, exported in EXPORT.findall(source))
    body = EXPORT.sub(r"\1", IMPORT.sub(r"const \1 = \2_js;", source))
    modules[name] = f"const {name}_js = (() => {{\n{body}return {{ {exports} }};\n}})();\n"


def policy_source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def document() -> str:
    modules: dict[str, str] = {}
    add_module("main", modules)
    script = '"use strict";\n' + "".join(modules.values())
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
    before, after = document().split("<!-- data -->")
    Path(sys.argv[1]).write_text(
        '#include "reports/html/html.h"\n'
        f'const std::string_view conformance::kPageBeforeData = R"page({before})page";\n'
        f'const std::string_view conformance::kPageAfterData = R"page({after})page";\n',
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
