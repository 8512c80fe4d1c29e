"""How results look in Jupyter: the headlines, the ROC curves and the caveats."""

from base64 import b64encode

from markupsafe import Markup

from rocreport.errors import InputError
from rocreport.report.sections.context import ReportContext
from rocreport.report.terms import Words
from rocreport.report.wording import headlines, merged_caveat_texts
from rocreport.results.study import Results

_SCREEN_DPI = 192
_LAYOUT = Markup("<div>{headlines}{picture}<ul>{caveats}</ul></div>")
_PICTURE = Markup('<img alt="ROC curves" width="380" src="data:image/png;base64,{}">')


def summary_html(results: Results, words: Words) -> str:
    # The class keeps MathJax from reading a label such as `$5 to $10` as mathematics.
    line = Markup('<{0} class="tex2jax_ignore mathjax_ignore">{1}</{0}>').format
    return _LAYOUT.format(
        headlines=Markup().join(line("p", text) for text in headlines(results)),
        picture=_curves(results, words),
        caveats=Markup().join(line("li", text) for text in merged_caveat_texts(results)),
    )


def _curves(results: Results, words: Words) -> Markup:
    from rocreport.report.figures.catalogue import Charts
    from rocreport.report.figures.render import to_png
    from rocreport.report.fonts import builtin_fonts

    chart = Charts(results, words).roc_overlay(ReportContext(results, words).drawn(results.tests))
    try:
        picture = to_png(chart, builtin_fonts(), _SCREEN_DPI)
    except InputError:  # a label in a script that the built-in fonts lack
        return Markup("<p>To see the curves with these labels, call <code>plot_roc</code>.</p>")
    return _PICTURE.format(b64encode(picture).decode())
