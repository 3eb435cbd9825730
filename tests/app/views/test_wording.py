from paretoscope.views import wording


def test_only_an_exact_fit_has_an_r_squared_of_one():
    values = (0.5, 0.9964, 0.9999987, 1.0, -1e-9, -1234.5, None)
    expected = ["0.500", "0.9964", "0.9999987", "1.000", "0.000", "−1230", "–"]
    assert [wording.r_squared(value) for value in values] == expected


def test_counts_and_times_round_into_the_next_unit():
    assert [wording.count(value) for value in (412, 35_123, 999_900)] == ["412", "35,100", "1 million"]
    assert [wording.duration(value) for value in (0.571, 59.7, 3725)] == ["0.57 s", "1:00", "1:02:05"]


def test_changes_on_one_line_share_a_notation():
    assert wording.changes([(1, 8.79), (1, 11)]) == ["×8.8", "×11"]
    assert wording.changes([(1, 8.79), (2, 1), (1, 1), (0, 1)]) == ["+779%", "−50%", "", ""]
