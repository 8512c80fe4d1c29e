"""The part of Methods that says how the analysed columns were made from the files."""

from rocreport.data.cohort import Definition, Source
from rocreport.data.variables.definitions import HIDDEN
from rocreport.report.sections.context import Section


class DefinitionsSection(Section):
    @property
    def source(self) -> Source:
        return self.report.results.source

    @property
    def definitions(self) -> tuple[Definition, ...]:
        return self.source.definitions

    @property
    def has_formulas(self) -> bool:
        return any(definition.formula for definition in self.definitions)

    @property
    def tests_for_missing(self) -> bool:
        return any(definition.tests_for_missing for definition in self.definitions)

    @property
    def hides_values(self) -> bool:
        return any(
            HIDDEN in definition.formula
            or any(values.hidden for _, values in definition.where)
            or any(recoding.old.hidden or recoding.new is None for recoding in definition.recodings)
            for definition in self.definitions
        )
