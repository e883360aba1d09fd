"""The one error that commands show as a plain message."""


class UserError(Exception):
    """A bad call or a bad file. The message names the cause and, where it can, the fix."""
