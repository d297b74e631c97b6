"""A print's prediction with its scores, as both the page and the command give them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lsp.core.arrays import Array
from lsp.core.threads import Progress, portion, silent
from lsp.fingerprint.data.prints import Print
from lsp.fingerprint.generator.damage import damage_print
from lsp.fingerprint.metrics import Quality, Score, score
from lsp.fingerprint.model.field import OrientationField
from lsp.fingerprint.model.locating import FOREGROUNDS
from lsp.fingerprint.model.orientation import OrientationModel
from lsp.fingerprint.model.strokes import follow_strokes
from lsp.io.pixels import check_patch_fits

_FINDING = 0.6  # Its share of the progress bar.


class Damage(NamedTuple):
    """The amounts that `damage_print` takes."""

    noise: float = 0.0
    blotches: float = 0.0
    creases: float = 0.0


UNDAMAGED = Damage()


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """`field` is predicted from `image`: the print's own, or a damaged copy of it.

    Attributes:
        mask: what `predict` was given, or `None` if it found its own.
        scored: the pixels that the `score` is taken on.
    """

    item: Print
    image: Array
    mask: Array | None
    field: OrientationField
    scored: Array
    score: Score
    quality: Quality

    @classmethod
    def of(
        cls,
        model: OrientationModel,
        item: Print,
        *,
        damage: Damage = UNDAMAGED,
        period: float | None = None,
        progress: Progress = silent,
    ) -> "Prediction":
        """Under damage, the clean print's mask, period and label stay the reference."""
        check_patch_fits(item.image.shape, model.patch_size)
        image, mask = item.image, None
        if model.foreground == "finder" or item.masks == "whole":
            found = item.finding(period, portion(progress, 0, _FINDING))
            mask, period = found.mask, found.period
        elif item.corrections.paints:
            mask = item.corrections.painted(FOREGROUNDS[model.foreground](image))
        if any(damage):
            image, mask = damage_print(image, **damage._asdict()), item.mask
        field = model.predict(image, mask, period=period, progress=portion(progress, _FINDING, 1))
        return cls._corrected(item, image=image, mask=mask, field=field)

    def with_strokes_of(self, item: Print) -> "Prediction":
        """From the prediction of `item.unstroked`, that of `item`, without predicting again."""
        return self._corrected(item, image=self.image, mask=self.mask, field=self.field)

    @classmethod
    def _corrected(
        cls, item: Print, *, image: Array, mask: Array | None, field: OrientationField
    ) -> "Prediction":
        field = follow_strokes(field, item.corrections.strokes)
        scored = item.mask & field.mask & ~np.isnan(item.label)
        return cls(
            item=item,
            image=image,
            mask=mask,
            field=field,
            scored=scored,
            score=score(field.angle, item.label, scored),
            quality=Quality.of(field.confidence, field.mask),
        )

    @property
    def found_print(self) -> bool:
        return bool(self.field.mask.any())

    @property
    def notes(self) -> list[str]:
        """What the user should know about this field."""
        field = self.field
        if field.scale == 1:
            return []
        return [
            f"Ridges are {field.period:.1f} px apart, so the print was rescaled by "
            f"{field.scale:.2f}."
        ]
