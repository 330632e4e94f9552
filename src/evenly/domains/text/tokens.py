"""Random strings: tokens over an alphabet, and encoded random bytes."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.batch import Batch
from evenly.core.columns import byte_rows
from evenly.core.errors import InputError, OutsideDomainError
from evenly.core.settings import one_of, whole
from evenly.domains import limits
from evenly.domains.text.forms import Slot, fixed
from evenly.domains.text.symbols import SymbolDomain

_BASE62 = digits + ascii_uppercase + ascii_lowercase
ALPHABETS = {
    "digits": digits,
    "hex": digits + "abcdef",
    "base32": ascii_uppercase + "234567",
    "base36": digits + ascii_lowercase,
    "base58": re.sub("[0OIl]", "", _BASE62),
    "base62": _BASE62,
    "base64": ascii_uppercase + ascii_lowercase + digits + "+/",
    "base64url": ascii_uppercase + ascii_lowercase + digits + "-_",
}
_ANY_CASE = ("hex", "base32", "base36")
_SYMBOL_BITS = {"hex": 4, "base32": 5, "base64": 6, "base64url": 6, "raw": 8}
_EVIDENCE_BITS = 20


@dataclass(frozen=True, init=False)
class Tokens(SymbolDomain):
    """Strings of `length` symbols after a fixed prefix, with every position free.

    The alphabet is a name (digits, hex, base32, base36, base58, base62, base64, base64url) or the
    symbols themselves. A list is always symbols: ["h", "e", "x"] is three letters.

    >>> Tokens("hex", 32).size == 2**128
    True
    """

    alphabet: str
    length: int
    prefix: str
    name: str

    def __init__(self, alphabet: str | Iterable[str], length: int, prefix: str = "") -> None:
        name = alphabet if isinstance(alphabet, str) and alphabet in ALPHABETS else ""
        vars(self).update(
            alphabet=ALPHABETS[name] if name else _checked_symbols(alphabet),
            length=whole("the length of a token", length, 1, limits.TOKEN_LENGTH),
            prefix=prefix,
            name=name,
        )
        self._check_prefix()

    def __str__(self) -> str:
        kind = f"{self.name} tokens" if self.name else f"tokens over {len(self.alphabet)} symbols"
        return self._after_prefix(f"{self.length}-character {kind}")

    def _forms(self) -> list[tuple[Slot, ...]]:
        role = f"a {self.name} symbol" if self.name else "in the alphabet"
        return [(Slot(self.alphabet, self.name in _ANY_CASE, role),) * self.length]

    def _advice(self, text: str) -> str:
        body = text.removeprefix(self.prefix)
        if len(body) == self.length and not body.endswith("="):
            return ""
        symbols = body.rstrip("=")
        for encoded in _encodings_of(self, len(symbols)):
            # Without padding, the usual slip is to give the number of bytes as the length.
            if (symbols != body or encoded.n == self.length) and not encoded._fault(text):
                return f"; it looks like {encoded}: use {encoded.usage}"
        if not self.prefix and len(text) > self.length and not self._fault(text[-self.length :]):
            return "; if the tokens have a fixed start, give it as prefix= (--prefix)"
        return ""


@dataclass(frozen=True)
class EncodedBytes(SymbolDomain):
    """n random bytes as hex, base32, base64 or base64url, padded or not, or as "raw" bytes.

    The last symbol may carry fewer bits than the others, and then only some symbols occur there.

    >>> EncodedBytes(16, "base64url").alphabets[-1]
    'AQgw'
    """

    n: int
    encoding: str
    prefix: str = ""

    def __post_init__(self) -> None:
        one_of("the encoding", self.encoding, _SYMBOL_BITS)
        vars(self)["n"] = whole("the number of bytes", self.n, 1, limits.TOKEN_LENGTH // 2)
        self._check_prefix()
        if self.prefix and self.encoding == "raw":
            raise InputError("raw bytes take no prefix")

    def __str__(self) -> str:
        return self._after_prefix(f"{self.n}-byte values in {self.encoding}").replace(" in raw", "")

    @property
    def usage(self) -> str:
        """How to ask for this domain, in Python and in the command."""
        return f'EncodedBytes({self.n}, "{self.encoding}") (bytes:{self.n}:{self.encoding})'

    def encode(self, batch: Batch) -> Array:
        if self.encoding != "raw" or not len(batch):
            return super().encode(batch)
        column = batch.columns[0]
        if len(batch.columns) > 1:
            raise InputError(f"raw bytes come in one column, not {len(batch.columns)}")
        if (codes := byte_rows(column, self.n)) is not None:
            return codes
        row = next(i for i in range(len(batch)) if byte_rows(column[i : i + 1], self.n) is None)
        raise OutsideDomainError(
            f"the value at {batch.place(row)} is not {self.n} raw bytes. NumPy's type S drops "
            f'closing zero bytes, so give such an array as array.view("V{self.n}")'
        )

    def decode(self, code: int | Array) -> Hashable:
        return np.asarray(code).tobytes() if self.encoding == "raw" else super().decode(code)

    def _forms(self) -> list[tuple[Slot, ...]]:
        if self.encoding == "raw":
            return [(Slot(bytes(range(256)).decode("latin-1")),) * self.n]
        alphabet, bits = ALPHABETS[self.encoding], _SYMBOL_BITS[self.encoding]
        any_case = self.encoding in _ANY_CASE
        full, last_bits = divmod(8 * self.n, bits)
        bare = (Slot(alphabet, any_case, f"a {self.encoding} symbol"),) * full
        if not last_bits:
            return [bare]
        last = alphabet[:: 2 ** (bits - last_bits)]
        bare += (Slot(last, any_case, f"one of {last}, the symbols that can end {self.n} bytes"),)
        block = 8 if self.encoding == "base32" else 4
        return [bare, bare + fixed("=" * (-len(bare) % block), "padding")]


def encoded_bytes_like(tokens: SymbolDomain, last_symbol_counts: Array) -> EncodedBytes | None:
    """The encoded bytes that would explain why tokens end in only a few of their symbols.

    The counts are those of the last position, in the order of the tokens' alphabet.
    """
    if not isinstance(tokens, Tokens):
        return None
    seen = {tokens.alphabet[index] for index in np.flatnonzero(last_symbol_counts)}
    for encoded in _encodings_of(tokens, tokens.length):
        last = encoded.alphabets[-1]
        evidence = last_symbol_counts.sum() * np.log2(len(tokens.alphabet) / len(last))
        if seen <= set(last) and evidence >= _EVIDENCE_BITS:
            return encoded
    return None


def _encodings_of(tokens: Tokens, length: int) -> list[EncodedBytes]:
    """The encoded bytes that use the tokens' alphabet and have this length without padding."""
    candidates = [
        EncodedBytes(length * bits // 8, encoding, tokens.prefix)
        for encoding, bits in _SYMBOL_BITS.items()
        if set(ALPHABETS.get(encoding, "")) == set(tokens.alphabet)
        and 1 <= length * bits // 8 <= limits.TOKEN_LENGTH // 2
    ]
    return [encoded for encoded in candidates if len(encoded.alphabets) == length]


def _checked_symbols(alphabet: str | Iterable[str]) -> str:
    if isinstance(alphabet, str) and re.fullmatch(r"(?i)hex|base\d\d\w{0,9}", alphabet):
        raise InputError(
            f"no alphabet is named {words.label(alphabet)}; the names are {', '.join(ALPHABETS)}"
        )
    symbols = list(alphabet) if isinstance(alphabet, Iterable) else [alphabet]
    whole("the number of symbols in an alphabet", len(symbols), 2, limits.ALPHABET)
    for symbol in symbols:
        if not (isinstance(symbol, str) and len(symbol) == 1 and symbol.isprintable()):
            raise InputError(f"a symbol is one printable character, not {words.label(symbol)}")
        if symbols.count(symbol) > 1:
            raise InputError(
                f"the alphabet lists {words.label(symbol)} twice; give each symbol once, "
                f"or one of the names {', '.join(ALPHABETS)}"
            )
    return "".join(sorted(symbols) if isinstance(alphabet, set | frozenset) else symbols)
