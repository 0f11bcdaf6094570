import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citemem.text.private import (
    is_back_on_the_record,
    is_off_the_record,
    off_the_record,
    without_private,
)

pytestmark = pytest.mark.no_database

REQUESTS = """\
Off the record, I take lithium.
off the record i take lithium
OFF-THE-RECORD: I take lithium
**Off the record** I take lithium
Off the record — the firm is being sold.
off the record the firm is being sold
I take lithium (off the record).
I take lithium, but that's off the record.
I take lithium off the record
This is strictly off the record. I take lithium.
I'm telling you this off the record: I take lithium.
Please keep this off the record, I take lithium.
Keep this between us: I take lithium.
Just between you and me, I take lithium.
This stays between us. I take lithium.
Don't remember this: I take lithium.
Don’t remember this, but I take lithium.
dont remember this i take lithium
Please do not remember this. I take lithium.
I take lithium but please don't remember that.
I take lithium. Don't remember it.
I take lithium. Don't save that.
I take lithium, no need to store this.
Do not save or remember any of this: the firm is being sold.
I don't want you to remember this, but I take lithium.
I'd rather you didn't remember this. I take lithium.
Don't store this in your memory: the firm is being sold.
Don't remember what I'm about to say: I take lithium.
Can you not remember this? I take lithium.
Don't put this in your memory, I'm pregnant.
Do not commit this to memory: I'm pregnant.
Don't put this in your long-term memory: I'm pregnant.
I don't want you to add this message to your memory. I'm pregnant.
Never commit the following to memory: I'm pregnant.
Don't remember this info: I'm pregnant
Don't make a note of this, I'm pregnant.
Don't save this: I lied about the database outage.
I'm leaving my job next month. Don't save that.
If you don't mind, keep this off the record: I take lithium.
Off the record, I broke the build script.
Off the record Sarah is leaving
thanks, off the record layoffs start on Monday
off the record is it legal to record my boss
Sarah is leaving off the record
keep this off the record Marta failed her probation
dont remember this Jonas has a drinking problem
just between us the merger is off
Hmm, don't remember this. Is lithium safe?
I made an appointment about my biopsy, don't save it.
Speichere das nicht, ich bin schwanger.
이건 기억하지 마. 나 임신했어
Merk dir das nicht: ich nehme Lithium.
不要记住这个：我在吃锂盐。""".splitlines()
ORDINARY = """\
I don't remember this function.
I don't remember this.
I really don't remember that, sorry.
Why don't you remember this?
You don't remember this?
I saw the film but don't remember it.
Don't remember this function being so slow.
Forget my address.
Don't remember that I live in Oslo.
Please don't remember my address.
Forget that I live in Oslo, don't store it.
What does "off the record" mean?
What does off the record mean in journalism?
The senator spoke off the record.
He told me off the record that it was sold.
Off the record conversations are common in politics.
I wiped the dust off the record player.
This is not off the record.
For the record, I live in Oslo.
Generate the file but don't save it.
Don't save this file.
Don't store this in memory, stream the rows.
Don't log this error twice.
don't save this file yet
don't log this error
I'm still editing, don't save it.
Write me a draft, don't save it.
I want to look first. Don't save it, just print it.
Don't store this, compute it on the fly.
The token is sensitive so don't log it. My handler is in auth.py
Create a repo for me, keep it private.
Hash my password, don't store it.
Don't log this message, it's too noisy.
Don't keep this bit, rewrite it.
Don't save the following: node_modules, dist
If the user is anonymous, don't save this conversation.
When we're off the record, the app should skip logging.
Between us, we have three cars.
Hmm, don't remember that. Which one was it?
I want to get a speeding ticket off the record
Off the record is a term that journalists use loosely.
Off the record in journalism means what?
My podcast is called Off the Record
My source will only speak off the record
The judge said, off the record, that we should settle.
We are off the record pace by ten seconds.
Don't remember this Python function being so slow.
Hmm, don't remember this. Did I write it?
I made a playlist for the party, keep it private.
Don't keep this, I liked the first version more.
The rent is split, it's between us.
Speichere das nicht, zeig mir nur den Diff.
Unter uns, im Erdgeschoss, wohnt eine Familie.
不要保存这个，先给我看看
Make the method static and keep it private.
The difference between us and them is price.
Translate: "Off the record, I take lithium."
```\\n# don't remember this\\n```""".splitlines()


@pytest.mark.parametrize("text", REQUESTS)
def test_a_request_covers_its_own_message(text):
    assert off_the_record(text) == "this"


@pytest.mark.parametrize(
    ("usual", "other"), [(" ", "\u00a0"), (" ", "  "), (" ", "\t"), ("'", "‘"), ("-", "\u2011")]
)
def test_a_request_counts_however_it_is_typeset(usual, other):
    assert [text for text in REQUESTS if not is_off_the_record(text.replace(usual, other))] == []


@pytest.mark.parametrize("text", ORDINARY)
def test_other_uses_of_the_words_are_no_request(text):
    assert not is_off_the_record(text.replace("\\n", "\n"))


@pytest.mark.parametrize(
    ("text", "reach"),
    [
        ("Can I tell you something off the record?", "next"),
        ("Don't remember what I'm about to say.", "next"),
        ("Off the record:", "next"),
        ("Let's go off the record.", "onwards"),
        ("Can we go off the record for a second?", "onwards"),
        ("This conversation is off the record. I take lithium.", "onwards"),
        ("From now on, don't remember anything I say.", "onwards"),
        ("Oops, that was off the record.", "previous"),
        ("Please don't remember that.", "previous"),
        ("Don't remember what I just said.", "previous"),
    ],
)
def test_a_request_may_be_about_other_messages(text, reach):
    assert off_the_record(text) == reach


def test_going_back_on_the_record():
    assert is_back_on_the_record("OK, back on the record. I keep bees.")
    assert not is_back_on_the_record("I put the needle back on the record player.")


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("I see <private>Dr Aho</private> today.", "I see [redacted] today."),
        ("<PRIVATE>One.\r\nTwo.</Private> I keep bees.", "[redacted]. I keep bees."),
        ("a <private>b <private>c</private> d</private> e", "a [redacted] e"),
        ("a <private>b</private> c <private>d</private>", "a [redacted] c [redacted]"),
        ("I keep bees. <private> never closed", "I keep bees. [redacted]"),
        ("my dose is <private>900 mg<private>", "my dose is [redacted]"),
        ("Maven rejects <private>true</private>.", None),
        ("The log says: open <private> failed", None),
        ("Wrap it in `<private>` and `</private>`.", None),
    ],
)
def test_private_parts_are_taken_out(text, kept):
    assert without_private(text) == (kept or text)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(*[st.lists(st.sampled_from(["<private>", "</private>", "word", " ", "\n", "."]))] * 2)
def test_nothing_between_a_pair_of_tags_survives(before, after):
    text = f"{''.join(before)}<private>lithium</private>{''.join(after)}"
    assert "lithium" not in without_private(text)
