import io
import time
import zipfile

import docx
import pytest

from rocreport.report.formats.word import to_docx
from tests.built import W, built_example, pdf_pages, squeezed, through_libreoffice, word_part, word_text
from tests.report.handmade import FIGURE, document_of, table_of

HEAD = '<tr><th rowspan="2">Test</th><th colspan="2">Sample</th></tr><tr><th>Cases</th><th>Controls</th></tr>'
ROW = '<tr><th>A</th><td class="number">41</td><td class="number">72</td></tr>'


def word_of(body, **options):
    return io.BytesIO(to_docx(document_of(body, **options)))


def paragraphs_of(body):
    return docx.Document(word_of(body)).paragraphs


def test_blocks_take_the_styles_that_word_knows():
    found = paragraphs_of(f"<h1>T</h1><section><h2>A</h2><h3>B</h3><h4>C</h4><p>x</p>{table_of(ROW)}</section>")
    styles = [paragraph.style.name for paragraph in found if paragraph.text]
    assert styles == ["Title", "Heading 1", "Heading 2", "Heading 3", "Body Text", "Caption"]


def test_white_space_collapses_as_in_a_browser_and_text_stays_text():
    body = (
        "<p>\n a <strong> &lt;w:b/&gt; </strong> <em>c</em>&nbsp;&amp;<sub>2</sub> <br> d <!-- unseen --></p><p> </p>"
    )
    (paragraph,) = paragraphs_of(body)
    assert paragraph.text == "a <w:b/> c\u00a0&2\nd"
    assert [run.text.strip() for run in paragraph.runs if run.bold] == ["<w:b/>"]
    assert [run.text.strip() for run in paragraph.runs if run.italic] == ["c"]
    assert [run.text for run in paragraph.runs if run.font.subscript] == ["2"]


@pytest.mark.slow
def test_the_contents_of_a_real_report_stand_in_three_columns(tmp_path_factory):
    word = docx.Document(built_example("showcase", tmp_path_factory) / "report.docx")
    rows = [table.rows[0].cells for table in word.tables]
    (columns,) = [cells for cells in rows if cells[0].paragraphs[0].style.name == "Contents"]
    assert len(columns) == 3
    assert columns[0].text.split()[:2] == ["1", "Introduction"]


def test_a_rule_stays_on_one_line_with_its_unit():
    (paragraph,) = paragraphs_of("<p>taking <span class=unbroken>≥ 5 mg</span> as positive</p>")
    assert paragraph.text == "taking ≥\u00a05\u00a0mg as positive"


def test_an_interval_does_not_break_inside_its_brackets():
    text = "was 0.73 (95% CI 0.62 to 0.82) and −7 (−29.5 to ∞; P) in 3 to 5"
    (paragraph,) = paragraphs_of(f"<p>{text}</p>")
    assert paragraph.text.replace("\u00a0", "~") == "was 0.73 (95%~CI~0.62~to~0.82) and −7 (−29.5~to~∞; P) in 3 to 5"


def test_unknown_elements_keep_their_text_and_style_sheets_do_not():
    found = paragraphs_of("<style>p {}</style><article>a<details>b</details>c <blink>d</blink></article>")
    assert " ".join(paragraph.text for paragraph in found) == "a b c d"


def test_a_table_is_native_with_merged_cells_and_headers_that_repeat():
    file = word_of(table_of(ROW, HEAD))
    (table,) = docx.Document(file).tables
    assert [[cell.text for cell in row.cells] for row in table.rows] == [
        ["Test", "Sample", "Sample"],
        ["Test", "Cases", "Controls"],
        ["A", "41", "72"],
    ]
    assert [row.find(f"{W}trPr/{W}tblHeader") is not None for row in word_part(file).iter(f"{W}tr")] == [
        True,
        True,
        False,
    ]
    assert table.cell(2, 1).paragraphs[0].alignment == docx.enum.text.WD_ALIGN_PARAGRAPH.RIGHT


@pytest.mark.parametrize("label", ["long words " * 40, "x" * 300])
def test_a_long_label_neither_widens_the_table_nor_squeezes_its_numbers(label):
    (table,) = docx.Document(word_of(table_of(ROW.replace(">A<", f">{label}<"), HEAD))).tables
    assert sum(column.width.mm for column in table.columns) <= 170.1
    assert min(column.width.mm for column in table.columns) > 10


def test_a_figure_has_its_size_and_alt_text():
    (picture,) = docx.Document(word_of(FIGURE)).inline_shapes
    assert (picture.width.mm, picture.height.mm) == pytest.approx((60, 30), abs=0.1)
    assert picture._inline.docPr.get("descr") == "A <b> word"


def test_only_web_and_mail_addresses_become_links():
    (paragraph,) = paragraphs_of(
        '<p><a href="https://example.org/?a&amp;b">x</a> <a href="file:///notes.txt">y</a></p>'
    )
    assert [link.url for link in paragraph.hyperlinks] == ["https://example.org/?a&b"]
    assert paragraph.text == "x y"


@pytest.mark.parametrize(("paper", "size"), [("A4", (210, 297)), ("letter", (215.9, 279.4))])
def test_paper(paper, size):
    (section,) = docx.Document(word_of("<p>x</p>", paper=paper)).sections
    assert (section.page_width.mm, section.page_height.mm) == pytest.approx(size, abs=0.05)


def test_the_bytes_do_not_depend_on_the_clock(monkeypatch):
    first = word_of(FIGURE).getvalue()
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert word_of(FIGURE).getvalue() == first


def test_the_metadata_are_the_title_and_the_report_id_alone():
    file = word_of("<p>x</p>")
    assert [element.text for element in word_part(file, "docProps/core.xml")] == ["A title", "0123-4567-89ab"]
    assert [name for name in zipfile.ZipFile(file).namelist() if name.startswith("docProps")] == ["docProps/core.xml"]


def test_every_style_that_is_used_is_defined():
    body = "<blockquote><p><code>a</code><small>b</small></p></blockquote><pre>c</pre><hr><dl><dt>d</dt><dd>e</dd></dl>"
    file = word_of(body + FIGURE + table_of(ROW, HEAD, '<p class="note">f</p>') + "<ul><li>g</li></ul>")
    used = {element.get(f"{W}val") for element in word_part(file).iter() if element.tag.endswith("Style")}
    assert len(used) > 10
    assert used <= {style.get(f"{W}styleId") for style in word_part(file, "word/styles.xml")}


@pytest.mark.slow
def test_libreoffice_numbers_the_lists_repeats_the_header_and_fills_in_the_pages(tmp_path):
    lists = (
        '<ol><li>one<ul><li>inner</li></ul></li><li><p>two</p><p>more</p></li></ol><ol start="7"><li>seven</li></ol>'
    )
    body = f'<p>See <a class="page" href="#end">the end</a>.</p>{lists}{table_of(ROW * 70, HEAD)}<h2 id="end">End</h2>'
    (path := tmp_path / "report.docx").write_bytes(word_of(body).getvalue())
    assert word_text(word_part(path)).startswith("See the end.")
    first, second = map(squeezed, pdf_pages(through_libreoffice(path, "pdf")))
    assert "See 2. 1. one • inner 2. two more 7. seven Table 1. Counts." in first
    assert "Cases Controls" in second
    assert "Report 0123-4567-89ab Page 2 of 2" in second
