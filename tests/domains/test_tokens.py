import base64
import random
import uuid

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenly import UUID4, EncodedBytes, InputError, Tokens
from evenly.domains.text.tokens import encoded_bytes_like

ENCODERS = {
    "hex": base64.b16encode,
    "base32": base64.b32encode,
    "base64": base64.b64encode,
    "base64url": base64.urlsafe_b64encode,
}
UUIDS = [uuid.UUID(int=random.Random(seed).getrandbits(128), version=4) for seed in range(40)]


def forms(texts):
    return [
        texts,
        [text.encode() for text in texts],
        np.array(texts, "U60"),
        np.array([text.encode() for text in texts]),
        pa.array(["skipped", *texts, "too"])[1:-1],
        pa.array(texts, pa.large_string()),
        pa.array(texts, pa.string_view()),
        pa.array([text.encode() for text in texts]),
    ]


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("alphabet", ["ACGT", "ab ", "a\xe9\u044f\U0001f600"])
@pytest.mark.parametrize("prefix", ["", "sk_"])
def test_codes_are_indices_into_the_alphabet(encode, read, alphabet, prefix):
    indices = np.random.default_rng(0).integers(len(alphabet), size=(50, 5)).tolist()
    texts = [prefix + "".join(alphabet[index] for index in row) for row in indices]
    domain = Tokens(alphabet, 5, prefix)
    assert domain.positions == tuple(range(len(prefix) + 1, len(prefix) + 6))
    for column in forms(texts):
        assert encode(domain, column).tolist() == indices
    assert read(domain, texts) == texts


@settings(max_examples=200)
@given(st.lists(st.text("ab\n\0\xe9\u0161", max_size=4), min_size=1, max_size=4))
def test_text_is_accepted_only_if_every_value_is_a_token(read, texts):
    stripped = [text.strip() for text in texts]
    faults = [row for row, text in enumerate(stripped) if text not in ("aa", "ab", "ba", "bb")]
    for column in (texts, pa.array(texts)):
        if faults:
            with pytest.raises(InputError, match=f"line {faults[0] + 1} "):
                read(Tokens("ab", 2), column)
        else:
            assert read(Tokens("ab", 2), column) == stripped


@pytest.mark.parametrize("texts", [["ab", "a", "bab"], ["ab", "ab\na", ""], ["ab", "aba", "b"]])
def test_lengths_that_average_out_are_caught(encode, texts):
    for column in forms(texts):
        with pytest.raises(InputError, match="line 2 has"):
            encode(Tokens("ab", 2), column)


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("stranger", ["g", "\u0161", "\xff"])
def test_an_error_names_the_character_but_not_the_token(encode, stranger):
    for column in forms(["k_deadbeef", f"k_c0ffee{stranger}1"]):
        with pytest.raises(InputError, match=f"line 2 has '{stranger}' at position 9") as error:
            encode(Tokens("hex", 8, "k_"), column)
        assert "c0f" not in str(error.value)


def test_only_named_alphabets_ignore_case(read):
    assert read(Tokens("hex", 2), ["aF", "Af"]) == ["af", "af"]
    with pytest.raises(InputError, match="'F' at position 2"):
        read(Tokens("0123456789abcdef", 2), ["aF"])


def test_digits_may_come_as_integers_or_columns(read):
    assert read(Tokens("digits", 3), [123, "007"]) == ["123", "007"]
    assert read(Tokens("digits", 3), np.array([[0, 0, 7]])) == ["007"]


def test_a_list_is_never_a_name():
    assert (Tokens("hex", 2).size, Tokens(list("hex"), 2).size) == (256, 9)


@pytest.mark.parametrize(
    "arguments", [("aab", 2), ("a", 2), ("base57", 2), ("ab", 0), ("ab", 10**9), ("a\n", 2), (5, 2)]
)
def test_bad_alphabets_and_lengths_are_refused(arguments):
    with pytest.raises(InputError, match=r"alphabet|length|symbol"):
        Tokens(*arguments)


