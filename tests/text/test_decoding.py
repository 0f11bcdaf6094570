import io

import pytest

from citemem.errors import InputError
from citemem.text.decoding import Encoding, decode, utf8_chunks

pytestmark = pytest.mark.no_database

TEXT = "# Über mich\r\n- 我住在北京 🏠\n"


@pytest.mark.parametrize("name", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_marked_file_is_read_and_written_back_alike(name):
    encoding = Encoding(name, bom=True)
    assert decode(encoding.encode(TEXT)) == (TEXT, encoding)
    long = TEXT * 5000
    assert b"".join(utf8_chunks(io.BytesIO(encoding.encode(long)))) == long.encode()


@pytest.mark.parametrize("text", ["", TEXT])
def test_a_file_with_no_mark_is_utf8(text):
    assert decode(text.encode()) == (text, Encoding())


@pytest.mark.parametrize("text", ["- I like tea.\n", TEXT])
@pytest.mark.parametrize("name", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_wide_encoding_with_no_mark_is_refused(name, text):
    with pytest.raises(InputError, match=r"USER\.md .*Save it as UTF-8"):
        decode(text.encode(name), "USER.md")


def test_another_encoding_is_refused_with_its_line():
    with pytest.raises(InputError, match=r"USER\.md is not UTF-8 text \(line 2\)"):
        decode("a\nZürich".encode("cp1252"), "USER.md")
