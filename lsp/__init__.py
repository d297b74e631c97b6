"""Localized Structured Prediction (Ciliberto, Bach and Rudi, NeurIPS 2019)."""

from lsp.errors import InputError
from lsp.evaluation.cross_validation import cross_validate
from lsp.fingerprint.comparison.parts_curves import error_against_parts
from lsp.fingerprint.comparison.protocol import compare
from lsp.fingerprint.generator.damage import damage_print
from lsp.fingerprint.generator.synthesis import generate_print
from lsp.fingerprint.metrics import score
from lsp.fingerprint.model.field import OrientationField
from lsp.fingerprint.model.orientation import OrientationModel
from lsp.fingerprint.reading import read_prints
from lsp.fingerprint.sobel import sobel_orientation
from lsp.imaging.foreground import foreground_mask
from lsp.io.images import read_image
from lsp.io.pairs import read_pairs
from lsp.locality.fields import example_images
from lsp.locality.map import locality_map
from lsp.sequences.model import SequenceModel
from lsp.sequences.study import SequenceTask
from lsp.simulation.experiment import simulate
from lsp.simulation.theory import expected_errors

__all__ = [
    "InputError",
    "OrientationField",
    "OrientationModel",
    "SequenceModel",
    "SequenceTask",
    "compare",
    "cross_validate",
    "damage_print",
    "error_against_parts",
    "example_images",
    "expected_errors",
    "foreground_mask",
    "generate_print",
    "locality_map",
    "read_image",
    "read_pairs",
    "read_prints",
    "score",
    "simulate",
    "sobel_orientation",
]
