import json
import sqlite3
from datetime import timedelta

import pytest
from residue import holders
from scripted_model import proposing
from talking import facts, propose, say, teach, texts

from citemem.actions.editing import correct, remember
from citemem.actions.fork import fork
from citemem.actions.freeze import freeze, unfreeze
from citemem.actions.rollback import rollback
from citemem.actions.undo import undo
from citemem.documents import rebuilding
from citemem.documents.sync import sync
from citemem.documents.version_line import without_version
from citemem.erase import job
from citemem.erase import run as erasing
from citemem.erase.run import plan, resume, unfinished
from citemem.erase.scan import Needles, in_git
from citemem.errors import BusyError, ConflictError, InputError, NotFoundError
from citemem.gate.proposal import Proposal, Quote
from citemem.learn.compaction import compact
from citemem.learn.dream import dream
from citemem.ledger import cache
from citemem.ledger.facts import get_fact
from citemem.recall import index
from citemem.store.workspace import Workspace
from citemem.text.words import BLANK
from citemem.transcript import spool
from citemem.transcript.align import Aligner
from citemem.transcript.sessions import Session
from citemem.transcript.turns import Incoming, list_turns

SECRET = "My therapist is Dr. Quillfeather."
WORD = "quillfeather"


def erase(ws, **what):
    return erasing.erase(ws, plan(ws, **what))


def turns(ws, session=None):
    return [turn.text for turn in list_turns(ws.db, session)]


def edit(ws, old, new, name="USER.md"):
    file = ws.folder / name
    file.write_text(file.read_text().replace(old, new) if old else file.read_text() + new)


@pytest.fixture
def told(ws):
    say(ws, f"{SECRET} Can you plan my week?")
    say(ws, "Sure. Tuesday stays free for QUILLFEATHER's session.", role="assistant")
    say(ws, '{"note":"10:00\\nquillfeather_visit"}', role="tool", session="other")
    say(ws, "Is Quillfeather away in June?", session="other")
    teach(ws, "I prefer green tea.")
    compact(ws, "chat")
    index.catch_up(ws)
    return next(fact.id for fact in facts(ws) if fact.text == SECRET)


def test_deleted_text_does_not_survive_in_any_byte(ws, home, told):
    before = turns(ws)
    assert "profiles/default/.git" in holders(home, WORD)
    report = erase(ws, fact=told)
    assert holders(home, WORD, "therapist") == []
    assert (report.complete, report.facts, report.turns) == (True, (told,), 4)
    assert list(map(len, turns(ws))) == list(map(len, before))
    assert turns(ws)[0].endswith(f"{BLANK} Can you plan my week?")
    assert texts(ws) == ["I prefer green tea."]
    assert cache.differences(ws.db) == rebuilding.check(ws) == index.check(ws) == []


def test_a_preview_changes_nothing(ws, told):
    before = turns(ws)
    preview = plan(ws, fact=told).preview
    assert [fact.text for fact in preview.facts] == [SECRET]
    assert "USER.md" in preview.files
    assert turns(ws) == before
    assert SECRET in texts(ws)


def test_it_stays_gone_after_dream_rollback_and_undo(ws, home, clock, told):
    moment = clock()
    change = erase(ws, fact=told).change
    with pytest.raises(ConflictError, match="cannot be undone"):
        undo(ws, change.id)
    dream(ws)
    compact(ws, "chat")
    freeze(ws)
    rollback(ws, moment)
    unfreeze(ws)
    assert get_fact(ws.db, told).status == "erased"
    assert holders(home, WORD) == []


@pytest.mark.parametrize("session", ["export", "renamed"])
@pytest.mark.parametrize("dated", [True, False])
def test_a_changed_export_does_not_bring_it_back(ws, home, clock, session, dated):
    at = clock() - timedelta(days=9) if dated else None
    first = [Incoming("user", SECRET, at), Incoming("assistant", "Say hi to Quillfeather!", at)]
    Aligner(ws, Session("export")).add(first)
    dream(ws)
    erase(ws, fact=facts(ws)[0].id)
    again = [Incoming("user", f"Hello.  {SECRET.lower()}\nI prefer green tea.", at), first[1]]
    Aligner(ws, Session(session)).add(again)
    dream(ws)
    assert texts(ws) == ["I prefer green tea."]
    assert holders(home, WORD) == []


def test_saying_it_again_later_brings_it_back(ws, told):
    erase(ws, fact=told)
    teach(ws, SECRET)
    assert SECRET in texts(ws)


