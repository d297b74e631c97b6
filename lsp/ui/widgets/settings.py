"""Controls whose values are words in their page's address, under their keys."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from lsp.core.parameters import Parameter
from lsp.ui.runtime import mailbox, session, web_files
from lsp.ui.runtime.tabs import Address
from lsp.ui.widgets.binding import show_widget

Kind = Literal["slider", "select", "buttons", "number", "toggle", "several"]

_TAG_LETTERS = 8

_on_page: dict[str, dict[str, "Setting"]] = {}


@dataclass(frozen=True)
class Setting:
    """A control and its legal values. Each page that has it has a value of its own.

    Attributes:
        options: the values, or a mapping from each to its label.
        help: whole sentences. A slider's is plain text, and the others' is Markdown.
        changed: gets the value before, once the user has changed it.
        has_curve: whether a slider keeps room for one of `curves.py`.
        check: lets a link give any number that passes, and not only one of the options.
    """

    key: str
    label: str
    default: Any
    options: Sequence[Any] | Mapping[Any, str]
    help: str
    kind: Kind = "slider"
    changed: Callable[[Any], None] | None = None
    has_curve: bool = False
    check: Callable[[Any], Any] | None = None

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
        word = session.connection().address.get(self.key)
        try:
            return self.default if word is None else self.parse(word)
        except ValueError:
            return self.default

    def set(self, value: Any) -> None:
        """Call this before the control is drawn, or from a callback."""
        address = session.connection().address
        word = as_word(sorted(value) if self.kind == "several" else value)
        if word == as_word(self.default):
            address.pop(self.key, None)
        else:
            address[self.key] = word

    def choose(self, value: Any) -> None:
        """`set` it as the user would, with all that follows from that."""
        before = self.value
        self.set(value)
        if self.changed and self.value != before:
            self.changed(before)

    def parse(self, text: str) -> Any:
        """The value that `text` in an address stands for; `ValueError` if there is none."""
        if self.check:
            return self.check(type(self.default)(text))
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
            return tuple(found)
        (only,) = found
        return only

    def title_of(self, value: Any) -> str:
        """How the control shows a value."""
        return self.options[value] if isinstance(self.options, Mapping) else as_word(value)

    def show(self, *, live: bool = True, **widget: Any) -> Any:
        """Draw the control and return its value. `widget` are more of Streamlit's arguments.

        A slider that is `live` reports while it is dragged.
        """
        value, options = self.value, self.options
        if self.kind == "slider":
            self._show_slider(value, live=live, **widget)
            return value
        shown = list(value) if self.kind == "several" else value
        widget = {
            "key": self.key,
            "value": shown,
            "choose": self.choose,
            "help": self.help,
        } | widget
        if self.kind == "toggle":
            show_widget(st.toggle, self.label, **widget)
        elif self.kind == "number" and isinstance(options, range):
            widget |= {"min_value": options[0], "max_value": options[-1]}
            show_widget(st.number_input, self.label, **widget)
        elif self.kind == "buttons":
            widget |= {"format_func": self.title_of, "required": True}
            show_widget(st.segmented_control, self.label, list(options), **widget)
        else:
            kind: Any = st.multiselect if self.kind == "several" else st.selectbox
            show_widget(kind, self.label, list(options), format_func=self.title_of, **widget)
        return value

    def show_fixed(self, value: Any) -> None:
        """Draw the control disabled, at a `value` that something else has decided."""
        key = f"{self.key}-fixed"
        if self.kind == "slider":
            self._show_slider(value, live=False, disabled=True)
        elif self.kind == "toggle":
            st.session_state[key] = value
            st.toggle(self.label, key=key, help=self.help, disabled=True)
        else:
            st.selectbox(self.label, [as_word(value)], key=key, help=self.help, disabled=True)

    def show_place(self, current: int, count: int) -> None:
        """For a position whose default, −1, leaves the choice to the page: show where that is."""
        show_widget(
            st.number_input,
            self.label,
            key=f"{self.key}-box",
            value=current,
            choose=self.choose,
            min_value=0,
            max_value=count - 1,
            help=self.help,
            width=140,
        )

    def _show_slider(self, shown: Any, *, live: bool, disabled: bool = False) -> None:
        """Streamlit's own slider reports only when it is let go. See web/slider.js."""
        stops = list(self.options)
        data = {
            "key": self.key,
            "label": self.label,
            "stops": [self.title_of(stop) for stop in stops],
            "words": [as_word(stop) for stop in stops],
            "index": stops.index(min(stops, key=lambda stop: abs(stop - shown))),
            "text": self.title_of(shown) if shown in stops else as_word(shown),
            "help": self.help,
            "live": live,
            "curve": self.has_curve and not disabled,
            "disabled": disabled,
            "move": self.action,
        }
        web_files.mount("slider", key=f"slider-{self.key}", data=json.dumps(data))

    @property
    def action(self) -> mailbox.Action:
        """What a component posts, with a `word`, to change this setting."""
        return mailbox.action(_take_word, key=self.key)


