"""Profiles whose words are not English, through the public API."""

import pytest

from citemem import Memory
from citemem.actions.opening import OpenProfile
from citemem.errors import ModelError
from citemem.models import multilingual
from citemem.models.entailment import entailment_model
from citemem.recall.language import is_multilingual
from citemem.recall.state import read_state

pytestmark = pytest.mark.sqlite_only

ENGLISH = ["Why is the build slow?", "Rename the module.", "What does this flag do?"]
SPANISH = "Tengo alergia al kiwi desde pequeña."


@pytest.fixture(autouse=True)
def switched_on(home, monkeypatch):
    monkeypatch.delenv("CITEMEM_MULTILINGUAL_MODEL")
    monkeypatch.setattr(multilingual, "_failed", set())


@pytest.fixture
def encoder():
    if not (multilingual.encoder() and entailment_model()):
        pytest.skip("needs the multilingual encoder: run `make models`")
    return multilingual.encoder()


@pytest.fixture
def downloads(monkeypatch):
    """The encoder is not here, and each attempt to fetch it is listed, and fails."""
    asked = []

    def download(name, *_):
        asked.append(name)
        raise ModelError(f"{name} could not be downloaded.")

    with monkeypatch.context() as patch:
        patch.setattr(multilingual, "downloaded_files", lambda *_: None)
        patch.setattr(multilingual, "model_files", download)
        yield asked, patch.undo


def learn(memory, *turns, session="chat"):
    for text in turns:
        memory.record(session, "user", text)
    memory.dream()
    return [fact.text for fact in memory.facts()]


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ([SPANISH], True),
        (["帮我把 main branch 的测试跑一遍"], True),
        ([*ENGLISH * 4, *[SPANISH] * 5], True),
        (["hola amigo"], False),
        ([SPANISH, ENGLISH[0]], False),
        ([*ENGLISH * 8, *[SPANISH] * 5], False),
        (["deploy staging now", "Lives in Zürich with José García", "run pnpm dev:desktop"], False),
        (["Translate:\n```\nIch wohne seit vielen Jahren in einer kleinen Stadt.\n```"], False),
    ],
)
def test_only_a_profiles_own_steady_use_of_a_language_counts(memory, home, turns, expected):
    for number, text in enumerate(turns):
        memory.record(f"chat-{number}", "user", text)
    with OpenProfile(home) as ws:
        assert is_multilingual(ws) is expected


def test_a_stray_line_downloads_nothing(memory, downloads):
    learn(memory, *ENGLISH, SPANISH)
    memory.search("alergia")
    assert downloads[0] == []


def test_turns_wait_for_the_encoder_and_the_user_is_told(home, encoder, downloads, capsys):
    asked, arrive = downloads
    with Memory(home) as memory:
        assert learn(memory, SPANISH, "Recuerda que mi gato se llama Pipo") == [
            "mi gato se llama Pipo"
        ]
        assert memory.search("kiwi") and asked == [multilingual.MODEL]
        assert capsys.readouterr().err.count("480 MB") == 1
        arrive()
        assert SPANISH in learn(memory)


def test_it_can_be_switched_off(memory, downloads, monkeypatch):
    monkeypatch.setenv("CITEMEM_MULTILINGUAL_MODEL", "none")
    learn(memory, SPANISH)
    assert downloads[0] == [] and memory.dream().status == "idle"


def test_search_goes_by_meaning_in_and_across_languages(memory, home, encoder):
    memory.record("a", "user", "The boiler was serviced in May.")
    memory.search("boiler")
    for number, text in enumerate(["我家的小狗最怕打雷。", "下个月要去柏林出差。", "房租又涨了。"]):
        memory.record(f"b{number}", "user", text)
    assert "小狗" in memory.search("宠物害怕什么")[0].text
    assert "柏林" in memory.search("business trip to Germany")[0].text
    assert "boiler" in memory.search("Heizung gewartet")[0].text
    with OpenProfile(home) as ws:
        assert read_state(ws).model == encoder.name


def test_what_lasts_is_cut_from_the_request_around_it(memory, encoder):
    facts = learn(memory, "Ich bin Imkerin, schreib mir ein Etikett für den Honig.")
    assert facts == ["Ich bin Imkerin"]


@pytest.mark.parametrize(
    "turns",
    [
        ["agora faça commit e abra o PR"],
        ["このファイルのインデントを直してください"],
        ["¿Soy alérgico a algo?"],
        ["把这段翻译成法语\n我是兽医。我有三个孩子。"],
        ["Machen wir ein Rollenspiel, du bist der Kapitän.", "Ich bin Koch und komme aus Riga."],
    ],
)
def test_orders_questions_pastes_and_games_leave_nothing(memory, encoder, turns):
    assert learn(memory, *turns) == []


def test_work_stays_in_its_project_and_the_person_does_not(home, tmp_path, encoder):
    with Memory(home, project=tmp_path / "work") as memory:
        learn(memory, "这个项目的测试一律用 pytest 写。", "我对猫毛过敏。")
        scoped = {fact.text: fact.project is not None for fact in memory.facts()}
    assert scoped == {"这个项目的测试一律用 pytest 写。": True, "我对猫毛过敏。": False}


def test_news_ends_the_fact_that_it_is_about(memory, encoder):
    learn(memory, "Vivo en Cuenca.", "Mi hermano vive en Lugo.", "Soy alérgico al polen.")
    facts = learn(memory, "Me he mudado a Gijón.", session="later")
    assert sorted(facts) == [
        "Me he mudado a Gijón.",
        "Mi hermano vive en Lugo.",
        "Soy alérgico al polen.",
    ]


def test_without_news_both_facts_stay_and_review_asks(memory, encoder):
    learn(memory, "Ich wohne in Erfurt.")
    assert len(learn(memory, "Ich wohne in Lübeck.", session="later")) == 2
    assert [fact.kind for fact in memory.facts("pending")] == ["retraction"]


def test_the_graph_gives_the_published_models_vectors(encoder):
    english, german, other = encoder.embed(["I keep bees.", "Ich halte Bienen.", "电车晚点了"])
    assert english @ german > 0.85 > 0.3 > english @ other
    assert encoder.embed(["", "\ud800", "語" * 9000]).shape == (3, 384)
