import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citemem.documents import positions
from citemem.documents.alignment import differences, kept_pairs
from citemem.documents.layout import Entry, Page
from citemem.documents.markdown import as_item, fact_text, inert, parse, tidy
from citemem.ledger.replay import BlockRow

pytestmark = pytest.mark.no_database

MARKUP = (
    "- |* |1. |# |```|~~~|---|+++|===|<!--|-->|> |  |\t|\n|\n|\n\n|\r\n|\r|\ufeff|a|é: 日|\u2028"
)
markdown = st.lists(st.sampled_from(MARKUP.split("|")) | st.text(max_size=3)).map("".join)


@settings(max_examples=200)
@given(markdown)
def test_rendering_what_was_parsed_gives_the_same_text(text):
    text = inert(text) + "end"
    blocks, entries = [], {}
    for number, source in enumerate(parse(text), 1):
        if said := fact_text(source):
            entries[number] = Entry(number, number, "Notes", said, as_item(said))
        blocks.append(BlockRow(number, "USER.md", f"{number:05}", said and number, source))
    page = Page("USER.md")
    page.add(entries.values(), blocks)
    assert page.text() == text


@given(st.lists(st.tuples(st.integers(1, 6), st.sampled_from(["A", "a", "B", None]))))
def test_a_page_that_is_kept_up_equals_one_laid_out_afresh(steps):
    blocks = [BlockRow(1, "USER.md", "1", None, "## B\r\n"), BlockRow(2, "USER.md", "2", 1, "* x")]
    kept = Page("USER.md")
    kept.add(blocks=blocks)
    for lineage, section in steps:
        kept.drop({lineage}, set())
        kept.add([Entry(lineage, 0, section, f"{lineage}", f"- {lineage}\n")] if section else [])
        fresh = Page("USER.md")
        fresh.add(kept.entries.values(), blocks)
        assert kept.text() == fresh.text() == "".join(piece.text for piece in kept.pieces())


@settings(max_examples=200)
@given(markdown)
def test_any_fact_is_one_block_and_swallows_no_neighbour(text):
    item = as_item(f"{text}x")
    assert parse(f"- before\n{item}- after\n") == ["- before\n", item, "- after\n"]
    assert fact_text(item) == tidy(f"{text}x")


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("---\ntitle: me\n---\n# Me\n<!-- a\n\nnote -->\n***\nTitle\n===\n", []),
        ("- a\n  - b\n\n    c\n2. d\n", ["a\n- b\n\n  c", "d"]),
        ("- a\nappended by echo\n", ["a", "appended by echo"]),
        ("one\ntwo\n\n| a |\n|---|\n| b |\n", ["one\ntwo", "| a |\n|---|\n| b |"]),
        ("```sh\n# run\n\n- it\n```\n> so\n", ["```sh\n# run\n\n- it\n```", "> so"]),
        ("```\n- never closed\n", ["```", "never closed"]),
        ("---\n- a rule, not front matter\n---\n", ["a rule, not front matter"]),
        ("-\n- <!-- fill in -->\n#hashtag\n", ["#hashtag"]),
    ],
)
def test_only_content_is_a_fact(text, facts):
    assert list(filter(None, map(fact_text, parse(text)))) == facts


@given(st.lists(st.integers(0, 5)), st.lists(st.integers(0, 5)))
def test_differences_turn_the_old_into_the_new(old, new):
    stretches = differences(old, new)
    rebuilt = {j: old[i] for i, j in kept_pairs(stretches, len(old))}
    rebuilt |= {j: new[j] for _, come in stretches for j in come}
    assert [rebuilt[j] for j in range(len(new))] == new


@given(st.lists(st.integers(0, 3), max_size=120))
def test_there_is_always_room_between_two_positions(places):
    keys = []
    for place in places:
        keys.insert(place, None)
        filled = positions.fill(keys)
        assert all(old in (None, new) for old, new in zip(keys, filled, strict=True))
        assert filled == sorted(set(filled))
        keys = filled
