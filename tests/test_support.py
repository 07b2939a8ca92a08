"""What a square of the support table says of an op's cases."""

import pytest
from page_fixtures import CPU, FAULTS, NEW, WITNESS, case

from common.core.results import Results
from common.core.verdict import Example, Finding
from common.reports import html, support


@pytest.mark.parametrize(
    ("verdict", "outcome"),
    [
        (case("a", "b", status="fixed"), "right"),
        (case("a", "b", fault="rounds", status="failed"), "wrong"),
        (case("a", "b", fault="dies", findings=(FAULTS["dies"], FAULTS["rounds"])), "wrong"),
        (case("a", "b", fault="dies", stage="reference"), "untested"),
        (case("a", "b", fault="rounds", findings=(Finding("compare", "bound", ""),)), "untested"),
        (case("a", "b", status="known"), "untested"),
    ],
)
def test_the_outcome_is_what_openvino_did_and_not_what_was_expected(verdict, outcome):
    assert support.outcome(verdict) == outcome


def test_a_witness_alone_does_not_say_that_a_type_never_works():
    witness = case("mul", "int32", "witness-rounds", "rounds", example=WITNESS)
    [row] = support.of([witness, case("mul", "int8", fault="dies")]).rows
    assert (row.never_right("int32"), row.never_right("int8")) == (False, True)


def test_the_extension_is_called_needed_only_where_it_helps():
    refused, extended = case("a", "b", fault="no-rule"), case("a", "b", "plain-extension")
    assert support.of([case("a", "b", "other"), refused, extended]).needs_extension
    assert not support.of([case("a", "b"), extended]).needs_extension
    named_so = case("a", "b", "witness-sign-extension", example=Example("sign-extension", ()))
    assert not support.uses_extension(named_so)


def test_a_fixed_case_is_reported_after_its_entry_has_been_removed():
    fixed = case("a", "b", fault="rounds", status="fixed", findings=())
    run = Results(cell=NEW, environment=CPU, cases=[fixed])
    assert "The cause of rounds." in html.render([run])
