"""The live figures of the start page's tour, each under its own control."""

import streamlit as st

from lsp.fingerprint.data.samples import sample_prints
from lsp.fingerprint.model.fitting import RECIPE
from lsp.fingerprint.model.orientation import OrientationModel
from lsp.io.tables import columns_to_rows
from lsp.locality.fields import example_images
from lsp.locality.map import locality_map
from lsp.plots import tour as plots
from lsp.plots.locality import covariance_map, rate_curves
from lsp.plots.orientation import directions
from lsp.ui import session
from lsp.ui.charts import chart
from lsp.ui.orientation import panel
from lsp.ui.orientation.scene import Scene, Training, build_scene
from lsp.ui.settings import Setting

SIZE = Setting(
    "tour_size", "Patch size", 40, range(12, 65, 4), "The side of a part $x_p$, in pixels."
)
DIRECTION = Setting(
    "tour_direction",
    "Direction in degrees",
    45,
    range(0, 180, 15),
    "The label $y_p$ that the patches share.",
)
GAMMA = Setting(
    "tour_gamma",
    "γ",
    0.05,
    (0.02, 0.05, 0.1, 0.2, 0.5),
    "How fast the correlation falls, per pixel of distance $d$.",
)
SAMPLES = Setting(
    "tour_m",
    "Training patches m",
    100,
    (10, 30, 100, 300, 1000, 10_000),
    "$m$: how many pairs of parts are drawn.",
)
LABELS = tuple(
    Setting(
        f"tour_{name}", f"The {name} label", degrees, range(180), r"A direction $\eta$, in degrees."
    )
    for name, degrees in (("first", 1), ("second", 179))
)
SPREAD = Setting(
    "tour_s",
    "s",
    10,
    (1, 3, 10, 30, 100, 300, 1000),
    "$s$: how many of the $|P|$ = 1,000 parts move together.",
)
ALL = (SIZE, DIRECTION, GAMMA, SAMPLES, *LABELS, SPREAD)


def _scene(name: str | None, m: int) -> Scene:
    """Trained on the samples other than the print shown."""
    item = sample_prints()[name] if name else panel.shown_print()
    others = [other for other in sample_prints().values() if other is not item]
    model = OrientationModel(n_samples=m, n_centers=min(m, 500), period=RECIPE.period)
    return build_scene(model, Training("samples", others), item)


def _field(scene: Scene, name: str, caption: str, height: int) -> None:
    field = scene.prediction.field
    chart(
        directions(scene.prediction.image, field.angle, field.mask, height),
        name,
        caption,
        scene.field_csv,
    )


def opening() -> Scene:
    scene = _scene(None, 10_000)
    _field(
        scene,
        "opening",
        f"Predicted just now, from patches of {len(scene.training.listed)} other, generated "
        "prints.",
        470,
    )
    return scene


def parts() -> None:
    image, size = sample_prints()["sample:right-loop"].image, SIZE.show()
    count = (len(image) - size) // (size // 2) + 1, (image.shape[1] - size) // (size // 2) + 1
    caption = f"About {count[0] * count[1]:,} parts from one print. Two neighbours are outlined."
    chart(
        plots.parts(image, size),
        "parts",
        caption,
        lambda: [{"patch_size": size, "stride": size // 2, "rows": count[0], "columns": count[1]}],
    )


def between() -> None:
    prints, degrees = (
        list(sample_prints().values())[:4] + list(sample_prints().values())[5:7],
        DIRECTION.show(),
    )
    names = [item.name for item in prints]
    chart(
        plots.same_direction(prints, degrees),
        "between",
        "Six fingers, six places, one answer.",
        lambda: columns_to_rows(print=names, degrees=degrees),
    )


def within() -> None:
    gamma = GAMMA.show()
    result = session.remember(
        "Measuring C", gamma, lambda _: locality_map(example_images("field", gamma), bandwidth=0.2)
    )
    caption = (
        f"A hundred random images. Each is worth about {result.independent_parts:,.0f} "
        "independent parts."
    )
    chart(covariance_map(result, log=False, height=320), "within", caption)


def estimator() -> None:
    scene = _scene("sample:left-loop", SAMPLES.show())
    _field(
        scene,
        "estimator",
        f"RMSD {scene.prediction.score.rmsd:.1f}° on a print that was not trained on.",
        340,
    )


def loss() -> None:
    chosen = []
    for column, setting in zip(st.columns(2), LABELS, strict=True):
        with column:
            chosen.append(setting.show())
    chart(
        plots.two_means(*chosen), "loss", "The best single answer to both labels, under each loss."
    )


def theorem() -> None:
    chart(
        rate_curves(1000, SPREAD.show(), height=340),
        "promise",
        "A smaller s moves the curve towards that of independent parts.",
    )
