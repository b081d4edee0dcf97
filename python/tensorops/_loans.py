"""Decides when Lua must collect, so that it lets go of the memory that Python has lent it."""

_ALLOWANCE = 64 * 2**20
_LEAST_WEIGHT = 16 * 2**10


class Loans:
    """Weighs each lender's whole block, since a small view keeps all of it alive.

    A block counts once, so passing one large array again, or slices of it, costs nothing.
    """

    def __init__(self) -> None:
        self._counted: set[tuple[int, int]] = set()
        self._of_this_call: list[tuple[int, int]] = []
        self._weight = 0

    def note(self, identity: int, size: int) -> None:
        """Counts a block, by a number that no other can have while the loan lasts."""
        block = (identity, size)
        self._of_this_call.append(block)
        if block not in self._counted:
            self._counted.add(block)
            self._weight += max(size, _LEAST_WEIGHT)

    def note_unknown(self) -> None:
        """Asks for a collection at the end of this call."""
        self._weight += _ALLOWANCE

    def end_call(self) -> bool:
        """Tells whether to collect now."""
        is_due = self._weight >= _ALLOWANCE
        if is_due:
            self._counted, self._weight = set(self._of_this_call), 0
        self._of_this_call.clear()
        return is_due
