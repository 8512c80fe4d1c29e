"""Who took part: everyone counted from the ledger."""

from rocreport.core.design import Design
from rocreport.core.rows import count_states
from rocreport.results.participants import Departure, Participants, ValidationSet


def count_participants(design: Design) -> Participants:
    study, cohort = design.data.study, design.data.cohort
    ledger, held_out = cohort.ledger, cohort.held_out
    exclusions = tuple(
        Departure(exclusion.reason, int(ledger.count[ledger.fate == index].sum()))
        for index, exclusion in enumerate(study.exclude)
    )
    screened_out = tuple(Departure(group.reason, group.count) for group in study.stard.screened_out)
    eligible, excluded = count_states(cohort), sum(departure.count for departure in exclusions)
    return Participants(
        outside=ledger.outside,
        screened=eligible.total + excluded + sum(departure.count for departure in screened_out),
        screened_out=screened_out,
        total=eligible.total + excluded,
        excluded=excluded,
        exclusions=exclusions,
        eligible=eligible.total,
        **vars(eligible),
        development=None if held_out is None else count_states(cohort, ~held_out),
        validation=None if held_out is None else count_states(cohort, held_out),
        validation_sets=tuple(
            ValidationSet(**vars(count_states(cohort, rows)), name=name)
            for name, rows in design.data.sets_of_rows
            if name
        ),
        clusters=design.summary().clusters,
    )
