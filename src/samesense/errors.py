"""The one exception that a user's mistake or a broken environment raises."""


class SamesenseError(Exception):
    """The message names the cause and the cure; `code` is short and stable, for programs."""

    def __init__(self, message: str, code: str = "error") -> None:
        super().__init__(message)
        self.code = code
