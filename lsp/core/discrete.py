"""Losses on windows of letters `0 … n_letters − 1`, with −1 beyond the end of a sequence."""

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lsp.core.arrays import Array, jit
from lsp.core.losses import Decoded, EntrywiseLoss, Evidence, Loss
from lsp.errors import InputError

_MAX_TABLE = 50_000_000


@dataclass(frozen=True)
class HammingLoss(EntrywiseLoss):
    """The share of wrong letters, decoded by a weighted vote at each position.

    `channels` is the number of letters. The confidence is the winner's share of the vote.
    """

    channels: int
    metric = "wrong_letters"

    def embed(self, parts: Array) -> Array:
        return (parts[:, None, :] == np.arange(self.channels)[:, None]).astype(np.float64)

    def choose(self, mean: Array) -> Decoded:
        return Decoded(mean.argmax(axis=0), np.clip(mean.max(axis=0), 0, 1))

    def mean_loss(self, answer: Array, truth: Array) -> float:
        return float(np.mean(answer != truth))


class WindowLoss(Loss):
    """0–1 on whole windows; φ is one-hot over the windows `seen (V, l)` in training.

    Viterbi's search is exact over all sequences, with any other window scoring 0. Its states are
    not the `n_letters^(l − 1)` histories but the prefixes of seen windows (Aho and Corasick's
    automaton): of a history, only its longest ending that could still become one matters.
    The confidence is the mean score of the chosen windows over an entry.
    """

    metric = "wrong_windows"

    def __init__(self, seen: Array, n_letters: int) -> None:
        self.seen = np.unique(seen, axis=0)
        self._number = {tuple(window): v for v, window in enumerate(self.seen.tolist())}
        self._moves, self._ends = _automaton(self.seen, n_letters)

    def _numbers(self, windows: Array) -> Array:
        return np.array([self._number.get(tuple(window), -1) for window in windows.tolist()])

    def embed(self, parts: Array) -> Array:
        return (self._numbers(parts)[:, None, None] == np.arange(len(self.seen))).astype(np.float64)

    def decode(self, evidence: Evidence) -> Decoded:
        cover = evidence.cover
        (size,) = cover.shape
        length = self.seen.shape[1]
        if size * len(self._moves) > _MAX_TABLE:
            raise InputError(
                f"A sequence of {size:,} letters is too long to search among {len(self.seen):,} "
                "windows. Split it, or use the Hamming loss."
            )
        votes = np.concatenate([block[:, 0] for _, block in evidence.votes()])
        if size < length:
            return self._decode_short(votes[0], size)
        letters = viterbi(self._moves, self._ends, votes * cover.weights[:, None], length)
        chosen = self._numbers(letters[cover.entries(slice(None))])
        scores = np.where(chosen >= 0, votes[np.arange(chosen.size), chosen], 0)
        at_each_entry = np.repeat(scores[:, None, None], length, axis=2)
        (confidence,) = cover.average([(slice(None), at_each_entry)], channels=1)
        return Decoded(letters, np.clip(confidence, 0, 1))

    def _decode_short(self, votes: Array, size: int) -> Decoded:
        """A sequence shorter than a window gets the votes of all windows that start like it."""
        long_enough = (self.seen[:, :size] >= 0).all(axis=1)
        starts, start_of = np.unique(self.seen[long_enough, :size], axis=0, return_inverse=True)
        totals = np.bincount(start_of.ravel(), weights=votes[long_enough], minlength=1)
        best = starts[totals.argmax()] if long_enough.any() else np.zeros(size, int)
        return Decoded(best, np.full(size, np.clip(totals.max(), 0, 1)))

    def mean_loss(self, answer: Array, truth: Array) -> float:
        length = min(self.seen.shape[1], len(truth))
        return float(np.mean(sliding_window_view(answer != truth, length).any(axis=1)))


def _automaton(windows: Array, n_letters: int) -> tuple[Array, Array]:
    """`moves[state, letter]`, and for each state the window that it completes or −1."""
    children: list[dict[int, int]] = [{}]
    ends = [-1]
    for number, window in enumerate(windows.tolist()):
        if min(window) < 0:  # It runs past the end of its sequence.
            continue
        state = 0
        for letter in window:
            if letter not in children[state]:
                children[state][letter] = len(children)
                children.append({})
                ends.append(-1)
            state = children[state][letter]
        ends[state] = number
    if len(children) * n_letters > _MAX_TABLE:
        raise InputError(
            f"{len(windows):,} different windows over {n_letters:,} letters are too many for the "
            "0–1 loss. Use shorter windows, or the Hamming loss."
        )
    moves = np.zeros((len(children), n_letters), np.int32)
    queue = deque([(0, 0)])  # A state, and that of its history less the first letter.
    while queue:
        state, fallback = queue.popleft()
        moves[state] = moves[fallback]
        for letter, child in children[state].items():
            queue.append((child, int(moves[state, letter])))
            moves[state, letter] = child
    return moves, np.array(ends)


@jit
def viterbi(moves: Array, ends: Array, scores: Array, length: int) -> Array:
    """The letters that maximise the sum of `scores[p, window at p]`."""
    states, n_letters = moves.shape
    size = len(scores) + length - 1
    came = np.zeros((size, states), np.int32)  # From which state, and by which letter.
    best = np.full(states, -np.inf)
    best[0] = 0
    for t in range(size):
        reached = np.full(states, -np.inf)
        for state in range(states):
            for letter in range(n_letters):
                target = moves[state, letter]
                if best[state] > reached[target]:
                    reached[target] = best[state]
                    came[t, target] = state * n_letters + letter
        for state in range(states):
            if ends[state] >= 0 and t >= length - 1:
                reached[state] += scores[t - length + 1, ends[state]]
        best = reached
    letters = np.empty(size, np.int64)
    last = best.argmax()
    for t in range(size - 1, -1, -1):
        last, letters[t] = divmod(came[t, last], n_letters)
    return letters
