"""The stand-in for `typing.NamedTuple` must behave as the real one does."""

import copy
import pickle
import typing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citemem import quick_typing

pytestmark = pytest.mark.no_database


def point_class(base):
    class Point(base):
        x: int
        y: int
        count: int = 7

        def total(self):
            return self.x + self.y + self.count

    return Point


REAL, QUICK = point_class(typing.NamedTuple), point_class(quick_typing.NamedTuple)


def outcome(call, *values, **named):
    try:
        point = call(*values, **named)
    except (TypeError, ValueError):
        return "refused"
    return point, hash(point), repr(point), point._asdict(), point.total(), copy.deepcopy(point)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.integers(), max_size=4),
    st.dictionaries(st.sampled_from(["x", "y", "count", "cls", "self"]), st.integers(), max_size=3),
)
def test_it_accepts_and_refuses_the_same_arguments(values, named):
    assert outcome(QUICK, *values, **named) == outcome(REAL, *values, **named)
    assert outcome(QUICK._make, iter(values)) == outcome(REAL._make, iter(values))
    assert outcome(QUICK(1, 2)._replace, **named) == outcome(REAL(1, 2)._replace, **named)


def test_it_cannot_be_changed():
    for name in ("x", "other"):
        with pytest.raises(AttributeError):
            setattr(QUICK(1, 2), name, 3)


def test_it_can_be_matched_and_pickled():
    from citemem.records import Effect

    match pickle.loads(pickle.dumps(Effect("added", 3, "Tabs."))):
        case Effect(action, fact, text):
            assert (action, fact, text) == ("added", 3, "Tabs.")
        case other:
            pytest.fail(f"{other!r} came back")