@pytest.mark.parametrize("encoding", ENCODERS)
@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 16])
def test_encoded_bytes_are_what_the_standard_library_writes(encode, encoding, n):
    domain = EncodedBytes(n, encoding)
    padded = [ENCODERS[encoding](bytes([last] * n)).decode() for last in range(256)]
    bare = [text.rstrip("=") for text in padded]
    assert domain.size == 256**n
    assert {text[-1].lower() for text in bare} == set(domain.alphabets[-1].lower())
    codes = encode(domain, bare).tolist()
    assert len(set(map(tuple, codes))) == 256
    assert encode(domain, pa.array(padded + bare)).tolist() == codes * 2


def test_an_impossible_last_symbol_is_named(encode):
    with pytest.raises(InputError, match="'B' at position 22, which is not one of AQgw"):
        encode(EncodedBytes(16, "base64url"), ["A" * 21 + "B"])


def test_raw_bytes(read):
    domain, values = EncodedBytes(2, "raw"), [b"\xff\0", b"\n "]
    rows = np.array([[255, 0], [10, 32]], np.uint8)
    for column in (values, pa.array(values), pa.array(values, pa.binary(2)), rows):
        assert read(domain, column) == values
    with pytest.raises(InputError, match="line 3 is not 2 raw bytes"):
        read(domain, [*values, b"x"])


@pytest.mark.parametrize(
    ("domain", "token", "advice"),
    [
        (Tokens("base64url", 16), "A" * 22, "bytes:16:base64url"),
        (Tokens("base64", 24), "A" * 22 + "==", "bytes:16:base64"),
        (Tokens("base64", 22), "A" * 22 + "==", "bytes:16:base64"),
        (Tokens("hex", 16), "a" * 32, "bytes:16:hex"),
        (Tokens("hex", 4), "id_beef", "--prefix"),
    ],
)
def test_errors_suggest_the_domain_that_fits(encode, domain, token, advice):
    with pytest.raises(InputError, match=advice):
        encode(domain, [token])


def test_a_constrained_last_symbol_suggests_encoded_bytes():
    tokens, counts = Tokens("base64url", 22), np.zeros(64, int)
    counts[::16] = 1
    assert encoded_bytes_like(tokens, counts) is None
    assert encoded_bytes_like(tokens, counts * 50) == EncodedBytes(16, "base64url")
    assert encoded_bytes_like(Tokens("base64url", 21), counts * 50) is None
    assert encoded_bytes_like(tokens, counts * 50 + 1) is None


@pytest.mark.usefixtures("either_path")
def test_every_way_to_write_a_uuid_is_the_same_value(read):
    ways = [str, lambda u: u.hex.upper(), lambda u: f"{{{u}}}", lambda u: u.urn, lambda u: f" {u}"]
    raw = [value.bytes for value in UUIDS]
    columns = [UUIDS, raw, pa.array(raw), pa.array(raw, pa.binary(16))]
    columns += [pa.array(list(map(way, UUIDS))) for way in ways]
    columns += [[ways[row % len(ways)](value) for row, value in enumerate(UUIDS)]]
    assert UUID4.size == 2**122
    for column in columns:
        assert read(UUID4, column) == list(map(str, UUIDS))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("01234567-0123-7123-8123-0123456789ab", "'7' at position 15, which is not the version"),
        ("0123456701234123c1230123456789ab", "'c' at position 17, which is not the variant"),
    ],
)
def test_other_kinds_of_uuid_are_named(encode, text, message):
    with pytest.raises(InputError, match=f"line 2 has {message}"):
        encode(UUID4, [UUIDS[0], text])
    with pytest.raises(InputError, match=f"line 1 .*{message[-11:]}"):
        encode(UUID4, [uuid.UUID(text).bytes])


@pytest.mark.parametrize("alphabet", ["hex", "base58", "base64url", "ACGT", "zyxabc", "~!}"])
def test_every_byte_gets_its_symbols_index_or_is_refused(alphabet, encode, either_path):
    domain = Tokens(alphabet, 3)
    for byte in range(1, 256):
        column = np.array([domain.alphabet[:3].encode(), bytes([byte] * 3)])
        symbol = chr(byte).lower() if alphabet == "hex" else chr(byte)
        if symbol in domain.alphabet:
            assert encode(domain, column).tolist() == [
                [0, 1, 2],
                [domain.alphabet.index(symbol)] * 3,
            ]
        else:
            with pytest.raises(InputError):
                encode(domain, column)
