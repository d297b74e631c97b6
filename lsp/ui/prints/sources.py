"""Prints as the data of calls, and how a script gets the very ones that a tab holds."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace

from lsp.fingerprint.prints import SOBEL, Print
from lsp.fingerprint.reading import PrintSet, Reading, corrections_bytes
from lsp.fingerprint.samples import sample_prints
from lsp.io.archives import KEEP_ORDER, zip_bytes
from lsp.io.catalogue import CORRECTIONS, LABEL, MASK, Catalogue, Origin
from lsp.io.files import npy_bytes
from lsp.io.images import exact_image_file, png_bytes, to_pillow
from lsp.io.labels import CORRECTIONS_SUFFIX
from lsp.ui.prints.corrections import correction_history
from lsp.ui.prints.library import library
from lsp.ui.runtime.calls import Call, Given
from lsp.ui.widgets.reproduce import flag, needs_file, written


@dataclass(frozen=True)
class Source:
    """Prints by the files that hold them, less those to `skip`. A script gets them as `names`.

    The `usual_labels` are those that the script's next step takes if none are asked for.
    """

    paths: Sequence[str]
    skip: Sequence[str] = ()
    reading: Reading = field(default_factory=Reading)
    names: Sequence[str] = ()
    usual_labels: str = "model"

    def _options(self) -> dict[str, str]:
        """The ways in which the reading is not the default one."""
        usual = asdict(Reading(labels=self.usual_labels))
        return {
            name: value
            for name, value in asdict(self.reading).items()
            if value not in (None, usual[name])
        }

    def python(self, variable: str) -> str:
        """The lines that read the prints into `variable`."""
        reads = f"{variable} = " + written(
            "lsp.read_prints", *map(repr, self.paths), **self._options()
        )
        return "\n".join([reads, *(f"del {variable}[{name!r}]" for name in self.skip)])

    def arguments(self) -> list[str]:
        """The words that give the prints to a command."""
        return [
            *(f"./{path}" if path.startswith("-") else path for path in self.paths),
            *(f"--skip={name}" for name in self.skip),
            *(f"{flag(name)}={value}" for name, value in self._options().items()),
        ]


def is_sample(item: Print) -> bool:
    """Whether it is one of the samples as it is shipped, with nobody's corrections."""
    return item is sample_prints().get(item.name)


def given_prints(
    prints: Sequence[Print], variable: str, *, usual_labels: str = "model"
) -> Call[dict[str, Print]]:
    """Some uploads or some samples, by their names. `Source` says what the `usual_labels` are."""
    return Given(
        lambda: {item.name: item for item in prints},
        key=tuple((item.name, item.digest) for item in prints),
        is_public=all(map(is_sample, prints)),
        write=lambda name: source_of(prints, usual_labels=usual_labels).python(name),
    ).named(variable)


def given_print(item: Print, variable: str = "shown") -> Call[Print]:
    def write(name: str) -> str:
        source = replace(source_of([item]), skip=())
        return f"{source.python(name)}[{source.names[0]!r}]"

    key = item.name, item.digest
    return Given(lambda: item, key=key, is_public=is_sample(item), write=write).named(variable)


def source_of(prints: Sequence[Print], *, usual_labels: str = "model") -> Source:
    """How a script gets these uploads, or these samples."""
    if prints[0].whole_name in sample_prints():
        return _source_of_samples(prints)
    unlabelled = [item.label_source for item in prints if item.given is None]
    labels = usual_labels if not unlabelled else "sobel" if SOBEL in unlabelled else "model"
    source = _source_of_uploads(prints, library().files, library().reading(labels))
    return replace(source, usual_labels=usual_labels)


def _source_of_samples(prints: Sequence[Print]) -> Source:
    """Samples by their names, with a ZIP of any corrections."""
    names = [item.name for item in prints]
    wholes = [item.name for item in _wholes(prints)]
    paths, skip = wholes, []
    if len(wholes) > 1:
        paths, skip = ["samples"], [name for name in sample_prints() if name not in wholes]
    if corrections := _corrections_files(prints):
        paths = [*paths, _offer("corrections", prints, lambda: zip_bytes(corrections))]
    return Source(paths, skip=skip + _other_crops(prints), names=names)


