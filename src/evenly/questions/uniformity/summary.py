"""One pass over a source, which leaves all that the tests of uniformity need."""

from dataclasses import replace
from functools import partial

from evenly.core.survey import Survey
from evenly.counting.summary import Summaries, Summary
from evenly.domains.base import CodedDomain, Domain
from evenly.domains.integers import Integers
from evenly.inputs.passes import summarise
from evenly.inputs.runs import Runs, in_order
from evenly.inputs.source import BatchSource, Source
from evenly.summaries.extremes import NamedValues
from evenly.summaries.profile import ProfileSummary, check_distinct
from evenly.summaries.spellings.summary import Spellings
from evenly.summaries.view_tables import ViewsOf, ViewTables
from evenly.views.catalogue import Views, no_views


class _Surveyor(Summaries):
    def __init__(self, domain: Domain, views_of: ViewsOf) -> None:
        self.counts, self.spellings = ProfileSummary(), Spellings()
        self.tables, self.names = ViewTables(domain, views_of), NamedValues(domain)
        parts: list[Summary] = [self.counts]
        if self.tables.views.names_values:
            parts += self.tables, self.names
        if not isinstance(domain, CodedDomain):
            parts.append(self.spellings)
        super().__init__(*parts)


def survey(
    source: Source, domain: Domain, views_of: ViewsOf, tuples: int = 1
) -> tuple[Survey, Views]:
    """The survey, and the views whose tables it holds."""
    if not isinstance(domain, CodedDomain) and source.implied_domain == domain.size:
        domain = Integers(range(domain.size))
    if tuples != 1:
        runs = _runs(source, domain, tuples)
        found, views = survey(runs, runs.domain, views_of)
        lacks_first = runs.missed_first(domain.size)
        return replace(found, notes=runs.notes, runs_lack_first=lacks_first), views
    summary = summarise(source, domain, partial(_Surveyor, domain, views_of))
    profile, tables = summary.counts.profile, summary.tables
    summary.spellings.check(domain.size)
    check_distinct(profile.distinct, domain, f"{source.reading.name} has")
    if not tables.views.names_values:
        return Survey(profile), tables.views
    views = tables.views if tables.are_codes else views_of(domain)
    return summary.names.survey(domain, profile, tables), views


def _runs(source: Source, domain: Domain, length: int) -> Runs:
    if isinstance(domain, CodedDomain):
        return Runs(source, domain, length)
    # Whether the labels are 0..n-1 is known only at the end, so they are read twice.
    held = BatchSource(list(in_order(source)), source.reading, source.memory)
    counts, tables = ProfileSummary(), ViewTables(domain, no_views)
    summarise(held, domain, lambda: Summaries(counts, tables))
    check_distinct(counts.profile.distinct, domain, f"{source.reading.name} has")
    return Runs(held, Integers(range(domain.size)) if tables.are_codes else domain, length)
