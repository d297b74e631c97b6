"""Controls whose values last across pages and live in the URL, under their keys."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import streamlit as st

from lsp.core.parameters import Parameter

Kind = Literal["slider", "select", "buttons", "number", "toggle", "several"]


@dataclass(frozen=True)
class Setting:
    """A control and its legal values.

    Attributes:
        options: the values, or a mapping from each to its label.
        changed: called after the user has changed the value.
    """

    key: str
    label: str
    default: Any
    options: Sequence[Any] | Mapping[Any, str]
    help: str
    kind: Kind = "slider"
    changed: Callable[[], None] | None = None

    @classmethod
    def of(cls, parameter: Parameter[Any], **changes: Any) -> "Setting":
        """The control of a declared setting. `changes` may give it a page's `key` or `default`."""
        kind: Kind = "select" if parameter.choices else "slider" if parameter.limits else "toggle"
        declared = cls(
            key=parameter.name,
            label=parameter.title,
            default=parameter.default,
            options=parameter.choices or parameter.offered or (False, True),
            help=parameter.help,
            kind=kind,
        )
        return replace(declared, **changes)

    @property
    def value(self) -> Any:
        value = st.session_state.get(self.key, self.default)
        return tuple(sorted(value)) if self.kind == "several" else value

    def set(self, value: Any) -> None:
        """Call this before the control is drawn, or from a callback."""
        st.session_state[self.key] = list(value) if self.kind == "several" else value

    def nearest(self, number: float) -> Any:
        return min(self.options, key=lambda option: abs(option - number))

    def show(self, **more: Any) -> Any:
        """Draw the control and return its value."""
        if self.key not in st.session_state:
            self.set(self.default)
        common: dict[str, Any] = {
            "key": self.key,
            "help": self.help,
            "on_change": self.changed,
        } | more
        common["persist_state"] = "session"
        options = self.options
        if self.kind == "toggle":
            st.toggle(self.label, **common)
        elif isinstance(options, range):
            bounded: Callable[..., Any] = st.number_input if self.kind == "number" else st.slider
            bounded(self.label, options[0], options[-1], step=options.step, **common)
        else:
            labels = options.__getitem__ if isinstance(options, Mapping) else as_word
            widget: Callable[..., Any] = _WIDGETS[self.kind]
            needed = {"required": True} if self.kind == "buttons" else {}
            widget(self.label, list(options), format_func=labels, **needed, **common)
        return self.value

    def show_place(self, current: int, count: int) -> None:
        """For a position whose default, −1, means the middle: a box that shows where that is."""
        box = f"{self.key}-box"
        st.session_state[box] = current
        st.number_input(
            self.label,
            0,
            count - 1,
            key=box,
            help=self.help,
            on_change=lambda: self.set(st.session_state[box]),
            width=140,
        )

    def parse(self, text: str) -> Any:
        """The value that `text` in a URL stands for; `ValueError` if there is none."""
        if isinstance(self.options, range):
            return self.options[self.options.index(int(text))]
        numeric = isinstance(next(iter(self.options)), float)
        words = [as_word(float(word)) if numeric else word for word in text.split(",") if word]
        found = [option for option in self.options if as_word(option) in words]
        if len(found) != len(words) or (self.kind != "several" and len(found) != 1):
            raise ValueError(text)
        return found if self.kind == "several" else found[0]


_WIDGETS: dict[str, Callable[..., Any]] = {
    "slider": st.select_slider,
    "select": st.selectbox,
    "buttons": st.segmented_control,
    "several": st.multiselect,
}


def toggle(key: str, label: str, help: str, default: bool = False) -> Setting:
    return Setting(key, label, default, (False, True), help, "toggle")


def as_word(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(as_word, value))
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


def values(settings: Iterable[Setting]) -> dict[str, Any]:
    return {setting.key: setting.value for setting in settings}


def enter_page(name: str) -> None:
    """On arriving at a page, forget what the last one wrote to the URL."""
    if st.session_state.get("_page") != name:
        st.session_state["_page"], st.session_state["_written"] = name, None


def bind_to_url(settings: Sequence[Setting]) -> None:
    """Follow a link or the browser's Back, and write the settings that are not at their default.

    A link is complete: what it leaves out is at its default. Arriving without one keeps the tab's.
    """

    def query() -> dict[str, str]:
        return {s.key: as_word(s.value) for s in settings if s.value != s.default}

    written, address = st.session_state.get("_written"), st.query_params.to_dict()
    linked = written is None and any(setting.key in address for setting in settings)
    if linked or address != written == query():
        for setting in settings:
            try:
                setting.set(setting.parse(address[setting.key]))
            except (KeyError, ValueError) as error:
                setting.set(setting.default)
                if isinstance(error, ValueError):
                    st.toast(f"The link's “{setting.label}” is not offered; the default is used.")
    st.session_state["_written"] = query()
    if query() != address:
        st.query_params.from_dict(query())


def preset_buttons(
    presets: Mapping[str, Mapping[str, Any]], settings: Iterable[Setting], help: str
) -> None:
    """A button for each preset, lit while the settings match it. What it omits is the default."""
    known = {setting.key: setting for setting in settings}
    named = {key for preset in presets.values() for key in preset}
    complete = {
        name: {k: preset.get(k, known[k].default) for k in named}
        for name, preset in presets.items()
    }

    def apply() -> None:
        for key, value in complete.get(st.session_state["preset"], {}).items():
            known[key].set(value)

    current = values(known[key] for key in named)
    st.session_state["preset"] = next(
        (name for name in complete if complete[name] == current), None
    )
    st.segmented_control(
        "Preset", list(presets), key="preset", on_change=apply, help=help, width="stretch"
    )
