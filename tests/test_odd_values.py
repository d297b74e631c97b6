"""Valid input with odd values, and text that must stay text on its way out."""

import csv
import io

import numpy as np
import pytest
import tifffile

import lsp
from lsp.io.tables import csv_bytes, read_rows
from tests.helpers import iou, rmsd


def marked(values, mark, where=np.s_[3, 3]):
    values = values.copy()
    values[where] = mark
    return values


ODD = {
    "8 bits and a hot pixel": lambda x: marked((255 * x).astype(np.uint16), 65535, np.s_[200, 150]),
    "12 bits and a hot pixel": lambda x: marked((4095 * x).astype(np.uint16), 65535, np.s_[0, 0]),
    "small floats": lambda x: x / 1000,
    "floats and a hot pixel": lambda x: marked(x, 1e4),
    "no data": lambda x: marked(x, -3.4e38, np.s_[:8]),
    "no data in counts": lambda x: marked((255 * x).astype(np.int16), -9999, np.s_[:8]),
}


@pytest.mark.parametrize("kind", ODD)
def test_a_print_with_odd_values_has_the_clean_one_s_field(kind, samples, default_model):
    values, file = ODD[kind](samples[1].image), io.BytesIO()
    tifffile.imwrite(file, values)
    clean = default_model.predict(samples[1].image)
    for image in (values, lsp.read_image(file.getvalue())):
        field = default_model.predict(image)
        assert iou(field.mask, clean.mask) > 0.93
        assert rmsd(field.angle, clean.angle, field.mask & clean.mask) < 1.5


def test_the_noise_of_a_blank_page_is_no_print_at_any_depth(default_model):
    noise = np.random.default_rng(0).normal(0.9, 0.004, (300, 300))
    for image in ((255 * noise).astype(np.uint8), (65535 * noise).astype(np.uint16)):
        with pytest.warns(UserWarning, match="No print"):
            default_model.predict(image)


@pytest.mark.parametrize(("offset", "loss"), [(0, "hamming"), (1, "hamming"), (0, "window")])
def test_a_cipher_of_three_thousand_letters_is_decoded(offset, loss, tmp_path):
    rng = np.random.default_rng(0)
    key, letters = rng.permutation(3000), rng.integers(3000, size=(1100, 40))
    coded = np.roll(key[letters], offset, axis=1)
    coded[:, :offset] = 0
    inputs, outputs = (["".join(map(chr, row + 0x4E00)) for row in x] for x in (letters, coded))
    model = lsp.SequenceModel(loss=loss, n_samples=2000, n_centers=100)
    model.fit(inputs[:1000], outputs[:1000]).save(tmp_path / "model.npz")
    assert (
        lsp.SequenceModel.load(tmp_path / "model.npz").score(inputs[1000:], outputs[1000:]) > 0.999
    )


@pytest.mark.parametrize("name", ["a;=1+1;b.png", "=1", "a\t@x", 'a;"+1', "'=1", "x;'-1", "a\n=1"])
def test_a_name_is_no_formula_under_any_separator_and_comes_back_whole(name):
    rows = [{"name": name, "other": name}]
    for separator in ",;\t":
        lines = csv.reader(io.StringIO(csv_bytes(rows).decode()), delimiter=separator)
        assert not [cell for line in lines for cell in line if cell.startswith(tuple("=+-@"))]
    assert read_rows(csv_bytes(rows)) == rows


def test_a_table_with_other_letters_than_ascii_tells_excel_its_encoding():
    rows = [{"method": "Local-Δ", "name": "é.png"}]
    assert csv_bytes(rows).startswith(b"\xef\xbb\xbfmethod")
    assert read_rows(csv_bytes(rows)) == rows
    assert csv_bytes([{"name": "a.png"}]).startswith(b"name")
