"""The errors that bad input raises."""


class InputError(ValueError):
    """Bad input or usage. The message names the cause and the place."""


class OutsideDomainError(InputError):
    """The samples were read, and the domain cannot have given them. It fails an assertion."""
