import numpy as np
import pytest

from evenly.domains.coerce import as_domain
from evenly.inputs.coerce import as_source
from evenly.summaries.survey import survey
from evenly.views.catalogue import views_of


@pytest.mark.parametrize("domain", [6, 16, range(-1, 7), range(15, -1, -1)], ids=str)
def test_an_array_of_rolls_is_surveyed_as_a_list_is(domain):
    rolls = np.random.default_rng(0).integers(0, 5, 300)
    (fast, views), (general, same) = (
        survey(as_source(samples), as_domain(domain), views_of)
        for samples in (rolls, rolls.tolist())
    )
    assert views == same
    assert (fast.profile, fast.fullest) == (general.profile, general.fullest)
    assert fast.emptiest == general.emptiest
    assert fast.view_counts["values"].tolist() == general.view_counts["values"].tolist()
