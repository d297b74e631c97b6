"""Whether the first line of a file of pairs is a header."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_KIND = "s?([ _-]?(seq|sequence|string|text)s?)?"
_TITLES = (
    f"x|in|from|src|seq|(input|source|sequence|text){_KIND}",
    f"y|out|to|tgt|(output|target|label|tag){_KIND}",
)
_SETTLED = 4  # Once each letter has come this many times on average, a new one stands out.
_ROWS_OF_ONE_LENGTH = 3  # With this many, another length stands out.


class Verdict(NamedTuple):
    is_header: bool
    is_sure: bool


def is_pair(cells: Sequence[str]) -> bool:
    """Whether there are two cells of one length."""
    return len(cells) == 2 and len(cells[0]) == len(cells[1]) > 0


def titled_columns(cells: Sequence[str]) -> list[int] | None:
    """The columns of the input and the output, if these cells are known titles of both."""
    names = [cell.strip().casefold() for cell in cells]
    columns = []
    for title in _TITLES:
        matching = [column for column, name in enumerate(names) if re.fullmatch(title, name)]
        if not matching:
            return None
        columns.append(matching[0])
    return columns


def judge_first_line(first: Sequence[str], rows: Sequence[Sequence[str]]) -> Verdict:
    """Judge a line without known titles by the `rows` under it.

    One that cannot be a pair is a header. One that can is a pair, and surely so if it is like the
    others. The exception is two words that have nothing in common with many letters of data.
    """
    pairs = [row for row in rows if is_pair(row)]
    if not pairs:
        return Verdict(is_header=bool(rows) and not is_pair(first), is_sure=True)
    if not is_pair(first):
        return Verdict(is_header=True, is_sure=not _in_their_letters(first, pairs))
    # An input letter with its output letter: in a cipher, only the two together give a header away.
    seen = {letters for x, y in pairs for letters in zip(x, y, strict=True)}
    is_new = [letters not in seen for letters in zip(*first, strict=True)]
    is_settled = sum(len(x) for x, _ in pairs) >= _SETTLED * len(seen)
    if is_settled and all(is_new) and all(map(_is_word, first)):
        return Verdict(is_header=True, is_sure=False)
    lengths = {len(x) for x, _ in pairs}
    have_one_length = len(pairs) >= _ROWS_OF_ONE_LENGTH and len(lengths) == 1
    odd_length = have_one_length and len(first[0]) not in lengths
    return Verdict(is_header=False, is_sure=sum(is_new) <= len(is_new) / 2 and not odd_length)


def _in_their_letters(cells: Sequence[str], pairs: Sequence[Sequence[str]]) -> bool:
    """Whether each cell keeps mostly to the letters of its column, as a mistyped pair would."""
    alphabets = [set("".join(column)) for column in zip(*pairs, strict=True)]
    return all(
        sum(letter in alphabet for letter in cell) >= len(cell) / 2
        for cell, alphabet in zip(cells, alphabets, strict=False)
    )


def _is_word(cell: str) -> bool:
    return cell.isalpha() and len(set(cell)) > len(cell) / 2