def test_a_dream_in_flight_does_not_bring_it_back(ws, home, clock, scripted):
    fact, turn = remember(ws, SECRET), say(ws, SECRET)

    def erase_meanwhile(request):
        with Workspace(home, clock=clock) as other:
            erase(other, fact=fact.id)
        return proposing(Proposal("Sees Dr. Quillfeather", (Quote(turn.id, SECRET),)))

    scripted.then(erase_meanwhile)
    scripted.always(proposing())
    dream(ws)
    assert facts(ws) == facts(ws, "pending") == []
    assert holders(home, WORD) == []


def test_a_summary_in_flight_does_not_bring_it_back(ws, home, clock, scripted):
    fact = remember(ws, SECRET)
    say(ws, f"{SECRET} I need a plan for the week.")

    def erase_meanwhile(request):
        with Workspace(home, clock=clock) as other:
            erase(other, fact=fact.id)
        return "The user sees Dr. Quillfeather."

    scripted.then(erase_meanwhile)
    scripted.always("The user needs a plan.")
    compact(ws, "chat")
    assert holders(home, WORD) == []


def test_a_models_reply_and_proposals_go_whatever_their_words(ws, home, scripted):
    turn = say(ws, SECRET)
    quotes = (Quote(turn.id, SECRET),)
    guess = "The user's therapist treats a psychiatric condition."
    scripted.then(proposing(Proposal(SECRET, quotes), Proposal(guess, quotes, note=True)))
    dream(ws)
    assert texts(ws, "pending") == [guess]
    erase(ws, fact=facts(ws)[0].id)
    assert holders(home, WORD, "psychiatric") == []


def test_every_version_of_a_reworded_fact_goes(ws, home):
    fact = remember(ws, "My locker code is marzipan-4821 at the gym.")
    edit(ws, "marzipan-4821", "nougatine-9377")
    sync(ws)
    assert get_fact(ws.db, fact.id).text.endswith("nougatine-9377 at the gym.")
    erase(ws, fact=fact.id)
    assert holders(home, "marzipan", "nougatine") == []


def test_a_name_goes_from_the_wording_that_was_corrected_too(ws, home):
    old = remember(ws, "My dentist is Dr. Quillfeather.")
    erase(ws, fact=correct(ws, old.id, SECRET).id)
    assert texts(ws) == []
    assert holders(home, WORD) == []


def test_erasing_an_old_fact_leaves_its_successor(ws, home):
    old = remember(ws, "My locker code is marzipan.")
    correct(ws, old.id, "My locker code is nougatine.")
    erase(ws, fact=old.id)
    assert texts(ws) == ["My locker code is nougatine."]
    assert holders(home, "marzipan") == []


def test_a_fact_that_shares_words_stays_with_its_evidence_and_is_listed(ws):
    teach(ws, "I live in Berlin. My sister lives in Berlin.")
    say(ws, "So you live in Berlin! And your sister lives in Berlin.", role="assistant")
    mine, hers = facts(ws)
    report = erase(ws, fact=mine.id)
    assert facts(ws) == [hers]
    assert turns(ws)[1] == "So you ████ in ██████! And your sister lives in Berlin."
    assert [(each.source, each.id) for each in report.paraphrases] == [
        ("fact", hers.id),
        ("turn", 2),
        ("turn", 2),
    ]
    assert report.complete


def test_two_facts_from_one_sentence_are_erased_apart(ws, home):
    turn = say(ws, "I live in Ljubljana and I work at Initech.")
    gone = propose(ws, "I live in Ljubljana", turn).fact
    kept = propose(ws, "I work at Initech", turn).fact
    erase(ws, fact=gone)
    assert "I work at Initech" in get_fact(ws.db, kept).evidence[0].quote
    assert holders(home, "ljubljana") == []


def test_a_fact_that_quotes_the_words_loses_only_them(ws, home):
    fact = remember(ws, SECRET)
    remember(ws, "Book Tuesdays: my therapist is Dr. Quillfeather, and she is strict.")
    erase(ws, fact=fact.id)
    assert texts(ws) == [f"Book Tuesdays: {BLANK * 32}, and she is strict."]
    assert holders(home, WORD) == []


def test_a_word_of_much_other_talk_stays_there_and_is_reported(ws):
    teach(ws, "I prefer Python for scripts.")
    for number in range(30):
        say(ws, f"Python raised error {number}.", role="tool", session="work")
    report = erase(ws, fact=facts(ws)[0].id)
    assert BLANK not in "".join(turns(ws, "work"))
    assert report.words_left == (("Python", 30),)
    assert (len(report.paraphrases), report.complete, report.nothing_left) == (30, True, False)


