"""What all the pictures of one scene share: the print under them, the zoom and the readout."""

from lsp.fingerprint.field import SingularPoint
from lsp.fingerprint.singularities import singular_points
from lsp.plots.orientation import mark_as_draft, put_field_readout
from lsp.plots.pictures import data_uri, faded
from lsp.plots.style import Figure, ask_of_page
from lsp.ui.orientation.scene import Scene
from lsp.ui.prints.ours import is_sample
from lsp.ui.runtime.session import Shelf

_BACKDROPS: Shelf[str] = Shelf(name="backdrops", doing="Drawing the print", keep=2)
_ORIGINALS: Shelf[str] = Shelf(name="originals", doing="Drawing the print", keep=1)
_POINTS: Shelf[list[SingularPoint]] = Shelf(name="points", doing="Finding the cores", keep=2)


def backdrop(scene: Scene) -> str:
    """The faded print, encoded once for all the fields that are drawn over it."""
    key = scene.prediction.item.image_digest, scene.damage
    return _BACKDROPS.get(
        key, lambda _: faded(scene.prediction.image), shared=is_sample(scene.prediction.item)
    )


def original(scene: Scene) -> str:
    """The print as it is, encoded once."""
    key = scene.prediction.item.image_digest, scene.damage
    return _ORIGINALS.get(key, lambda _: data_uri(scene.prediction.image))


def points_of(scene: Scene) -> list[SingularPoint]:
    return _POINTS.get(scene.key, lambda _: singular_points(scene.prediction.field))


def finish_picture(fig: Figure, scene: Scene, *, readout: bool = True) -> Figure:
    """A zoom outlasts a new setting or view, but not a new print."""
    if readout:
        put_field_readout(fig, scene.prediction.field)
    if scene.is_draft:
        mark_as_draft(fig)
    return ask_of_page(fig, zoom=scene.prediction.item.image_digest)
