# %% [markdown]
# # Your own problem: is it local?
#
# Run this as a script, or open it as a notebook in VS Code or with Jupytext.
#
# The inputs are strings of DNA. A position is marked if it and the one two places on are both A or
# G. Put your own pairs in their place, or those of `lsp.read_pairs` or `lsp.read_examples`.

# %%
import numpy as np

import lsp

rng = np.random.default_rng(0)


def draw_pair(length: int = 40) -> tuple[str, str]:
    letters = rng.choice(list("ACGT"), length)
    for place in np.flatnonzero(rng.random(length - 1) < 0.5):  # Neighbours are often alike.
        letters[place + 1] = letters[place]
    is_purine = np.isin(np.append(letters, ["C", "C"]), ["A", "G"])
    return "".join(letters), "".join(np.where(is_purine[:-2] & is_purine[2:], "x", "-"))


pairs = [draw_pair() for _ in range(60)]

# %% [markdown]
# **Between-locality:** how far must one look to predict a position, and is the rule the same
# everywhere?

# %%
between = lsp.between_locality(pairs, lsp.SequenceModel(), radii=[0, 1, 2, 4])
print(between.verdict)
between.plot()

# %% [markdown]
# That gives the size of a part. **Within-locality:** how quickly do two parts of one input become
# independent as they move apart? The more independent parts an input has, the more it teaches.

# %%
model = lsp.SequenceModel(window=1, context=between.reach)
within = lsp.locality_map([letters for letters, _ in pairs], model=model)
print(
    f"γ is {within.gamma:.2f}, and an input has {within.n_parts / within.s:.0f} independent parts."
)
within.plot("decay")

# %% [markdown]
# If both hold, learning from parts should beat learning from whole inputs.

# %%
comparison = lsp.compare(pairs, model, splits=2, folds=2, quick=True)
for row in comparison.summary():
    print(f"{row['method']}: {row['error']:.1%} of the positions are wrong.")
comparison.plot("errors")
