import pytest

from factloom.extract.names import Names


def labels(kind, *windows):
    """The label that each wording ends up with, in a document whose windows mention these."""
    names = Names()
    found = [
        zip(window, names.add([(wording, kind) for wording in window]), strict=True) for window in windows
    ]
    settled = names.settle()
    return {wording: settled[key].label for window in found for wording, key in window}


def test_an_entity_is_called_what_its_document_calls_it_most_but_never_by_a_bare_surname():
    wordings = ["Elon Reeve Musk", "Elon Musk", "Elon Musk", "Musk", "Musk", "Musk"]
    assert set(labels("Person", wordings).values()) == {"Elon Musk"}
    assert set(labels("Location", ["Republic of India", "India", "India"]).values()) == {"India"}


@pytest.mark.parametrize(
    ("kind", "first", "second"),
    [
        ("Person", "Steven Paul Jobs", "Paul Jobs"),
        ("Organization", "Amazon", "Amazon Robotics"),
        ("Location", "China", "Republic of China"),
        ("Location", "Union Station", "US"),
    ],
)
def test_a_name_is_not_taken_for_a_later_one_that_only_resembles_it(kind, first, second):
    assert labels(kind, [first], [second], [first]) == {first: first, second: second}


@pytest.mark.parametrize(
    ("first", "between", "second", "joined"),
    [
        ("Altamira", "(", "Caracas", False),
        ("Australia", "and the", "US", False),
        ("Niger", "borders", "Nigeria", False),
        ("Virginia", "and", "West Virginia", False),
        ("Mola di Bari", "is a port.", "Mola", True),
        ("Los Angeles", "is large.", "LA", True),
        ("Mumbai", ", formerly", "Bombay", True),
    ],
)
def test_the_model_joins_two_names_only_if_the_text_bears_it_out(first, between, second, joined):
    names = Names()
    one, other = names.add([(first, "Location"), (second, "Location")])
    names.suggest(one, other, between)
    settled = names.settle()
    assert (settled[one] == settled[other]) == joined


def test_a_first_name_stands_only_for_someone_named_nearby_or_of_the_leading_family():
    opening, gap = ["Abraham Lincoln", "Edward Bates", "Mary Lincoln"], [["Lincoln"]] * 2
    assert labels("Person", opening, ["Edward"])["Edward"] == "Edward Bates"
    later = labels("Person", opening, *gap, ["Edward", "Mary"])
    assert (later["Edward"], later["Mary"]) == ("Edward", "Mary Lincoln")


@pytest.mark.parametrize(
    "wordings",
    [["World Chess Forum", "WCF", "WFM"], ["Ford Motor Foundation", "Fords"], ["NATO", "SEATO"]],
)
def test_a_second_acronym_or_a_family_is_not_joined_to_a_name_that_its_letters_fit(wordings):
    names = Names()
    keys = names.add([(wording, "Organization") for wording in wordings])
    names.suggest(keys[0], keys[-1], "(" if len(keys[0]) == 1 else "and")
    settled = names.settle()
    assert settled[keys[0]] != settled[keys[-1]]


def test_a_language_is_told_from_the_nationality_where_a_document_has_both():
    names = Names()
    keys = names.add([("Danish", "Location"), ("Danish", "Other"), ("Finnish", "Other")])
    assert [names.settle()[key].label for key in keys] == ["Danish", "Danish language", "Finnish"]


def test_a_name_that_a_town_shares_with_its_state_is_not_taken_for_the_town():
    assert len(set(labels("Location", ["City of New York", "New York"]).values())) == 2
    assert len(set(labels("Location", ["City of Leeds", "Leeds"]).values())) == 1
