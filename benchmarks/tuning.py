"""A search over 5 bandwidths and 8 λ with 5 folds, against GridSearchCV at the same sizes."""

import warnings
from dataclasses import replace

import numpy as np
from sklearn.model_selection import GridSearchCV, GroupKFold

import lsp
from benchmarks import peers
from benchmarks.measure import db1, once, report, split
from lsp.evaluation.cross_validation import LAMS
from lsp.imaging.features import FEATURE_KINDS

M, CENTERS = 30_000, 1_000
PER_FOLD = M * 4 // 5


def main() -> None:
    training, test = split(db1())
    model = lsp.OrientationModel(n_samples=PER_FOLD, n_centers=CENTERS).fit_prints(training)
    widths, chosen = FEATURE_KINDS["normalized"].bandwidths, {}

    def theirs() -> None:
        inputs, targets, owners = peers.draw(training, M)
        grid = {
            "nystroem__gamma": [0.5 / b**2 for b in widths],
            "ridge__alpha": [PER_FOLD * lam for lam in LAMS],
        }
        search = GridSearchCV(
            peers.pipeline(PER_FOLD, CENTERS),
            grid,
            scoring="neg_mean_squared_error",
            cv=GroupKFold(5),
            refit=False,
        )
        best = search.fit(inputs, targets, groups=owners).best_params_
        chosen["GridSearchCV"] = {
            "bandwidth": (0.5 / best["nystroem__gamma"]) ** 0.5,
            "lam": best["ridge__alpha"] / PER_FOLD,
        }

    warnings.simplefilter("ignore")
    ours = once(lambda: chosen.update(ours=lsp.cross_validate(model, training, widths, LAMS).best))
    report("search", ours, once(theirs), 15)
    for name, best in chosen.items():
        fitted = replace(model, n_samples=M, **best).fit_prints(training)
        fields = [fitted.predict(p.image, p.mask).angle for p in test]
        errors = [lsp.score(f, p.label, p.mask).sin2 for f, p in zip(fields, test, strict=True)]
        noise = np.std(errors, ddof=1) / np.sqrt(len(errors))
        print(
            f"{name}: σ {best['bandwidth']:g}, λ {best['lam']:.0e}, test sin² "
            f"{np.mean(errors):.5f} ± {noise:.5f}"
        )


if __name__ == "__main__":
    main()
