"""The exceptions that stand for libpaintwire's statuses."""

import enum


class Code(enum.IntEnum):
    """The kind of a failure. The numbers are those of `paintwire_status`."""

    UNKNOWN = -1
    MALFORMED = 1
    UNSUPPORTED = 2
    LIMIT = 3
    BUDGET = 4
    UNKNOWN_ID = 5
    PROTOCOL = 6
    REPLACED = 7
    TIMEOUT = 8
    NOT_FOUND = 9
    SYSTEM = 10
    UNAUTHENTICATED = 11
    FORBIDDEN = 12
    DRAINING = 13
    ARGUMENT = 100

    @classmethod
    def _missing_(cls, value: object) -> "Code":
        # A newer server may have more codes.
        return cls.UNKNOWN


class Error(Exception):
    """A failure of the library, the connection or the server."""

    def __init__(self, message: str, code: Code = Code.UNKNOWN) -> None:
        super().__init__(message)
        self.code = code


class ArgumentError(Error, ValueError):
    """The call itself was wrong. It has changed nothing."""

    def __init__(self, message: str, code: Code = Code.ARGUMENT) -> None:
        super().__init__(message, code)
