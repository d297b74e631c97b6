"""What every reader shares: turning bytes into text, and a decoder's failure into its cause."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from lsp.errors import InputError

OUT_OF_MEMORY = "There is not enough memory. Close other programs, or work on less at a time."
_DECODER_BYTES = 2**29  # About what decoding the largest image takes.


class Text(NamedTuple):
    """Decoded text, and the encoding that it was in."""

    letters: str
    encoding: str


def decode_text(data: bytes, encodings: Sequence[str]) -> Text:
    """Decode by the byte order mark, or else by the first of `encodings` that fits.

    Raises:
        UnicodeError: if none does. The library's guess at another encoding is not taken.
    """
    from bs4.dammit import UnicodeDammit  # Slow to import, and most runs read no text.

    decoded = UnicodeDammit(data, user_encodings=list(encodings))
    encoding = decoded.original_encoding or "utf-8"
    allowed = (*encodings, decoded.detector.sniffed_encoding)
    if encoding not in allowed or decoded.contains_replacement_characters:
        raise UnicodeError(f"The text is not in {' or '.join(encodings)}.")
    return Text(decoded.unicode_markup or "", encoding)


@contextmanager
def damage_reported(problem: str, remedy: str) -> Iterator[None]:
    """Raise an `InputError` for whatever a decoder raises, which on broken data is almost anything.

    A lack of memory is no fault of the file, and gets a message of its own.
    """
    try:
        yield
    except InputError:
        raise
    except MemoryError:
        raise InputError(OUT_OF_MEMORY) from None
    except Exception as error:
        # Some decoders in C report a failed allocation just as they do a broken file.
        if not _memory_is_short():
            raise InputError(f"{problem} ({error}). {remedy}") from None
        if isinstance(error, ImportError) or "memory" in str(error).lower():
            raise InputError(OUT_OF_MEMORY) from None
        raise InputError(
            "Memory is short, which may be why this cannot be read; close other programs. "
            f"If that is not it, {problem[0].lower()}{problem[1:]} ({error})."
        ) from None


def _memory_is_short() -> bool:
    try:
        np.empty(_DECODER_BYTES, np.uint8)
    except MemoryError:
        return True
    return False
