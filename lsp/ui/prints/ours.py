"""Telling our own data from a user's. Only work on ours is shared between tabs."""

from lsp.fingerprint.prints import Print
from lsp.fingerprint.samples import sample_prints


def is_sample(item: Print) -> bool:
    """Whether it is one of the samples as it is shipped, with nobody's corrections."""
    return item is sample_prints().get(item.name)
