"""A print's prediction and its score, as both the page and the command report them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lsp.core.arrays import Array
from lsp.core.threads import Progress, silent
from lsp.fingerprint.data.prints import Print
from lsp.fingerprint.exports import export_field
from lsp.fingerprint.generator.damage import damage_print
from lsp.fingerprint.metrics import Score, score
from lsp.fingerprint.model.field import OrientationField
from lsp.fingerprint.model.orientation import OrientationModel
from lsp.io.files import output_stem
from lsp.io.tables import Row

Damage = tuple[float, float, float]
"""The amounts of noise, blotches and creases."""


@dataclass(frozen=True)
class Prediction:
    """`field` is predicted from `image`: the print's own, or a damaged copy of it."""

    item: Print
    image: Array
    field: OrientationField
    score: Score

    @classmethod
    def of(
        cls,
        model: OrientationModel,
        item: Print,
        damage: Damage = (0, 0, 0),
        period: float | None = None,
        progress: Progress = silent,
    ) -> "Prediction":
        """Under damage, the clean print's mask and label stay the reference."""
        spoiled = any(damage)
        image = damage_print(item.image, *damage) if spoiled else item.image
        field = model.predict(
            image, item.mask if spoiled else None, period=period, progress=progress
        )
        return cls(item, image, field, score(field.angle, item.label, item.mask & field.mask))

    @property
    def notes(self) -> list[str]:
        """What the user should know about this field."""
        field = self.field
        if not field.mask.any():
            return ["No ridges were found in this image."]
        if field.scale == 1:
            return []
        return [
            f"Ridges are {field.period:.1f} px apart, so the print was rescaled by "
            f"{field.scale:.2f}."
        ]

    def row(self) -> Row:
        return {
            "name": self.item.name,
            "scored_against": self.item.label_source,
            **self.score._asdict(),
            "period": self.field.period,
            "scale": self.field.scale,
        }

    def file_names(self, extensions: Iterable[str], taken: set[str]) -> dict[str, str]:
        """The name of each export; `taken` keeps the names of a batch apart."""
        stem = output_stem(self.item.name.replace("sample:", "sample-"), taken)
        return {e: f"{stem}-overlay.png" if e == "png" else f"{stem}.{e}" for e in extensions}

    def files(self, extensions: Iterable[str], taken: set[str]) -> Iterator[tuple[str, bytes]]:
        """The name and the contents of each export."""
        for extension, name in self.file_names(extensions, taken).items():
            yield name, export_field(self.field, self.image, extension)
