"""The report as one HTML file that needs nothing else and may ask for nothing."""

import html
import re
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from rocreport.report.document import Document
from rocreport.report.fonts import FontSet
from rocreport.report.formats.html_tables import for_browser
from rocreport.report.numbering import NumberedFigure

_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; font-src data:; img-src data:; base-uri 'none'; form-action 'none'"
)
# A phone's column is about 89 mm. A figure up to the second width keeps its type legible when shrunk to that.
_NARROW_MM, _WIDEST_SHRUNK_MM = 85.0, 96.0


def standalone_html(document: Document, svgs: Mapping[str, str]) -> bytes:
    """`svgs` holds each of the document's figures by id, with ids that no other figure has."""
    figures = {figure.id: figure for figure in document.figures}

    def inline(image: re.Match[str]) -> str:
        figure = figures.get(image[1])
        return _drawing(figure, svgs[figure.id], document.fonts) if figure else image[0]

    page, script = _with_controls(for_browser(document.markup), document)
    page = re.sub(r'<img data-figure="([^"]*)"[^>]*>', inline, page)
    sheets = f"{document.css}\n@media screen {{\n{document.screen_css}\n}}\n"
    sheets += f"@media print {{\n{document.browser_print_css}\n}}"
    text = html.unescape(page) + sheets + script
    styles = _font_faces(document.fonts, text, italic=bool(re.search(r"<(em|i|h4|cite)\b", page))) + sheets
    # Only this script can run, whatever a template writes.
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"{_POLICY}; script-src 'sha256-{digest}'" if script else _POLICY
    safe_styles = styles.replace("</", "<\\/")
    head = f'<meta charset="utf-8">\n<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
    # The policy must come before anything that a template wrote; a later <html> tag still sets the language.
    body = re.sub(r"\A\s*<!doctype html>\s*", "", page, flags=re.IGNORECASE)
    opening = found[0] if (found := re.match(r"<html[^<>]*>\s*<head>\s*", body)) else ""
    rest = body.removeprefix(opening).removeprefix('<meta charset="utf-8">\n')
    return f"<!doctype html>\n{opening}{head}<style>\n{safe_styles}\n</style>\n{rest}".encode()


def _drawing(figure: NumberedFigure, svg: str, fonts: FontSet) -> str:
    """A wide figure comes twice, since shrinking it to a phone would shrink its type. The style sheets show one."""
    from rocreport.report.figures.render import to_svg

    def sized(kind: str, svg: str, width_mm: float) -> str:
        return f'<div class="{kind}" style="--width:{width_mm:g}mm">{svg[svg.index("<svg") :]}</div>'

    width = figure.chart.width_mm
    narrow = figure.chart.narrowed(_NARROW_MM) if width > _WIDEST_SHRUNK_MM else ()
    versions = [sized("wide" if narrow else "only", svg, width)]
    for index, chart in enumerate(narrow):
        versions.append(sized("narrow", to_svg(chart, fonts, f"{figure.id}-narrow-{index}"), chart.width_mm))
    return f'<div class="drawing" role="img" aria-label="{html.escape(figure.alt)}">{"".join(versions)}</div>'


def _with_controls(page: str, document: Document) -> tuple[str, str]:
    """The page with its toolbar and calculator, which go with the contents; and the script, if it needs one."""
    before, contents, after = page.partition('<nav id="contents"')
    if not contents:
        return page, ""
    script = Path(__file__).with_name("calculator.js").read_text("utf-8") if document.calculator else ""
    calculator = script and f"{document.calculator}\n<script>{script}</script>\n"
    before = before.replace("<main>", f"{document.toolbar}\n<main>", 1)
    return before + calculator + contents + after, script


def _font_faces(fonts: FontSet, text: str, italic: bool) -> str:
    """Each face that the text needs, cut down to the characters that no earlier family has."""
    characters = set(text)
    rules = []
    for face in fonts.faces:
        needed = {c for c in characters if (first := fonts.face_of(c, face.weight)) and first.family == face.family}
        if needed and (italic or face.style == "normal"):
            woff = b64encode(face.cut_to("".join(needed), "woff")).decode()
            rules.append(face.css_rule(f"data:font/woff;base64,{woff}") + "\n")
    return "".join(rules)
