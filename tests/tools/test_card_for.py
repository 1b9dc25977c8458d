import pytest

from tools.card_for import describe


@pytest.mark.cntk
def test_the_card_of_some_cells_is_described():
    text = describe(["import cntk as C", "C.pad(C.input_variable(3), [(1, 1)], mode='reflect')"])
    assert "drew ['pad-mode-is-text']" in text
    assert "Edit: Use CNTK's constant for the mode" in text
