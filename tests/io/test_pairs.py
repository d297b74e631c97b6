import csv
import io
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lsp
from lsp.io.pairs import parse_pairs

pytestmark = pytest.mark.filterwarnings("error")

PAIRS = [("ACGTACGTAA", "wxyzwxyzww"), ("GGTCAGT", "yyzxwyz"), ("TTACGGATCC", "zzwxyywzxx")]
ROWS = "".join(f"{x},{y}\n" for x, y in PAIRS)
SHIFTED = "".join(
    f"{word};{''.join(chr(ord(letter) + 1) for letter in word)}\n"
    for word in ("plan", "inland", "pin", "nail", "pail", "lapin", "ill", "nap")
)


def read(text, **options):
    return lsp.read_pairs(text.encode(), **options)


@pytest.mark.parametrize("delimiter", [",", ";", "\t", ", "])
@pytest.mark.parametrize("header", [None, ("input", "output"), ("X", "Y"), ("word", "upper")])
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
        ("ACG,wx\n", "Line 1 has 3"),
        ("AC;wx\nAC\n", "Line 2 has 1 column"),
        ("input,output\nA,C,w,x\n", "Line 2 has 4 column"),
        ('"AC","wx"\n"A,C","w,x"\n"AC,wx\nAC,wxy\n', "Line 3 opens a quotation mark"),
        ("input,output\n", "no pairs"),
        ("PK\0\0", "not a text file"),
    ],
)
def test_a_bad_line_is_named(text, message):
    with pytest.raises(lsp.InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("sep=;\r\na,b;x,y\r\n", [("a,b", "x,y")]),
        ("a=1;,xyxy\na=a;,xyxy\n", [("a=1;", "xyxy"), ("a=a;", "xyxy")]),
        ("a, 'a', a;xyyyxyyyx\n", [("a, 'a', a", "xyyyxyyyx")]),
        ('5" a,b\t5" A,B\n', [('5" a,b', '5" A,B')]),
        ('"X","Y"\n"a;b","x;y"\n', [("a;b", "x;y")]),
        ('"a,b", "x,y"\n', [("a,b", "x,y")]),
        ("Data, 2024\n;x;;y;\n;ab ; ; xy;\n;ba;;yx\n", [("ab", "xy"), ("ba", "yx")]),
    ],
)
def test_punctuation_in_the_cells_does_not_hide_the_delimiter(text, pairs):
    assert read(text) == pairs


def test_a_header_names_the_columns():
    text = 'My data\n\nid;;Target;Input;note\n1;;wx;AC;"two\nlines"\n2;;xw;CA\n'
    found = parse_pairs(text.encode())
    assert (found.pairs, found.lines) == ([("AC", "wx"), ("CA", "xw")], [4, 6])
    assert found.header_line == 3


@pytest.mark.parametrize(
    ("first", "rows"),
    [
        ("NNNN,qqqq", ROWS),
        ("NNNN,qqqq", "ACGTACGT,wxyzwxyz\n" * 6),
        ("abc,xyz", "def,uvw\nghi,rst\n"),
        ("GAT,ywz", "ACGTACGT,wxyzwxyz\n" * 6),
        ("plain;coded", "pin;qjo\nnail;objm\n"),
        ("plain;coded", SHIFTED),
        ("Eingabe,Ausgabe", ROWS),
    ],
)
def test_a_doubtful_first_line_is_reported_and_can_be_settled(first, rows):
    text, n_rows = f"{first}\n{rows}", rows.count("\n")
    with pytest.warns(UserWarning, match="Line 1 .* read as a pair.*header=(True|False)"):
        assert len(read(text)) == n_rows + 1
    assert len(read(text, header=True)) == n_rows
    assert len(read(text, header=False)) == n_rows + 1


def test_a_mistyped_first_pair_is_not_skipped_silently():
    with pytest.warns(UserWarning, match="correct its lengths"):
        assert read("ACG,wx\n" + ROWS) == PAIRS
    with pytest.raises(lsp.InputError, match="Line 1 has 3"):
        read("ACG,wx\n" + ROWS, header=False)


