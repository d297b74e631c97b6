"""Describe what programs and links can rely on, in a form that JSON can hold.

`tests/fixtures/surface-373493a.json` is what these functions gave at that release.
"""

import dataclasses
import inspect

import click

import lsp
import lsp.core
from lsp.cli import lsp as command_group
from lsp.ui import tour
from lsp.ui.compare import controls as compare
from lsp.ui.images import controls as images
from lsp.ui.locality import controls as locality
from lsp.ui.orientation import controls as orientation
from lsp.ui.orientation.panel import SAMPLE
from lsp.ui.sequences import controls as sequences
from lsp.ui.settings import as_word
from lsp.ui.simulation import controls as simulation

PAGE_SETTINGS = {
    "start": tour.ALL,
    "orientation": (*orientation.ALL, SAMPLE),
    "images": images.ALL,
    "locality": locality.ALL,
    "simulation": simulation.ALL,
    "compare": compare.ALL,
    "sequences": sequences.ALL,
}


def describe_default(value):
    if value is inspect.Parameter.empty:
        return "required"
    if isinstance(value, lsp.OrientationModel):
        return {name: repr(setting) for name, setting in value.settings.items()}
    return "a function" if inspect.isfunction(value) else repr(value)


def arguments(function):
    return [
        {"name": item.name, "kind": item.kind.name, "default": describe_default(item.default)}
        for item in inspect.signature(function).parameters.values()
        if not item.name.startswith("_")
    ]


def attributes(kind):
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    names = {*dir(kind), *(field.name for field in fields)}
    return sorted(name for name in names if not name.startswith("_"))


def public_names():
    return {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in (lsp, lsp.core)
        for name in module.__all__
    }


def calls():
    """The arguments of every public function, class and method."""
    found = {}
    for name, item in public_names().items():
        if item is lsp.InputError:
            continue
        found[name] = arguments(item)
        for member in attributes(item) if inspect.isclass(item) else ():
            if inspect.isroutine(getattr(item, member, None)):
                found[f"{name}.{member}"] = arguments(getattr(item, member))
    return found


def class_attributes():
    classes = {name: item for name, item in public_names().items() if inspect.isclass(item)}
    return {name: attributes(kind) for name, kind in classes.items() if kind is not lsp.InputError}


def result_attributes():
    """The attributes of what the public functions return."""
    prints = lsp.read_prints("samples")
    images = [item.image[150:230, 120:200] for item in prints.values()][:4]
    model = lsp.OrientationModel(n_samples=100, n_centers=20)
    locality_map = lsp.locality_map(images)
    results = {
        "read_prints": prints["sample:arch"],
        "generate_print": lsp.generate_print(shape=(32, 32)),
        "score": lsp.score(images[0], images[1]),
        "locality_map": locality_map,
        "locality_map.decay": locality_map.decay,
        "simulate": lsp.simulate([1], [2], dim=2, n_train=5, runs=1),
        "cross_validate": lsp.cross_validate(model, images, [0.8], [1e-5], 2),
        "compare": lsp.compare(images, model, 1, 2, quick=True),
    }
    return {name: attributes(type(result)) for name, result in results.items()}


def flags():
    """Each command's flags and arguments, with what the command gets when they are left out."""
    found = {}
    for name, command in command_group.commands.items():
        context = command.make_context(name, [], resilient_parsing=True)
        found[name] = {
            option.opts[0]: {
                "default": describe_flag_default(context.params[option.name]),
                "required": option.required,
                "values": 0 if getattr(option, "is_flag", False) else option.nargs,
                "multiple": option.multiple,
                "choices": list(option.type.choices)
                if isinstance(option.type, click.Choice)
                else [],
            }
            for option in command.params
        }
    return found


def describe_flag_default(value):
    if isinstance(value, list | tuple):
        return [describe_flag_default(item) for item in value]
    return value if isinstance(value, bool | int | float | None) else str(value)


def url_keys():
    """Each page's keys, with the default and the values that a link may give."""

    def offered(options):
        ends = (options[0], options[1], options[-1]) if isinstance(options, range) else options
        return [as_word(value) for value in ends]

    return {
        page: {
            setting.key: {"default": as_word(setting.default), "values": offered(setting.options)}
            for setting in settings
        }
        for page, settings in PAGE_SETTINGS.items()
    }
