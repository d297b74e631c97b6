"""The Orientation page's figure, in each of its views."""

from lsp.fingerprint.metrics import score
from lsp.plots import orientation as plots
from lsp.ui.charts import chart
from lsp.ui.orientation import controls, explanation, tuning
from lsp.ui.orientation.scene import Scene


def show(scene: Scene, view: str) -> None:
    item, image, field = scene.prediction.item, scene.prediction.image, scene.prediction.field
    if view == "tune":
        return tuning.show(scene)
    if view == "explain":
        return explanation.show(scene)
    if view == "histogram":
        return chart(
            plots.histogram(field.angle, item.label, scene.scored),
            view,
            "Bins of 5°. 0° and 180° are the same direction.",
        )
    caption = "Drag to zoom, double-click to zoom out."
    if view == "side-by-side":
        fields = {"Estimator": field.angle, "Sobel": scene.sobel()}
        titled = {f"Label ({item.label_source})": item.label} | {
            f"{name}: {score(angle, item.label, scene.scored).rmsd:.1f}°": angle
            for name, angle in fields.items()
            if angle is not None
        }
        fig = plots.side_by_side(image, titled, scene.scored)
    elif view == "hue":
        fig = plots.hue_map(image, field.angle, field.mask)
    elif view == "error":
        fig = plots.error_map(image, field.angle, item.label, scene.scored)
    elif view == "confidence":
        fig = plots.confidence_map(image, field.confidence, field.mask)
        caption = "How firmly the patches over a pixel agree. Errors gather where it is low."
    else:
        fig = plots.directions(image, field.angle, field.mask)
    if controls.GRID.value and view != "side-by-side":
        model = scene.model
        plots.put_patch_grid(
            fig, image.shape, model.patch_size, model.stride, model.edges == "wrap", field.scale
        )
    fig.layout.uirevision = item.digest  # A zoom outlasts a new setting, but not a new print.
    return chart(fig, view, caption, scene.field_csv)
