"""Fitting and predicting against scikit-learn, the share of sgemm's rate, and scaling."""

from dataclasses import replace

import numpy as np

import lsp
from benchmarks import peers
from benchmarks.measure import db1, peak_memory, report, seconds, split
from lsp.fingerprint.finder.period import USUAL_PERIOD

M, CENTERS, D = 30_000, 1_000, 400


def main() -> None:
    training, test = split(db1())
    examples = [[getattr(p, name) for p in training] for name in ("image", "label", "mask")]
    model = lsp.OrientationModel(n_samples=M, n_centers=CENTERS).fit(*examples)
    print(f"peak memory of a fit, with the 80 prints: {peak_memory()}")
    larger = replace(model, n_samples=10 * M).fit(*examples)
    print(f"the same at ten times m: {peak_memory()}")

    peer, image = peers.fit(training, M, CENTERS), test[0].image
    ours, theirs = (
        np.mean([lsp.score(predict(p), p.label, p.mask).sin2 for p in test])
        for predict in (
            lambda p: model.predict(p.image, p.mask).angle,
            lambda p: peers.predict(peer, p.image),
        )
    )
    print(
        f"test sin²: {ours:.5f} against {theirs:.5f} ({ours / theirs - 1:+.1%}; target +5% at most)"
    )

    fit, peer_fit, new_lam = seconds(
        lambda: model.fit(*examples),
        lambda: peers.fit(training, M, CENTERS),
        lambda: model.with_lam(1e-4),
        repeats=11,
    )
    report("fit", fit, peer_fit, 3)
    report("a new λ, against our own refit", new_lam, fit, 30)
    everywhere = np.ones(image.shape, bool)
    predict, with_period, peer_predict = seconds(
        lambda: model.predict(image, everywhere, period=USUAL_PERIOD),
        lambda: model.predict(image, everywhere),
        lambda: peers.predict(peer, image),
        repeats=11,
    )
    report("predict, all patches", predict, peer_predict, 4)
    report("the same, while we also measure the ridge period", with_period, peer_predict, 4)

    square = np.ones((3000, 3000), np.float32)
    other = square.copy()
    rate = 2 * 3000**3 / seconds(lambda: square @ other)[0]
    outputs = model.estimator.fitted.coefficients.shape[1]
    fit_work = M * CENTERS * (2 * D + CENTERS + 2 * outputs) + 2 * M * D * outputs
    predict_work = 2 * 93 * 125 * outputs * (CENTERS + D) + 2 * 93 * 125 * CENTERS * D
    print(
        f"sgemm: {rate / 1e9:.0f} GFLOP/s; fit reaches {fit_work / fit / rate:.0%} of it and "
        f"predict {predict_work / predict / rate:.0%}"
    )

    tiled, tiled_mask = np.tile(image, (2, 5)), np.tile(everywhere, (2, 5))
    more_pixels, more_pairs = seconds(
        lambda: model.predict(tiled, tiled_mask, period=USUAL_PERIOD),
        lambda: larger.fit(*examples),
        repeats=3,
    )
    print(
        f"ten times the pixels: {more_pixels / predict:.1f}× the time; ten times m: "
        f"{more_pairs / fit:.1f}× (target about 12× at most)"
    )


if __name__ == "__main__":
    main()
