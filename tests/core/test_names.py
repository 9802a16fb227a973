from harness.core.names import suggest


def test_a_thousand_names_are_not_all_listed():
    hint = suggest("zebra", (f"n{number:03}" for number in range(1000)))
    assert hint.startswith("Choose from: n000, n001,") and hint.endswith(" n199 and 800 more.")
