import pytest

from evenly.domains.coerce import as_domain
from evenly.inputs.coerce import as_source
from evenly.questions.uniformity.summary import survey
from evenly.views.catalogue import views_of
from evenly.views.evidence import ViewEvidence


@pytest.fixture(scope="session")
def examine():
    """The views alone, at a level of their own."""

    def examine(samples, domain, level=0.01, tuples=1):
        found, views = survey(as_source(samples), as_domain(domain), views_of, tuples)
        return ViewEvidence(views, found, level)

    return examine