def test_known_titles_can_be_a_pair():
    assert read("x,y\ny,x\n", header=False) == [("x", "y"), ("y", "x")]


@pytest.mark.parametrize("seed", range(5))
def test_generated_pairs_raise_no_doubt(seed):
    pairs = lsp.SequenceTask.generated(count=4, noise=0.3, seed=seed).training
    assert read("\n".join(map(",".join, pairs))) == pairs


def test_spaces_and_quotation_marks_can_be_letters():
    assert read(" a,xy\nab, y\n", header=False) == [(" a", "xy"), ("ab", " y")]
    with pytest.warns(UserWarning, match="Quotation marks were read as letters"):
        assert read('"a,pl\na",lp\n', header=False) == [('"a', "pl"), ('a"', "lp")]


def test_a_line_may_be_very_long():
    assert read(f"{'A' * 200_000},{'w' * 200_000}") == [("A" * 200_000, "w" * 200_000)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_usual_encodings_need_no_name(encoding):
    assert lsp.read_pairs("é€œ“ß,abcde".encode(encoding)) == [("é€œ“ß", "abcde")]


@given(st.text(st.characters(categories=["Lu", "Ll", "So"], max_codepoint=0x2FF), min_size=1))
def test_text_in_utf_8_is_never_taken_for_windows_1252(letters):
    assert read(f"{letters},{letters}", header=False) == [(letters, letters)]


@pytest.mark.parametrize("encoding", ["shift_jis", "gbk", "utf-16-le"])
def test_another_encoding_is_asked_for_and_then_read(encoding):
    data = "指表、,abc\n".encode(encoding)
    with pytest.raises(lsp.InputError, match="pass its name as encoding"):
        lsp.read_pairs(data)
    assert lsp.read_pairs(data, encoding=encoding) == [("指表、", "abc")]


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("klingon", "no encoding"), ("hex", "no encoding"), ("ascii", "not text")],
)
def test_a_wrong_encoding_is_refused(encoding, message):
    with pytest.raises(lsp.InputError, match=message):
        read("é,a", encoding=encoding)


def test_the_command_names_its_own_switches(lsp_command, tmp_path):
    (tmp_path / "p.csv").write_bytes(f"指纹表,qqq\n{ROWS}".encode("gbk"))
    assert "--encoding" in lsp_command("lsp sequences p.csv --no-header")[2]
    with warnings.catch_warnings(action="default"):
        status, _, notes = lsp_command("lsp sequences p.csv --encoding gbk")
        assert (status, notes.count("\n")) == (0, 1)
        assert "add --header; if not, add --no-header" in notes
        assert lsp_command("lsp sequences p.csv --encoding gbk --header")[::2] == (0, "")


def test_the_command_keeps_the_result_for_other_pairs(lsp_command, tmp_path):
    (tmp_path / "p.csv").write_text(ROWS)
    assert [lsp_command("lsp sequences p.csv --out o")[0] for _ in range(2)] == [0, 0]
    assert "another input" in lsp_command("lsp sequences --count 2 --out o")[2]


LETTER = st.sampled_from('ab,;"é字')


@given(
    st.lists(st.lists(st.tuples(LETTER, LETTER), min_size=1), max_size=4), st.sampled_from(",;\t")
)
def test_what_the_csv_module_writes_reads_back(rows, delimiter):
    pairs = [("ab" * 3, "ba" * 3)] + [tuple(map("".join, zip(*row, strict=True))) for row in rows]
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("input", "output"), *pairs])
    assert read(file.getvalue()) == pairs


@given(st.binary() | st.text('ab,;"\t\r\n ').map(str.encode))
def test_any_bytes_give_pairs_or_an_input_error(data):
    try:
        pairs = parse_pairs(data).pairs
    except lsp.InputError:
        return
    assert all(len(x) == len(y) > 0 for x, y in pairs)
