"""The test that spares a regular expression never hides a match."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clparse.parse.prefilter import may_match

QUANTIFIERS = st.sampled_from(["", "", "?", "*", "+", "{0,2}", "{,2}", "{2}", "*+"])
ATOMS = st.sampled_from(["a", "Ab", "ba", "c", r"\x61", r"\s", r"\(", "[|)a]", "[^]a]", "."])
PATTERNS = st.recursive(
    st.tuples(ATOMS, QUANTIFIERS).map("".join),
    lambda inner: (
        st.tuples(inner, st.sampled_from(["", "|"]), inner).map("".join)
        | st.tuples(st.sampled_from(["(", "(?:", "(?i:"]), inner, st.just(")"), QUANTIFIERS).map("".join)
        | st.tuples(st.sampled_from(["(?!", "(?="]), inner, st.just(")")).map("".join)
    ),
    max_leaves=5,
)


@given(PATTERNS, st.lists(st.text("abc (", max_size=4), min_size=20, max_size=20))
def test_no_match_is_hidden(pattern, texts):
    assert all(may_match(pattern, text) for text in texts if re.search(pattern, text, re.IGNORECASE))


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("(?:docker|podman) run", False),
        ("(?:docker|device) run", False),
        ("(?P<what>docker|Device) (?:was )?lost", True),
        ("docker|devices? lost", True),
        ("(?<!docker )device", True),
    ],
)
def test_words_that_are_needed(pattern, expected):
    assert may_match(pattern, "device lost") == expected
