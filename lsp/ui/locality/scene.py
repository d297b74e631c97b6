"""From the Locality page's controls to its map, and to the code that makes the same one."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from lsp.core.arrays import Array
from lsp.core.threads import Progress
from lsp.io.pixels import check_patch_fits
from lsp.locality.fields import EXAMPLES, example_images
from lsp.locality.map import LocalityMap, choose_estimate, locality_map
from lsp.locality.similarity import Similarity
from lsp.ui import patches, session
from lsp.ui.library import chosen_prints, library
from lsp.ui.locality import controls
from lsp.ui.reproduce import call, command


@dataclass(frozen=True)
class Scene:
    """`names` are those of the prints, and empty for an example; `settings` go to the library."""

    images: list[Array]
    names: list[str]
    settings: dict[str, Any]
    result: LocalityMap
    key: Hashable


def _images() -> tuple[list[Array], list[str], Hashable]:
    kind = controls.DATA.value
    if kind not in EXAMPLES:
        prints = chosen_prints(kind, patches.PATCH_SIZE.value)
        return [p.image for p in prints], [p.name for p in prints], tuple(p.digest for p in prints)
    gamma, stride = controls.FIELD_GAMMA.value, patches.usable_stride()
    key = kind, kind == "field" and gamma, kind == "identical" and stride
    return (
        session.remember("Making images", key, lambda _: example_images(kind, gamma, stride), 1),
        [],
        key,
    )


def current_scene() -> Scene:
    images, names, data_key = _images()
    settings = {
        "patch_size": patches.PATCH_SIZE.value,
        "stride": patches.usable_stride(),
        "features": patches.FEATURE_KIND.value,
        "similarity": controls.SIMILARITY.value,
        "bandwidth": patches.BANDWIDTH.value,
    }
    smallest = tuple(min(image.shape[axis] for image in images) for axis in (0, 1))
    check_patch_fits(smallest, settings["patch_size"])
    grid = Similarity(*settings.values()).grid(smallest)
    row, column = (
        side // 2 if setting.value < 0 else min(setting.value, side - 1)
        for setting, side in zip(controls.ANCHOR, grid, strict=True)
    )
    settings["estimate"] = choose_estimate(images, controls.ESTIMATE.value)
    stationary = settings["estimate"] == "stationary"
    settings["masked"] = stationary and bool(names) and controls.MASKED.value
    key = data_key, *settings.values()

    def compute(progress: Progress) -> LocalityMap:
        result = locality_map(images, **settings, anchor=(row, column), progress=progress)
        _ = result.decay
        return result

    result = session.remember("Estimating C", (key, stationary or (row, column)), compute, 4)
    result = result.moved((row, column)) if stationary else result
    return Scene(images, names, settings | {"anchor": (row, column)}, result, key)


def snippets(scene: Scene) -> dict[str, list[str]]:
    if scene.names:
        source = library().source(scene.names)
        python = [source.python("prints"), "images = [p.image for p in prints.values()]"]
        shell = command("locality", *source.arguments(), out="locality", **scene.settings)
    else:
        kind, gamma = controls.DATA.value, controls.FIELD_GAMMA.value
        python = [
            "images = "
            + call("lsp.example_images", repr(kind), gamma=gamma, stride=scene.settings["stride"])
        ]
        shell = command(
            "locality", example=kind, field_gamma=gamma, out="locality", **scene.settings
        )
    python += ["c = " + call("lsp.locality_map", "images", **scene.settings), "print(c.gamma, c.s)"]
    return {"python": ["import lsp", "", *python], "bash": [shell]}
