"""Everything in a .docx file but its body: styles, paper, footer, pictures, links, list numbering and metadata."""

import zipfile
from importlib.resources import files
from io import BytesIO

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.shared import Mm
from docx.text.paragraph import Paragraph

from rocreport.report.document import Document
from rocreport.report.figures.chart import COLUMN_MM
from rocreport.report.figures.render import to_raster
from rocreport.report.formats.word.wordml import add_element, add_field
from rocreport.report.numbering import NumberedFigure

_PAPER_MM = {"A4": (210.0, 297.0), "letter": (215.9, 279.4)}
_PICTURE_DPI = 300
_LIST_INDENT_MM = 6
# The other parts of python-docx's blank document describe the computer on which it was made.
_KEPT_PARTS = {
    RELATIONSHIP_TYPE.OFFICE_DOCUMENT,
    RELATIONSHIP_TYPE.CORE_PROPERTIES,
    RELATIONSHIP_TYPE.STYLES,
    RELATIONSHIP_TYPE.SETTINGS,
    RELATIONSHIP_TYPE.NUMBERING,
}


class Package:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._word = docx.Document()
        self.body = self._word._body
        self._numbering = self._word.part.numbering_part.element
        self._numbering[:] = []
        for relationships in (self._word.part.package.rels, self._word.part.rels):
            for key in [key for key, part in relationships.items() if part.reltype not in _KEPT_PARTS]:
                del relationships[key]

    def link(self, url: str) -> str:
        """The id by which a hyperlink names this address."""
        return self._word.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)

    def add_picture(self, paragraph: Paragraph, figure: NumberedFigure, alt: str) -> None:
        png = BytesIO(to_raster(figure.chart, self.document.fonts, _PICTURE_DPI))
        inline = paragraph.add_run().add_picture(png, Mm(figure.chart.width_mm))._inline
        inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
        inline.docPr.attrib.update({"name": f"Figure {figure.number}", "descr": alt})

    def new_list(self, depth: int, start: int | None) -> int:
        """The id of a list that counts from `start`, or has bullets."""
        count, indent = len(self._numbering.num_lst), Mm(_LIST_INDENT_MM).twips
        definition = add_element(self._numbering, "abstractNum", abstractNumId=count + 1)
        self._numbering.insert(count, definition)  # every definition comes before the first use of one
        add_element(definition, "multiLevelType", val="singleLevel")
        level = add_element(definition, "lvl", ilvl=0)
        values = (1, "bullet", "•") if start is None else (start, "decimal", "%1.")
        for name, value in zip(("start", "numFmt", "lvlText", "lvlJc"), (*values, "left"), strict=True):
            add_element(level, name, val=value)
        add_element(add_element(level, "pPr"), "ind", left=depth * indent, hanging=indent)
        return int(self._numbering.add_num(count + 1).numId)

    def to_bytes(self, footer: str) -> bytes:
        word = self._word
        word.styles.element[:] = parse_xml(files(__package__).joinpath("styles.xml").read_bytes())
        # Only Word knows its own page numbers, so it is asked to fill them in. Mode 15 is today's layout.
        word.settings.element[:] = []
        add_element(word.settings.element, "updateFields", val="true")
        mode = {"name": "compatibilityMode", "uri": "http://schemas.microsoft.com/office/word", "val": 15}
        add_element(add_element(word.settings.element, "compat"), "compatSetting", **mode)
        self._set_page(footer)
        properties = word.core_properties
        properties._element[:] = []
        properties.title = self.document.title[:255]  # the format's limit
        properties.identifier = self.document.report_id
        word.save(saved := BytesIO())
        return _without_dates(saved)

    def _set_page(self, footer: str) -> None:
        width, height = _PAPER_MM[self.document.paper]
        section = self._word.sections[0]
        section.page_width, section.page_height = Mm(width), Mm(height)
        section.left_margin = section.right_margin = Mm((width - COLUMN_MM) / 2)
        section.top_margin, section.bottom_margin, section.footer_distance = Mm(18), Mm(20), Mm(10)
        (paragraph,) = section.footer.paragraphs
        for text, field in ((f"{footer}\tPage ", "PAGE"), (" of ", "NUMPAGES")):
            paragraph.add_run(text)
            add_field(paragraph, field, "1")


def _without_dates(saved: BytesIO) -> bytes:
    """The same zip with every entry dated 1980, and no mark of the system that wrote it."""
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(result := BytesIO(), "w") as target:
        for name in source.namelist():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 0
            target.writestr(entry, source.read(name), zipfile.ZIP_DEFLATED)
    return result.getvalue()
