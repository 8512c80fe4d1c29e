"""What a sentence is about, as its words say, and where results.json and the tables have that.

The slots of a pattern in claims.py are expressions in the attributes of `Subject`.
"""

import json
import re

from rocreport.results.serialise import to_json
from tests.report.sentences.page import NUMBER, Record

_ONE_RULE = rf"[<>≥≤] (?:{NUMBER}|low|mid|high)(?!\.?\d)"
RULE = rf"(?:{_ONE_RULE}(?: \([a-z]+\) or {_ONE_RULE} \([a-z]+\))?|“\w+” or above)"
_SIGNS = {">=": "≥", "<=": "≤", ">": ">", "<": "<"}
_OPPOSITE = str.maketrans("≥≤><", "<>≤≥")
_NAMES = {"positive_agreement": "sensitivity", "negative_agreement": "specificity", "overall_agreement": "accuracy"}
# Words that change the subject, from there to the end of the paragraph.
CUES = re.compile(
    r"«(?P<first>\w+)» (?:minus(?: that of)?|to|relative to) «(?P<second>\w+)»"
    r"|«(?P<name>\w+)»"
    r"|(?P<leading>, the (?:test|model) (?:had|was|agreed))"
    r"|(?<!chosen )\b[Ii]n the (?:(?P<rows>development|validation) cohort|validation set “(?P<set>\w+)”)"
    r"|in “(?P<short>\w+)”, \d"
    r"|(?:secondary analysis “|^(?=\w+\.$))(?P<analysis>[A-Z]\w+)"
    r"|in the subgroup “(?P<level>\w+)”"
    rf"|(?:cut-offs? of|(?<=») at) (?P<rule>{RULE})"
)


def published(results):
    text = re.sub("|".join(_NAMES), lambda match: _NAMES[match[0]], json.dumps(to_json(results)))
    return json.loads(text, object_hook=Record)


