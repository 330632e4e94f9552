"""How large a domain may be. Anything past these is refused before any work is done."""

from evenly.core.errors import InputError

SIZE_BITS = 2**17
DOMAIN_TEXT = 100_000
EXPRESSION = 200
LABELS = 10_000_000
LABEL_FILE_BYTES = 2**28
TOKEN_LENGTH = 4096
ALPHABET = 255
ORDERED_ITEMS = 10_000
DRAWN_FROM_ITEMS = 1_000_000
TUPLE_LENGTH = 64


def check_bits(bits: float) -> None:
    """Refuse a size of 2^bits if it is past the limit."""
    if bits > SIZE_BITS:
        raise InputError(f"the domain is too large: the limit is 2^{SIZE_BITS} values")
