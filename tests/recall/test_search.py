from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citemem.actions.editing import correct, forget
from citemem.errors import InputError
from citemem.learn.dream import dream
from citemem.recall.search import search
from citemem.recall.standing import DAY
from citemem.store.workspace import Workspace
from citemem.transcript.summaries import add_summary
from citemem.transcript.turns import record


def texts(hits):
    return [hit.text for hit in hits]


def test_a_hit_says_who_when_where_and_why(ws, say, chatter, either_mode):
    say("We adopted two kittens!", "pets", on="2026-03-04", speaker="Ana", ref="m1")
    hit = search(ws, "kitten")[0]
    assert (hit.source, hit.session, hit.ref, hit.speaker) == ("turn", "pets", "m1", "Ana")
    assert hit.at == datetime(2026, 3, 4, tzinfo=UTC)
    assert [hit.excerpt[start:stop] for start, stop in hit.highlights] == ["kittens"]


def test_meaning_finds_what_shares_no_word(ws, say, chatter, model):
    turn = say("Our puppy chewed through the sofa.")
    assert search(ws, "Which furniture did the dog ruin?")[0].id == turn.id


def test_an_answer_is_found_by_the_question_before_it(ws, say, chatter, either_mode):
    say("What do you do to unwind?", "walk", speaker="Ben")
    answer = say("Pottery, mostly.", "walk", speaker="Ana")
    assert search(ws, "How does Ana unwind?")[0].id == answer.id


def test_keywords_put_the_text_that_holds_them_first(ws, say, either_mode):
    say("Is E4012 bad?", "log")
    say("I moved to Lisbon in 2019 with Marta and my 3 cats.", "log", speaker="Ana")
    assert search(ws, "E4012")[0].text == "Is E4012 bad?"


def test_a_date_in_the_query_is_read_from_now(ws, say, either_mode):
    for day in ("2025-05-12", "2026-02-12", "2026-05-12"):
        say("I went hiking in the hills.", on=day)
    for year in (2025, 2026):
        hit = search(ws, "Where did I hike last May?", now=datetime(year, 9, 1, tzinfo=UTC))[0]
        assert (hit.at.year, hit.at.month) == (year, 5)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("東京", "来月、東京へ引っ越します。"),
        ("过敏", "我对花生过敏。"),
        ("부산", "저는 부산에서 일해요."),
        ("Malaga", "Vivo en Málaga."),
        ("retry count", "Set maxRetryCount to five."),
    ],
)
def test_other_scripts_accents_and_identifiers_are_found(ws, say, either_mode, query, text):
    for other in ("今天天气很好。", text, "오늘은 날씨가 좋아요.", "Nothing to see."):
        say(other)
    assert texts(search(ws, query)) == [text]


def test_the_end_of_a_long_turn_is_found_and_shown(ws, say, either_mode):
    say("Nothing much happened on that day. " * 1500 + "The safe is behind the tapestry.")
    (hit,) = search(ws, "tapestry", limit=1)
    assert "tapestry" in hit.excerpt and len(hit.text) > 50_000


def test_any_query_is_safe(ws, chatter, either_mode):
    @settings(max_examples=40)
    @given(st.text() | st.text("\"'*^:()-+{}%_\\ ANDORNEAR\x00\ud800"))
    def ask(query):
        assert len(search(ws, query, limit=3)) <= 3

    ask()
    assert search(ws, "") == search(ws, "🎉") == search(ws, "zzyzx") == []
    assert "guitar" in search(ws, 'NEAR("guitar" OR *) -terms:')[0].text
    assert "guitar" in search(ws, "x" * 1_000_000 + " guitar strings")[0].text


@pytest.mark.parametrize(
    "options",
    [{"source": "turns"}, {"limit": -1}, {"limit": "3"}, {"now": datetime.min}],  # noqa: DTZ901
)
def test_bad_options_are_refused(ws, options):
    with pytest.raises(InputError):
        search(ws, "tea", **options)


def test_each_source_can_be_searched_alone(ws, say, note, either_mode):
    say("The kiln cracked.", "studio")
    say("A new kiln is ordered.", "studio")
    note("The kiln is electric.")
    add_summary(ws, "Talked about the kiln.", ws.clock())
    assert {hit.source for hit in search(ws, "kiln")} == {"fact", "turn", "summary"}
    for source, count in {"fact": 1, "turn": 2, "summary": 1, "session": 1}.items():
        assert [hit.source for hit in search(ws, "kiln", source=source)] == [source] * count


def test_sessions_are_ranked_whole(ws, say, chatter, either_mode):
    say("A bike went past.", "street")
    for text in ("My bike needs a repair.", "The chain broke.", "The shop charged 40 for it."):
        say(text, "workshop")
    hits = search(ws, "What did the bike chain repair cost?", source="session")
    assert [hit.session for hit in hits[:2]] == ["workshop", "street"]


def test_filters_reach_past_better_matches(ws, say, words_only):
    old = say("Some tea was spilt.", "old", on="2020-01-05")
    with ws.db.transaction():
        for number in range(120):
            say(f"Green tea, cup {number}.", "new")
    year = datetime(2021, 1, 1, tzinfo=UTC)
    assert texts(search(ws, "green tea", session="old")) == [old.text]
    assert texts(search(ws, "green tea", until=year)) == [old.text]
    assert len(search(ws, "green tea", since=year, limit=200)) == 120


def test_a_projects_facts_appear_only_there(home, ws, note, tmp_path, either_mode):
    (tmp_path / "shop").mkdir()
    with Workspace(home, project=tmp_path / "shop") as shop:
        note("Deploys go through Argo.", target="memory", project=shop.project)
        record(shop, "s", "user", "Argo is slow today.")
        record(ws, "t", "user", "Argo was a ship.")
        assert len(search(shop, "argo", source="fact")) == 1
        assert search(ws, "argo", source="fact") == []
        assert len(search(ws, "argo", source="fact", everywhere=True)) == 1
        assert {hit.project for hit in search(ws, "argo", project=shop.project)} == {shop.project}


def test_level_and_age_weigh_in(ws, note, words_only):
    long_ago = ws.now() - 900 * DAY
    seared = note("Tea with lemon.", level="seared", said=long_ago)
    new = note("Tea with honey.")
    old = note("Tea with sugar.", said=long_ago)
    faint = note("Tea with milk.", level="faint", said=long_ago)
    assert [hit.id for hit in search(ws, "tea")] == [seared, new, old, faint]


def test_what_was_replaced_is_marked_and_stands_below_its_replacement(ws, say, either_mode):
    say("I live in Berlin.")
    (old,) = dream(ws).learned
    new = correct(ws, old, "Home is Izmir now.")
    first, *rest = search(ws, "Berlin")
    assert (first.source, first.id, first.status) == ("fact", new.id, "active")
    assert {(hit.source, hit.status) for hit in rest} == {
        ("fact", "superseded"),
        ("turn", "superseded"),
    }


def test_the_forgotten_is_marked_and_the_pending_is_left_out(ws, note, words_only):
    forget(ws, note("I play the oboe."))
    note("Probably owns an oboe.", "inferred", pending="doubtful")
    assert [(hit.text, hit.status) for hit in search(ws, "oboe")] == [
        ("I play the oboe.", "forgotten")
    ]
