"""A document from a few lines of markup, for testing one format without the rest of the report."""

from rocreport.report.document import Document
from rocreport.report.figures.render import to_svg
from rocreport.report.fonts import font_set
from rocreport.report.numbering import NumberedFigure
from tests.report.figures.words import Words

CHART = Words(60, "Ферритин бгдп", size=9)
FIGURE = """<figure class="chart" id="plot"><img data-figure="plot" alt="A &lt;b&gt; word">
<figcaption><strong>Figure 1.</strong> A word.</figcaption></figure>"""


def document_of(body, css="", paper="A4", head=""):
    fonts = font_set({})
    markup = f'<!DOCTYPE html><html lang="en"><head><title>A title</title>{head}</head><body>{body}</body></html>'
    figures = (NumberedFigure("plot", 1, "A word.", "A <b> word", CHART),)
    css = f"html {{ font-family: {fonts.css_family} }} {css}"
    return Document("A title", "0123-4567-89ab", paper, fonts, figures, markup, css, "")


def svgs_of(document):
    return {figure.id: to_svg(figure.chart, document.fonts, figure.id) for figure in document.figures}


def table_of(rows, head="", notes=""):
    caption = "<figcaption><strong>Table 1.</strong> Counts.</figcaption>"
    return f'<figure class="table">{caption}<table><thead>{head}</thead><tbody>{rows}</tbody></table>{notes}</figure>'