@dataclass(frozen=True, kw_only=True)
class Tag(Setting):
    """Names one of a user's files by its content, because its name must not go into an address."""

    default: Any = ""
    options: Sequence[Any] = ()
    help: str = ""

    def parse(self, text: str) -> str:
        if not re.fullmatch(f"[0-9a-f]{{{_TAG_LETTERS}}}", text):
            raise ValueError(text)
        return text


def tag_of(content: bytes | str) -> str:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:_TAG_LETTERS]


def toggle(key: str, label: str, help: str, default: bool = False) -> Setting:
    """A switch that belongs to a page alone."""
    return Setting(
        key=key, label=label, default=default, options=(False, True), help=help, kind="toggle"
    )


def declare(page: str, settings: Iterable[Setting]) -> None:
    _on_page[page] = {setting.key: setting for setting in settings}


@mailbox.handler
def _take_word(*, key: str, word: str, dragging: bool = False) -> None:
    own = session.connection()
    own.is_dragging = dragging
    if setting := _on_page[own.page].get(key):
        setting.choose(setting.parse(word))


def dragging() -> bool:
    """Whether this run is for a slider that is still held. Its last position gets a run too."""
    return session.connection().is_dragging


def as_word(value: Any) -> str:
    """How a value is written in an address."""
    if isinstance(value, tuple | list):
        return ",".join(map(as_word, value))
    if isinstance(value, float):
        return f"{value:g}" if float(f"{value:g}") == value else str(value)
    return str(value).lower()


def read_words(
    words: Mapping[str, str], settings: Iterable[Setting]
) -> tuple[Address, list[Setting]]:
    """The address that `words` give to these settings, and the settings whose word is no value."""
    address, refused = {}, []
    for setting in settings:
        default = as_word(setting.default)
        if words.get(setting.key, default) != default:
            try:
                if (word := as_word(setting.parse(words[setting.key]))) != default:
                    address[setting.key] = word
            except ValueError:
                refused.append(setting)
    return address, refused


def values(settings: Iterable[Setting]) -> dict[str, Any]:
    """The value of each setting, by its key."""
    return {setting.key: setting.value for setting in settings}


def describe(settings: Iterable[Setting]) -> str:
    """These settings with their values, for a figure's title."""
    return ", ".join(f"{item.label} = {item.title_of(item.value)}" for item in settings)


def view_buttons(view: Setting, groups: Mapping[str, Sequence[str]]) -> str:
    """A button for each group of views, and a list of the ways to show the chosen one."""
    shown = view.value
    group = next(name for name, views in groups.items() if shown in views)
    with st.container(horizontal=True, vertical_alignment="center"):
        show_widget(
            st.segmented_control,
            view.label,
            list(groups),
            key="view-group",
            value=group,
            choose=lambda name: view.choose(groups[name][0]),
            required=True,
            label_visibility="collapsed",
            wrap=True,
        )
        if len(groups[group]) > 1:
            show_widget(
                st.selectbox,
                "Show",
                groups[group],
                key=f"view-in-{group}",
                value=shown,
                choose=view.choose,
                format_func=view.title_of,
                help=view.help,
                label_visibility="collapsed",
                width=205,
            )
    return shown


def preset_buttons(
    presets: Mapping[str, Mapping[str, Any]], settings: Iterable[Setting], help: str
) -> None:
    """A button for each preset, lit while the settings match it. What it omits is the default."""
    named = {key for preset in presets.values() for key in preset}
    controlled = [setting for setting in settings if setting.key in named]
    defaults = {setting.key: setting.default for setting in controlled}
    complete = {name: defaults | dict(preset) for name, preset in presets.items()}

    def apply(chosen: str | None) -> None:
        for setting in controlled if chosen else ():
            setting.set(complete[chosen or ""][setting.key])

    matching = next((name for name in complete if complete[name] == values(controlled)), None)
    show_widget(
        st.segmented_control,
        "Preset",
        list(presets),
        key="preset",
        value=matching,
        choose=apply,
        help=help,
        width="stretch",
    )


def more(settings: Iterable[Setting], label: str = "More settings") -> DeltaGenerator:
    """A box for what a newcomer does not need. It opens if one of these settings is changed."""
    own, opened = session.connection(), st.session_state.setdefault("_opened", set())
    if any(setting.key in own.address for setting in settings):
        opened.add((own.page, label))  # This keeps it open on the way back to the default.
    return st.expander(label, expanded=(own.page, label) in opened)