def test_what_a_name_is_given_to_stays_in_other_talk(ws, home, told):
    say(ws, "Can you recommend a speech therapist?", session="work")
    erase(ws, fact=told)
    assert turns(ws, "work") == ["Can you recommend a speech therapist?"]
    assert holders(home, WORD) == []


def test_a_short_word_goes_from_the_conversation_that_said_it(ws):
    for text in ("I'm gay.", "Anyway, lunch.", "Any gay bars nearby?"):
        say(ws, text)
    say(ws, "Who sang Enola Gay?", session="quiz")
    erase(ws, fact=remember(ws, "I'm gay.").id)
    assert turns(ws)[2:] == [f"Any {BLANK * 3} bars nearby?", "Who sang Enola Gay?"]


def test_the_scan_of_git_reads_inside_packed_deltas(ws):
    for number in range(20):
        remember(ws, f"I keep box {number} in the attic, under the old blankets.")
    remember(ws, "I keep " + "many " * 22 + "quillfeathers, and a Quillfeather.")
    rebuilding.rebuild(ws)
    assert in_git(ws.folder / ".git", Needles(["quillfeathers"]))
    assert not in_git(ws.folder / ".git", Needles(["xylophone"]))


def test_a_waiting_turn_that_gives_another_value_is_still_learned(ws):
    teach(ws, "My favourite pastry is marzipanroll.")
    say(ws, "My favourite pastry is nougatine.", session="later")
    erase(ws, fact=facts(ws)[0].id)
    dream(ws)
    assert texts(ws) == ["My favourite pastry is nougatine."]


def test_a_hand_written_file_keeps_every_other_byte(ws, home):
    sync(ws)
    text = f"# Me\r\n\r\n## Quillfeather\r\n\r\n* {SECRET}\r\n* I prefer tea.\r\n"
    (ws.folder / "USER.md").write_bytes(text.encode("utf-16"))
    sync(ws)
    erase(ws, fact=facts(ws)[0].id)
    left, _ = without_version((ws.folder / "USER.md").read_bytes().decode("utf-16"))
    assert left == f"# Me\r\n\r\n## {BLANK * 12}\r\n\r\n* I prefer tea.\r\n"
    assert holders(home, WORD) == []


def test_a_held_edit_loses_the_words_and_keeps_the_rest(ws, home, told):
    freeze(ws)
    edit(ws, "", "- I cycle to work.\n- Quillfeather\n")
    assert erase(ws, fact=told).complete
    assert holders(home, WORD) == []
    unfreeze(ws)
    assert texts(ws) == ["I prefer green tea.", "I cycle to work."]


def test_leftovers_backups_and_spooled_turns_are_reached(ws, home, clock, told):
    (ws.folder / ".USER.md.4194304.tmp").write_text(SECRET)
    (ws.folder / "USER.md~").write_text(f"- {SECRET}\n- I prefer tea.\n", encoding="utf-16")
    planned = plan(ws, fact=told)
    spool.keep(ws.folder, spool.Held("codex", "late", "user", SECRET, clock().isoformat()))
    (ws.folder / spool.FOLDER / "1.unreadable").write_text("{" + SECRET)
    assert erasing.erase(ws, planned).complete
    assert holders(home, WORD) == []
    assert (ws.folder / "USER.md~").read_text(encoding="utf-16") == "- I prefer tea.\n"


def test_what_is_not_ours_is_named_and_left(ws, told):
    guidance = ws.folder / "prompts" / "dream.md"
    guidance.parent.mkdir(exist_ok=True)
    guidance.write_text("Never mention Quillfeather.")
    say(ws, SECRET, session="notes", host="codex")
    report = erase(ws, fact=told)
    assert report.complete
    assert set(report.unreached) >= {
        str(guidance),
        "codex's own copy of the conversation",
    }
    assert guidance.read_text() == "Never mention Quillfeather."


def test_a_session_loses_a_telling_name_and_is_still_found_by_it(ws, home, told):
    export = [Incoming("user", "Which bus goes to the clinic?")]
    Aligner(ws, Session("Visiting Quillfeather")).add(export)
    erase(ws, fact=told)
    Aligner(ws, Session("Visiting Quillfeather")).add(export)
    say(ws, "Thanks.", session="Visiting Quillfeather")
    assert turns(ws, "Visiting Quillfeather") == [export[0].text, "Thanks."]
    assert holders(home, WORD) == []