class Subject:
    def __init__(self, record, study, page, section, holder, before):
        self.results, self.study, self.page = record, study, page
        self.analysis, self.name, self.names = record, record.tests[0].name, None
        self.sentence, self.pointers, self.printed_rule, self.level_name = "", [], None, None
        self.sets = [each.name for each in record.participants.validation_sets]
        place = re.search(r"validation(?:-(\d+))?$", section if re.match("figure|table-subgroups", holder) else holder)
        is_reported = place or (study.validation and section in ("summary", "paper", "participants"))
        # None for the development rows, and otherwise the place of a held-out set.
        self.held_out = int((place and place[1]) or 1) - 1 if is_reported else None
        self.section = section
        if before and before.section == section == "paper":
            self.held_out = before.held_out if before.held_out is not None else self.held_out
        elif before and before.section == section == "models":
            self.analysis = before.analysis

    def start(self, sentence, pointers):
        self.sentence, self.pointers, self.printed_rule, self.level_name = sentence, pointers, None, None
        if self.section == "summary":
            self.analysis = self.results

    def follow(self, cue):
        if cue["name"] not in (None, self.name):
            self.printed_rule = None
        self.name = cue["name"] or cue["first"] or self.name
        if cue["leading"]:
            self.name = self.results.tests[0].name
        self.names = (cue["first"], cue["second"]) if cue["first"] else self.names
        self.printed_rule, self.level_name = cue["rule"] or self.printed_rule, cue["level"] or self.level_name
        if name := cue["set"] or cue["short"]:
            self.held_out = self.sets.index(name)
        elif cue["rows"]:
            self.held_out = 0 if cue["rows"] == "validation" else None
        if cue["analysis"]:
            self.analysis = next(
                (each for each in self.results.secondary if each.name == cue["analysis"]), self.analysis
            )

    # In results.json

    @staticmethod
    def named(records, name):
        return next(each for each in records if each.name == name)

    def here(self, record):
        if self.held_out is None:
            return record
        return (record.validation_sets or [record.validation])[self.held_out]

    @property
    def people(self):
        return self.analysis.participants

    @property
    def developed(self):
        return self.named(self.analysis.tests, self.name)

    @property
    def test(self):
        return self.here(self.developed)

    @property
    def tests(self):
        return [self.here(each) for each in self.analysis.tests]

    @property
    def scored(self):
        return [each for each in self.tests if each.auc]

    @property
    def pairs(self):
        return [self.here(each) for each in self.analysis.comparisons if each.shown]

    @property
    def pair(self):
        return self.here(next(each for each in self.analysis.comparisons if (each.first, each.second) == self.names))

    @property
    def split(self):
        return self.test.subgroups[0]

    @property
    def level(self):
        level = self.named(self.split.levels, self.level_name)
        return level.verification_corrected or level

    @property
    def cutoff(self):
        """The one that the sentence names, or else the primary one. Its counts are those of the printed rule."""
        cutoffs = self.test.cutoffs
        return next(each for each in cutoffs if not self.printed_rule or self.is_rule(self.printed_rule, each))

    @property
    def table(self):
        """The cut-off's measures with no correction for optimism."""
        return self.cutoff.cross_validated or self.cutoff

    @property
    def rule_in(self):
        return self.test.cutoffs[1].cross_validated or self.test.cutoffs[1]

    @property
    def goals(self):
        return [goal for test in self.tests for goal in test.goals]

    @property
    def model(self):
        return next(each.model for each in self.analysis.tests if each.model)

    @property
    def characteristics(self):
        return self.results.baseline.characteristics

    @property
    def adjustment(self):
        """That which a caveat is about: in the set of rows where most lie beyond the range of a covariate."""
        tests = (own for test in self.results.tests for own in self.reported(test) if own.adjustment)
        return max((test.adjustment for test in tests), key=lambda each: each.n_beyond / each.n_positive)

    @property
    def both(self):
        """The comparison of the two tests that the sentence names, however it joins them."""
        names = set(re.findall(r"«(\w+)»", self.sentence))
        return self.here(next(each for each in self.analysis.comparisons if {each.first, each.second} == names))

    def shared(self, name):
        """That test's figures in those who had both results."""
        return self.both.shared[name == self.both.second]

    def bounds(self, measure):
        cutoff = self.test.cutoffs[1] if self.test.zones and measure == "specificity" else self.cutoff
        return [cutoff.verification_bounds[measure].low, cutoff.verification_bounds[measure].high]

    @property
    def largest_difference(self):
        """That of the pair which the sentence names, unless another is larger."""
        differences = (each.auc_difference for each in (self.pair, *self.pairs) if each.auc_difference)
        return max(differences, key=lambda each: round(abs(each.value), 9))

    @property
    def omnibus(self):
        return self.here(self.results.omnibus)

    @property
    def hotelling(self):
        """Hotelling's F from the chi-square, and its second degrees of freedom."""
        test = self.omnibus
        df = test.covariance_df - test.df + 1
        return test.chi_squared * df / (test.df * test.covariance_df), df

    @property
    def measure(self):
        """The first that the sentence names."""
        return re.search("AUC|sensitivity|specificity", self.sentence)[0].lower()

    @property
    def prevalences(self):
        """Those of the predictive values on page 1."""
        tests = (own for test in self.results.tests for own in self.reported(test))
        is_of_zones = "are at" in self.sentence and any(test.zones for test in self.tests)
        return [test.cutoffs[0].prevalence for test in tests if test.zones or not is_of_zones]

    @property
    def prevalence(self):
        """Among everyone in these rows, with a usable result or not."""
        if self.held_out is None:
            return self.results.prevalence.value
        people = self.here(self.people)
        is_plain = not (self.results.weights or people.unverified)
        return people.positive / (people.positive + people.negative) if is_plain else self.table.prevalence

    def everywhere(self, count):
        """One of the test's counts, in the development and the held-out rows together."""
        return sum(each[count] for each in (self.developed, self.developed.validation) if each)

    def between(self, first, second):
        pair = next(each for each in self.developed.set_comparisons if (each.first, each.second) == (first, second))
        return pair.auc_difference, pair.p

    def believed(self, measure, test=None):
        """The corrected figure, wherever there is one."""
        test, cutoff = (test, test.cutoffs[0]) if test else (self.test, self.cutoff)
        if measure == "auc":
            return (test.verification_corrected or test).auc
        if test.zones and measure == "specificity" and not self.printed_rule:
            cutoff = test.cutoffs[1]
        return (cutoff.corrected or cutoff.verification_corrected or cutoff.cross_validated or cutoff)[measure]

    def in_secondary(self, measure):
        """In the one that the sentence names, or else in those of the main condition and unit."""
        entries = zip(self.study.secondary, self.results.secondary, strict=True)
        alike = [found for entry, found in entries if not (entry.state or entry.per)]
        analyses = [self.analysis] if "analysis “" in self.sentence else alike
        tests = (test for each in analyses for test in each.tests if test.name == self.name)
        return [self.believed(measure, own) for test in tests for own in self.reported(test)]

    @staticmethod
    def reported(test):
        return test.validation_sets or [test.validation or test]

    @staticmethod
    def total(states):
        return states.positive + states.negative + states.indeterminate + states.unverified

    def unusable(self, kind, state):
        """How many in this state had a missing or an indeterminate result, of how many, and their share."""
        flows = [each.flow for each in (self.developed, self.developed.validation) if each]
        state, arms = "positive" if re.match("with |positive", state) else "negative", list(flows[0])
        arms = [arm for arm in arms if kind == "missing" or arm != "missing"]
        count, total = (sum(flow[arm][state] for flow in flows for arm in some) for some in ([kind], arms))
        return Record(part=count, whole=total, share=count / total)

    def goal(self, measure):
        return next(each for each in self.test.goals if each.measure == measure)

    @staticmethod
    def rule_of(rule):
        if rule.groups:
            return " or ".join(f"{Subject.rule_of(each)} ({each.name})" for each in rule.groups)
        value = rule.value if isinstance(rule.value, str) else f"{rule.value:.12g}".replace("-", "−")
        return f"{_SIGNS.get(rule.operator)} {value}"

    def is_rule(self, printed, rule):
        """`rule` may be text already. Zeros at the end of a number do not count."""
        printed = re.sub(r"“(\w+)” or above", r"≥ \1", re.sub(r"(\.\d*?)0+\b", lambda m: m[1].rstrip("."), printed))
        return printed == (rule if isinstance(rule, str) else not rule.calls and self.rule_of(rule))

    def opposite(self, rule):
        return self.rule_of(rule).translate(_OPPOSITE)

    # In the tables

    def rows(self, heading, group):
        """Those that the sentence's words name, in the table with this column that it points to."""
        tables = (self.page.rows(name) for name in self.pointers if name.startswith("table-"))
        rows = [rows for rows in tables if (group, heading) in rows[0].cells][-1]
        if re.search("[Aa]t the primary", self.sentence):
            rows = [row for row in rows if row.rule in self._primary_rules(rows, row.test)]
        if re.search("over the readers|mean sensitivity|Reader by reader", self.sentence):
            rows = [row for row in rows if self.named(self.results.tests, row.test).readers]
        if names := re.findall(r"«(\w+)»", self.sentence):
            rows = [row for row in rows if row.test in (*names, None)]
        return rows

    def column(self, heading, group="", only=""):
        """`only` is a pattern for the rows' labels."""
        rows = [row for row in self.rows(heading, group) if re.match(only, row.label)]
        if any(row.cells[group, heading].startswith("– ") for row in rows) and "could be given" not in self.sentence:
            raise LookupError("a row that the sentence covers has no figure")
        return [row.figure(heading, group) for row in rows]

    @property
    def basis(self):
        """The heading over the columns that the paragraph speaks of, where a table has several of one name."""
        rows = (row for name in self.pointers if name.startswith("table-") for row in self.page.rows(name))
        groups = {group for row in rows for group, heading in row.cells if row.figure(heading, group)}
        wanted = ("Corrected for verification", "Verified only", "Validation cohort")
        return next((group for group in wanted if group in groups), "")

    def _primary_rules(self, rows, name):
        """As the report says: a test's first rule, or its first two where it has zones."""
        rules = list(dict.fromkeys(row.rule for row in rows if row.test == name))
        return rules[: 2 if self.named(self.results.tests, name).zones else 1]
