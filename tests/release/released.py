"""The files that release 1df6945 wrote, and how near to its results another machine must come."""

import numpy as np

from tests.helpers import FIXTURES, rmsd

RELEASED = FIXTURES / "1df6945"


def assert_same_field(field, angle, mask, step):
    """`angle` is stored at every `step` pixels. Rounding may move a few pixels of a mask's rim."""
    assert field.mask.shape == mask.shape
    assert np.mean(field.mask != mask) < 0.002
    assert rmsd(field.angle[::step, ::step], angle, (field.mask & mask)[::step, ::step]) < 0.1


def succeed(lsp_command, line):
    """The output and the error output of a command line that must work."""
    status, output, errors = lsp_command(line)
    assert status == 0, errors
    return output, errors