def test_residue_that_cannot_be_blanked_is_no_success(ws, told):
    swap = ws.folder / ".USER.md.swp"
    swap.write_bytes(b"b0VIM\xff\xfe " + SECRET.encode())
    report = erase(ws, fact=told)
    assert (report.complete, report.residue) == (False, (str(swap),))


def test_another_profile_is_not_touched(ws, home, told):
    with Workspace(home, profile="default@example") as other:
        remember(other, SECRET)
        erase(ws, fact=told)
        assert texts(other) == [SECRET]


def test_forked_archives_are_reached(ws, home, told):
    archive = fork(ws)
    report = erase(ws, fact=remember(ws, SECRET).id)
    assert (report.complete, report.archives) == (True, (archive,))
    assert holders(home, WORD) == []


def test_a_fact_that_only_an_archive_has_is_erased_by_its_number(ws, home, told):
    fork(ws)
    assert erase(ws, fact=told).complete
    assert holders(home, WORD) == []


def test_a_session_goes_with_what_rests_on_it_alone(ws, home):
    teach(ws, f"{SECRET} I prefer green tea. What rhymes with xylophone?", session="private")
    teach(ws, "I prefer green tea.", session="open")
    compact(ws, "private")
    index.catch_up(ws)
    assert erase(ws, session="private").complete
    assert set(turns(ws, "private")[0]) == {BLANK}
    [kept] = facts(ws)
    assert [(e.session, e.quote) for e in kept.evidence] == [("open", "I prefer green tea.")]
    assert holders(home, WORD, "xylophone") == []


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ("QUILLFEATHER", "see quillfeathers"),
        ("花生", "我不吃花生酱"),
        ("100%_a.b(", "x 100%_a.b( y"),
    ],
)
def test_matching_text_goes_wherever_it_stands(ws, home, asked, said):
    say(ws, said, role="tool")
    say(ws, "100 apples, a b", role="tool")
    index.catch_up(ws)
    assert erase(ws, matching=asked).complete
    assert holders(home, asked) == []
    assert turns(ws)[1] == "100 apples, a b"


@pytest.mark.parametrize(
    "step",
    [
        (index, "purge"),
        (rebuilding, "rebuild"),
        (erasing, "_in_archives"),
        (job, "drop_words"),
        (erasing, "_scrub"),
        (job, "close"),
    ],
    ids=lambda step: step[1],
)
def test_an_interrupted_erasure_resumes(ws, home, told, monkeypatch, step):
    def die(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(*step, die)
        erase(ws, fact=told)
    with Workspace(home) as later:
        assert unfinished(later.db)
        assert resume(later).complete
        assert resume(later) is None
    assert holders(home, WORD) == []


@pytest.mark.sqlite_only
def test_a_reader_that_holds_the_log_up_is_no_success(ws, home, told):
    reader = sqlite3.connect(ws.folder / "memory.db", isolation_level=None)
    reader.execute("BEGIN")
    reader.execute("SELECT COUNT(*) FROM turns").fetchall()
    with Workspace(home, timeout=0.05) as hasty, pytest.raises(BusyError, match="--resume"):
        erase(hasty, fact=told)
    reader.close()
    assert resume(ws).complete
    assert holders(home, WORD) == []


@pytest.mark.sqlite_only
def test_the_scan_sees_what_a_skipped_scrub_leaves(ws, told, monkeypatch):
    monkeypatch.setattr(ws.db, "scrub", lambda: None)
    assert erase(ws, fact=told).residue == (str(ws.folder / "memory.db-wal"),)


@pytest.mark.parametrize(
    ("what", "error"),
    [
        ({}, InputError),
        ({"fact": 1, "session": "chat"}, InputError),
        ({"matching": " a%"}, InputError),
        ({"matching": "x" * 3000}, InputError),
        ({"fact": "1"}, InputError),
        ({"fact": 99}, NotFoundError),
        ({"session": "none"}, NotFoundError),
    ],
)
def test_a_bad_request_is_refused(ws, what, error):
    with pytest.raises(error):
        plan(ws, **what)


def test_the_command_asks_and_enter_cancels(cli, home):
    cli("remember", SECRET)
    assert "Nothing was erased" in cli("erase", 1, input="\n").output
    assert json.loads(cli("erase", 1, "--dry-run", "--json").stdout)["facts"][0]["text"] == SECRET
    assert json.loads(cli("erase", 1, "--yes", "--json").stdout)["complete"]
    assert "nothing to erase" in cli("erase", 1).output
    assert holders(home, WORD) == []
