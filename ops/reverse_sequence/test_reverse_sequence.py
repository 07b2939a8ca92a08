from collections.abc import Callable

from common.core.case import Case


def test_reverse_sequence(case: Case, check_case: Callable[[Case], None]) -> None:
    check_case(case)