def _source_of_uploads(prints: Sequence[Print], held_files: PrintSet, reading: Reading) -> Source:
    """The files that were uploaded, if they give these prints; or else a ZIP that does."""
    corrections = _corrections_files(prints)
    has_masks = any(origin.kind == MASK for origin in held_files.brought)
    if not (corrections or has_masks) and (source := _uploaded_files(prints, held_files)):
        return replace(source, reading=reading)
    file = _offer("prints", prints, lambda: zip_bytes([*_packed(prints), *corrections]))
    return Source(
        [file],
        skip=_other_crops(prints),
        reading=replace(reading, label_units="radians"),
        names=[item.name for item in prints],
    )


def _uploaded_files(prints: Sequence[Print], held_files: PrintSet) -> Source | None:
    """Follow how a script would name the files' images and match their labels, and compare."""
    held, labels = held_files.catalogue, held_files.catalogue.match().labels
    wanted = [
        (held.images[item.name], held.labels.get(labels.get(item.name, ""))) for item in prints
    ]
    needed = [image for image, _ in wanted] + [label for _, label in wanted if label]
    files = list(dict.fromkeys(origin.given for origin in needed))
    contents: dict[str, list[Origin]] = {file: [] for file in files}
    for origin in dict.fromkeys(held_files.brought):
        contents.get(origin.given, []).append(origin)

    script = Catalogue()
    for origins in contents.values():
        is_one_file = len({origin.given_digest for origin in origins}) == 1
        if not is_one_file or any(origin.kind == CORRECTIONS for origin in origins):
            return None
        for origin in dict.fromkeys(map(_in_one_folder, origins)):
            if origin.kind == LABEL or not script.holds(origin):
                script.enter(origin)

    images = {_in_one_folder(image) for image, _ in wanted}
    names = [name for name, origin in script.images.items() if origin in images]
    matched = script.match().labels
    given = [(script.images[name], script.labels.get(matched.get(name, ""))) for name in names]
    if list(map(_digests, given)) != list(map(_digests, wanted)):
        return None
    skip = [name for name, origin in script.images.items() if origin not in images]
    return Source(files, skip=skip, names=names)


def _in_one_folder(origin: Origin) -> Origin:
    """A script finds the loose files of all uploads side by side."""
    return replace(origin, place="") if origin.path == origin.given else origin


def _digests(labelled: tuple[Origin, Origin | None]) -> list[str]:
    return [origin.digest for origin in labelled if origin]


def _wholes(prints: Sequence[Print]) -> list[Print]:
    return list({item.whole_name: item.whole or item for item in prints}.values())


def _corrections_files(prints: Sequence[Print]) -> list[tuple[str, bytes]]:
    corrected = _wholes([item for item in prints if item.corrections or item.whole])
    return [
        (f"{number}{CORRECTIONS_SUFFIX}", corrections_bytes(item, correction_history().of(item)))
        for number, item in enumerate(corrected, 1)
    ]


def _other_crops(prints: Sequence[Print]) -> list[str]:
    cropped = {item.whole_name: item.whole for item in prints if item.whole}
    wanted = {item.name for item in prints}
    return [name for name in correction_history().apply(cropped) if name not in wanted]


def _offer(stem: str, prints: Sequence[Print], make: Callable[[], bytes]) -> str:
    """The file's name follows its contents, so that an earlier download is not taken for it."""
    contents = repr([(item.name, item.digest) for item in prints] + _corrections_files(prints))
    name = f"{stem}-{hashlib.sha256(contents.encode()).hexdigest()[:6]}.zip"
    needs_file(name, make)
    return name


def _packed(prints: Sequence[Print]) -> Iterator[tuple[str, bytes]]:
    yield KEEP_ORDER, b"These prints have the names and the order that they had in the app.\n"
    for item in _wholes(prints):
        yield item.name, exact_image_file(item.image)[1]
        if item.given is not None:
            yield f"{item.name}.npy", npy_bytes(item.given)
        if item.given_mask is not None:
            yield f"masks/{item.name}.png", png_bytes(to_pillow(item.given_mask))
