"""An engine's data as a source that does its own counting."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from evenly.core.arrays import IntArray
from evenly.core.batch import Batch, Reading, Source
from evenly.core.survey import Survey
from evenly.counting.repeats import total
from evenly.domains.base import Domain
from evenly.engines import job, keys
from evenly.engines.engine import Engine, Rows
from evenly.engines.keying import Coding, Keying
from evenly.engines.rows import Layout
from evenly.engines.survey import survey
from evenly.inputs.frames import Choice
from evenly.questions.closeness.profile import JointSurvey
from evenly.questions.identity.weights import Weights
from evenly.summaries.survey import ViewsOf

if TYPE_CHECKING:
    from evenly.views.examination import Views


class EngineSource:
    def __init__(self, engine: Engine, choice: Choice | None) -> None:
        """Without a choice, the data is a single column."""
        self.engine, self._choice = engine, choice
        self.reading = Reading(how=choice.how if choice else "")
        if choice and choice.units:
            self.reading = replace(self.reading, notes=("counted each unit once",))

    def survey(self, domain: Domain, views_of: ViewsOf) -> tuple[Survey, "Views"]:
        return survey(self, domain, views_of)

    @staticmethod
    def joint_survey(first: Source, second: Source, domain: Domain | None) -> JointSurvey:
        from evenly.engines.joint import joint_survey

        return joint_survey(first, second, domain)

    def weighted_counts(self, weights: Weights) -> IntArray:
        counts = np.zeros(len(weights), np.int64)
        rows = self.grouped(Coding(weights.positions, weights.label))
        for piece, [seen] in job.run(self.engine, rows, iter):
            counts[np.asarray(keys.column_of(piece))] = seen
        job.check_total(total(counts))
        return counts

    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        """Every distinct value comes to the driver, so no test reads a frame in this way."""
        for piece, [counts] in job.run(self.engine, self.grouped(Coding()), iter):
            yield Batch((keys.column_of(piece),), counts, lambda _: "a row")

    def grouped(self, coding: Coding) -> Rows:
        return self.engine.group(self.keyed(coding, Layout()), Layout().schema)

    def keyed(self, coding: Coding, layout: Layout) -> Rows:
        engine, choice = self.engine, self._choice
        keying = Keying(coding, layout, choice)
        positions = list(map(engine.names.index, choice.names)) if choice and engine.names else []
        if not choice or not choice.units:
            return engine.read(positions, keying.of_values, layout.schema)
        schema = keying.unit_layout.schema
        units = engine.group(engine.read(positions, keying.of_units, schema), schema)
        return engine.map(units, keying.once_per_unit, layout.schema)
