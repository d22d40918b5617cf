class UsageError(Exception):
    """The search cannot go on. The message names the cause and the remedy."""


class UntestableError(Exception):
    """One revision gives no verdict, so the search goes round it."""
