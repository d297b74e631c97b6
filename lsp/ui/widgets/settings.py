"""Controls whose values last across pages and live in the URL, under their keys."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import streamlit as st

from lsp.core.parameters import Parameter
from lsp.errors import check_float
from lsp.ui.runtime import session
from lsp.ui.widgets import slider

Kind = Literal["slider", "select", "buttons", "number", "toggle", "several"]

_keys: set[str] = set()


@dataclass(frozen=True)
class Setting:
    """A control and its legal values.

    Attributes:
        options: the values, or a mapping from each to its label.
        help: whole sentences. A slider's is plain text, and the others' is Markdown.
        changed: called after the user has changed the value.
    """

    key: str
    label: str
    default: Any
    options: Sequence[Any] | Mapping[Any, str]
    help: str
    kind: Kind = "slider"
    changed: Callable[[], None] | None = None

    def __post_init__(self) -> None:
        _keys.add(session.declare_setting(self.key))

    @classmethod
    def of(cls, parameter: Parameter[Any], **changes: Any) -> "Setting":
        """The control of a declared setting. `changes` may give it a page's `key` or `default`."""
        kind: Kind = "toggle"
        if parameter.choices or parameter.limits:
            kind = "select" if parameter.choices else "slider"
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
        if (word := unread_words().pop(self.key, None)) is not None:
            self._restore(word)
        value = session.controls().get(self.key, self.default)
        return tuple(sorted(value)) if self.kind == "several" else value

    def set(self, value: Any) -> None:
        """Call this before the control is drawn, or from a callback."""
        unread_words().pop(self.key, None)
        session.controls()[self.key] = list(value) if self.kind == "several" else value

    def follow(self, address: Mapping[str, str]) -> None:
        """Take the value from a link, or the default if that has none."""
        try:
            self.set(self.parse(address[self.key]) if self.key in address else self.default)
        except ValueError:
            self._fall_back(source="link")

    def _restore(self, word: str) -> None:
        """Take the value from a workspace. A saved model's own may lie between the stops."""
        try:
            if word == as_word(self.default):
                self.set(self.default)
            elif self.kind == "slider" and isinstance(self.default, float):
                self.set(check_float(self.label, float(word), 0, max(self.options)))
            else:
                self.set(self.parse(word))
        except ValueError:
            self._fall_back(source="workspace")

    def _fall_back(self, source: str) -> None:
        self.set(self.default)
        st.toast(f"The {source}'s “{self.label}” is not offered; the default is used.")

    def nearest(self, number: float) -> Any:
        """The option that is closest to `number`."""
        return min(self.options, key=lambda option: abs(option - number))

    def title_of(self, value: Any) -> str:
        """How the control shows a value."""
        return self.options[value] if isinstance(self.options, Mapping) else as_word(value)

    def show(self, *, live: bool = True, **widget: Any) -> Any:
        """Draw the control and return its value. `widget` are more of Streamlit's arguments.

        A slider that is `live` reports while it is dragged.
        """
        value, drawn = self.value, drawn_on_this_page()
        if self.key not in drawn or self.key not in st.session_state:
            self.set(value)  # Or else a widget that was on the last page too may show its default.
        widget = {"key": self.key, "help": self.help, "on_change": self.changed} | widget
        if self.kind == "slider":
            self._show_slider(value, live=live, **widget)
        else:
            self._show_widget(**widget, persist_state="session")
        drawn.add(self.key)
        return self.value

    def show_fixed(self, value: Any) -> None:
        """Draw the control disabled, at a `value` that something else has decided."""
        key = f"{self.key}-fixed"
        if self.kind == "slider":
            self._show_slider(value, key=self.key, help=self.help, disabled=True)
        elif self.kind == "toggle":
            st.session_state[key] = value
            st.toggle(self.label, key=key, help=self.help, disabled=True)
        else:
            st.selectbox(self.label, [as_word(value)], key=key, help=self.help, disabled=True)

    def _show_slider(
        self, shown: Any, *, on_change: Callable[[], None] | None = None, **widget: Any
    ) -> None:
        stops = list(self.options)

        def moved(index: int) -> None:
            if stops[index] != self.value:
                self.set(stops[index])
                if on_change:
                    on_change()

        slider.slider(
            self.label,
            stops=[self.title_of(stop) for stop in stops],
            index=stops.index(shown if shown in stops else self.nearest(shown)),
            text=self.title_of(shown) if shown in stops else as_word(shown),
            moved=moved,
            **widget,
        )

    def _show_widget(self, **widget: Any) -> None:
        options = self.options
        if self.kind == "toggle":
            st.toggle(self.label, **widget)
        elif self.kind == "number" and isinstance(options, range):
            st.number_input(self.label, min_value=options[0], max_value=options[-1], **widget)
        elif self.kind == "buttons":
            st.segmented_control(
                self.label, list(options), format_func=self.title_of, required=True, **widget
            )
        elif self.kind == "several":
            st.multiselect(self.label, list(options), format_func=self.title_of, **widget)
        else:
            st.selectbox(self.label, list(options), format_func=self.title_of, **widget)

    def show_place(self, current: int, count: int) -> None:
        """For a position whose default, −1, leaves the choice to the page: show where that is."""
        box = f"{self.key}-box"
        st.session_state[box] = current
        st.number_input(
            self.label,
            min_value=0,
            max_value=count - 1,
            key=box,
            help=self.help,
            on_change=lambda: self.set(st.session_state[box]),
            width=140,
        )

    def parse(self, text: str) -> Any:
        """The value that `text` in a URL stands for; `ValueError` if there is none."""
        if isinstance(self.options, range):
            if int(text) not in self.options:
                raise ValueError(text)
            return int(text)
        words = [word for word in text.split(",") if word]
        if isinstance(next(iter(self.options)), float):  # 1e-3 and 0.001 are the same.
            words = [as_word(float(word)) for word in words]
        found = [option for option in self.options if as_word(option) in words]
        if len(found) != len(words):
            raise ValueError(text)
        if self.kind == "several":
            return found
        (only,) = found
        return only


