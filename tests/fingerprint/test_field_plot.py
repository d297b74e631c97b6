import numpy as np
import pytest

import lsp


def test_a_field_draws_itself_over_its_image(default_model, samples):
    image = samples[0].image
    field = default_model.predict(image)
    over, alone = field.plot(image).layout, field.plot().layout
    assert over.shapes[0].path == alone.shapes[0].path
    assert over.images[0].source != alone.images[0].source
    assert repr(field).startswith("<OrientationField: 320x400 pixels, ")
    with pytest.raises(lsp.InputError, match="shape"):
        field.plot(image[:100])


def test_a_field_without_a_print_says_so(default_model):
    with pytest.warns(UserWarning, match="No print"):
        field = default_model.predict(np.ones((64, 80)))
    assert repr(field) == "<OrientationField: 80x64 pixels, no print>"
    assert not field.plot().layout.shapes
