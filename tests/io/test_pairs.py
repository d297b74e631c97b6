import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lsp
from lsp.io.pairs import parse_pairs

PAIRS = [("ACGTACGTAA", "wxyzwxyzww"), ("GGTCAGT", "yyzxwyz"), ("TTACGGATCC", "zzwxyywzxx")]


@pytest.mark.parametrize("delimiter", [",", ";", "\t", ", "])
@pytest.mark.parametrize("header", [None, ("input", "output"), ("X", "Y"), ("Eingabe", "Ausgabe")])
@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")]
)
def test_every_way_of_saving_reads_the_same(delimiter, header, encoding, end):
    rows = [header or (), PAIRS[0], (), ("", ""), *PAIRS[1:], ()]
    assert lsp.read_pairs(end.join(map(delimiter.join, rows)).encode(encoding)) == PAIRS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("input,output\nAC,wx\n\nACG,wx\n", "Line 4 has 3 input letters but 2"),
        ("ACG,wx\nAC,wx\nCA,xw\n", "Line 1 has 3"),
        ("AC;wx\nAC\n", "Line 2 has 1 column"),
        ("input,output\n", "no pairs"),
        ("PK\0\0", "not a text file"),
    ],
)
def test_a_bad_line_is_named(text, message):
    with pytest.raises(lsp.InputError, match=message):
        parse_pairs(text)


def test_a_header_names_the_columns():
    assert parse_pairs("My data\n\nid;;Target;Input\n1;;wx;AC\n") == [("AC", "wx")]


def test_a_first_pair_in_its_own_letters_is_no_header():
    assert len(parse_pairs("abc,xyz\ndef,uvw\nghi,rst")) == 3


LETTER = st.sampled_from('ab,;"é字')


@given(
    st.lists(st.lists(st.tuples(LETTER, LETTER), min_size=1), max_size=4), st.sampled_from(",;\t")
)
def test_what_the_csv_module_writes_reads_back(rows, delimiter):
    pairs = [("ab" * 3, "ba" * 3)] + [tuple(map("".join, zip(*row, strict=True))) for row in rows]
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("input", "output"), *pairs])
    assert parse_pairs(file.getvalue()) == pairs


@given(st.binary() | st.text('ab,;"\t\r\n ').map(str.encode))
def test_any_bytes_give_pairs_or_an_input_error(data):
    try:
        pairs = lsp.read_pairs(data)
    except lsp.InputError:
        return
    assert all(len(x) == len(y) > 0 for x, y in pairs)