def toggle(key: str, label: str, help: str, default: bool = False) -> Setting:
    """A switch that belongs to a page alone."""
    return Setting(
        key=key, label=label, default=default, options=(False, True), help=help, kind="toggle"
    )


def as_word(value: Any) -> str:
    """How a value is written in a URL."""
    if isinstance(value, tuple | list):
        return ",".join(map(as_word, value))
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


def values(settings: Iterable[Setting]) -> dict[str, Any]:
    """The value of each setting, by its key."""
    return {setting.key: setting.value for setting in settings}


def stops(settings: Iterable[Setting]) -> dict[str, list[Any]]:
    """The stops of those settings that are sliders, by their keys."""
    return {setting.key: list(setting.options) for setting in settings if setting.kind == "slider"}


def drawn_on_this_page() -> set[str]:
    """The keys of the controls that have been drawn since the page was entered."""
    return st.session_state.setdefault("_drawn", set())


def unread_words() -> dict[str, str]:
    """Values from a workspace, written as in a link. Each is checked when it is first used."""
    return session.own("unread settings", dict)


def current_words() -> dict[str, str]:
    """The value of each control that this tab has used, written as in a link."""
    values = session.current_settings().items()
    return {key: as_word(value) for key, value in values if key in _keys} | unread_words()


def preset_buttons(
    presets: Mapping[str, Mapping[str, Any]], settings: Iterable[Setting], help: str
) -> None:
    """A button for each preset, lit while the settings match it. What it omits is the default."""
    named = {key for preset in presets.values() for key in preset}
    controlled = [setting for setting in settings if setting.key in named]
    defaults = {setting.key: setting.default for setting in controlled}
    complete = {name: defaults | dict(preset) for name, preset in presets.items()}

    def apply() -> None:
        if chosen := st.session_state["preset"]:
            for setting in controlled:
                setting.set(complete[chosen][setting.key])

    matching = [name for name in complete if complete[name] == values(controlled)]
    st.session_state["preset"] = matching[0] if matching else None
    st.segmented_control(
        "Preset", list(presets), key="preset", on_change=apply, help=help, width="stretch"
    )
