# %% [markdown]
# # Prints: predict, tune and export
#
# Run this as a script, or open it as a notebook in VS Code or with Jupytext. It writes its files
# into the folder `prints-example`.

# %%
from pathlib import Path

import numpy as np
from PIL import Image

import lsp

prints = lsp.read_prints("samples")  # Or give files, folders and ZIPs, with any label files.
tested = prints.pop("sample:whorl")

# %% [markdown]
# The default model comes fitted. It finds the print, and gives a direction at each pixel.

# %%
field = lsp.OrientationModel.default().predict(tested.image)
print(field)
print("The default model:", lsp.score(field.angle, tested.label, field.mask))
print(lsp.singular_points(field))
field.plot(tested.image)

# %% [markdown]
# Now train a model on the other nine prints. Cross-validation holds out whole prints, and chooses
# the bandwidth and λ.

# %%
settings = lsp.OrientationModel(
    patch_size=36, stride=9, features="cells", weighting="hann", n_samples=2000, n_centers=250
)
search = lsp.cross_validate(settings, prints, bandwidths=[0.3, 0.6, 1.2], folds=3)
model = settings.set_params(**search.best)
model.fit([item.image for item in prints.values()], [item.label for item in prints.values()])
own = model.predict(tested.image)
error = lsp.score(own.angle, tested.label, own.mask)
print("The tuned model:", search.best, error)

# %% [markdown]
# Export the model, the field and the enhanced print.

# %%
out = Path("prints-example")
out.mkdir(exist_ok=True)
model.save(out / "model.npz")
np.savez(out / "field.npz", angle=own.angle, confidence=own.confidence, mask=own.mask)
Image.fromarray(np.uint8(255 * lsp.enhance(tested.image, own))).save(out / "enhanced.png")
