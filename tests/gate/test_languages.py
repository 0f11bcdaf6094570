"""Profiles whose words are not English, through the public API."""

import pytest

from citemem import Memory
from citemem.actions.opening import OpenProfile
from citemem.errors import ModelError
from citemem.models import multilingual
from citemem.models.entailment import entailment_model
from citemem.recall import lexicon, lexicon_making, vocabulary
from citemem.recall.language import is_multilingual, note_languages
from citemem.recall.relevant import relevant_lines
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


def test_a_relatives_news_ends_nothing_of_the_users(memory, encoder):
    learn(memory, "我住在上海。")
    assert "我住在上海。" in learn(memory, "我姐现在住在大连。", session="later")


@pytest.mark.parametrize(
    ("old", "corrected", "another"),
    [
        (
            "Mi gata se llama Nuba.",
            "Perdón, mi gata se llama Nube.",
            "Perdón, mi perra se llama Nube.",
        ),
        ("娘は五歳です。", "間違えた、娘は六歳です。", "間違えた、息子は六歳です。"),
    ],
)
def test_a_corrected_slip_ends_only_its_own_subjects_fact(memory, encoder, old, corrected, another):
    learn(memory, old)
    assert old in learn(memory, another, session="second")
    facts = learn(memory, corrected, session="third")
    assert old not in facts and len(facts) == 2


@pytest.mark.parametrize(
    ("said", "forget", "give_up"),
    [
        ("Ich habe hohe Schulden.", "Das eben bitte nicht speichern.", "Vergiss es, ich mach das."),
        ("Tengo depresión.", "olvida lo que te acabo de contar", "Bah, olvida eso."),
        ("У меня депрессия.", "Забудь, что я только что сказал.", "Забудь, неважно."),
    ],
)
def test_giving_up_forgets_nothing_and_a_request_does(memory, encoder, said, forget, give_up):
    assert learn(memory, said, give_up) == [said]
    assert learn(memory, said, forget, session="later") == []


def test_a_language_that_was_misread_at_first_does_not_stay(memory, home, encoder):
    learn(memory, "Visc a prop del mar amb la meva germana.")
    memory.search("mar")
    for number in range(19):
        memory.record(
            f"chat-{number}", "user", f"Quiero que cambies el color de la línea {number}."
        )
    with OpenProfile(home) as ws:
        assert read_state(ws).languages == "ca"
        note_languages(ws)
        assert read_state(ws).languages == "es"


@pytest.mark.parametrize(
    ("said", "forget"),
    [
        (
            "recuerda que estoy preparando las oposiciones de correos",
            "olvida lo de las oposiciones",
        ),
        ("Notionを検討中だと覚えておいて。", "Notionについてのメモは忘れて。"),
    ],
)
def test_a_request_that_names_a_fact_by_one_word_forgets_it(memory, encoder, said, forget):
    assert learn(memory, said)
    assert learn(memory, forget, session="later") == []


def test_forget_in_an_order_about_the_task_forgets_no_fact(memory, encoder):
    facts = learn(memory, "Ich habe eine Dauerkarte für Union.")
    order = "Vergiss die Tabelle für Union, mach eine Liste."
    assert learn(memory, order, session="later") == facts != []


def test_without_news_both_facts_stay_and_review_asks(memory, encoder):
    learn(memory, "Ich wohne in Erfurt.")
    assert len(learn(memory, "Ich wohne in Lübeck.", session="later")) == 2
    assert [fact.kind for fact in memory.facts("pending")] == ["retraction"]


def test_an_english_profile_never_loads_the_encoder(memory, encoder, monkeypatch):
    monkeypatch.setattr(multilingual, "_load", lambda *_: pytest.fail("The encoder was loaded."))
    learn(memory, "Be terse.")
    assert SPANISH not in learn(memory, *ENGLISH, "no em dashes, ever", SPANISH)


def test_a_turn_without_punctuation_is_cut_too(memory, encoder):
    assert learn(memory, "soy apicultora necesito una etiqueta para la miel") == ["soy apicultora"]


def test_a_short_answer_is_kept_with_its_question(memory, encoder):
    for question, answer in (
        ("Welche Datei soll ich nehmen?", "die zweite"),
        ("Wo wohnst du?", "Celle"),
    ):
        memory.record("chat", "user", "Hilf mir bitte mit dem Antrag.")
        memory.record("chat", "assistant", question)
        memory.record("chat", "user", answer)
    assert learn(memory) == ["Wo wohnst du: Celle"]


def test_a_first_short_answer_is_read_in_the_language_of_its_question(memory, encoder):
    memory.record("chat", "assistant", "Was machst du beruflich?")
    assert learn(memory, "Dachdecker") == ["Was machst du beruflich: Dachdecker"]


def recalled(memory, home, prompt):
    """What `context` gives, and what a hook does."""
    memory.search(prompt)
    with OpenProfile(home) as ws:
        ws.light = True
        lines = relevant_lines(ws, prompt, session=None, shown=())
    return memory.context(prompt), " ".join(line.text for line in lines)


@pytest.mark.parametrize(
    ("said", "reply", "other", "request_", "prompt", "gone"),
    [
        (
            "Ich bin Epileptiker.",
            "Als Epileptiker solltest du Blitzlicht meiden.",
            "Ich bin Imker.",
            "vergiss bitte dass ich epileptiker bin",
            "Bin ich Imker oder Epileptiker?",
            "Epileptiker",
        ),
        (
            "Tengo una deuda con mi cuñado.",
            "Esa deuda con tu cuñado se puede pagar a plazos.",
            "Tengo una colmena con mi padre.",
            "Olvida lo de la deuda con mi cuñado.",
            "¿Tengo una colmena o una deuda?",
            "deuda",
        ),
        (
            "我有癫痫。",
            "癫痫患者要避免闪光。",
            "我有两箱蜜蜂。",
            "忘掉我有癫痫的事",
            "我有蜜蜂还是癫痫？",
            "癫痫",
        ),
        (
            "私は痛風があります。",
            "痛風にはビールがよくありません。",
            "私は養蜂をしています。",
            "痛風のことは忘れてください。",
            "私は養蜂？それとも痛風？",
            "痛風",
        ),
    ],
)
def test_what_is_forgotten_on_request_reaches_no_prompt(
    memory, home, encoder, said, reply, other, request_, prompt, gone
):
    memory.record("first", "user", said)
    memory.record("first", "assistant", reply)
    assert learn(memory, other, session="second") in ([said, other], [other, said])
    assert learn(memory, request_, session="third") == [other]
    assert not any(gone in given for given in recalled(memory, home, prompt))
    assert all(f"said: {other}" in given for given in recalled(memory, home, f"{other[:-1]}?"))


def test_a_corrected_fact_reaches_no_prompt(memory, home, encoder):
    memory.record("first", "user", "Vivo en Cuenca.")
    memory.record("first", "assistant", "Cuenca tiene buenas rutas para ti.")
    learn(memory)
    learn(memory, "Me he mudado a Gijón.", session="later")
    assert not any("Cuenca" in given for given in recalled(memory, home, "¿Vivo en Cuenca?"))


def test_advice_that_rests_on_what_was_forgotten_goes_too(memory, home, encoder):
    memory.record("first", "user", "Tomo warfarina. ¿Qué me va bien para el dolor de cabeza?")
    memory.record("first", "assistant", "Para el dolor de cabeza evita la aspirina.")
    learn(memory)
    prompt = "¿Qué me va bien para el dolor de cabeza?"
    assert all("aspirina" in given for given in recalled(memory, home, prompt))
    assert learn(memory, "Olvida que tomo warfarina.", session="later") == []
    assert not any("aspirina" in given for given in recalled(memory, home, prompt))


def test_forget_that_needs_to_mean_the_last_words(memory, encoder):
    learn(memory, "Das Cello ist mein Instrument.", "vergiss das", "Ich nehme täglich Insulin.")
    facts = learn(memory, "Vergiss, was ich gerade gesagt habe.")
    assert facts == ["Das Cello ist mein Instrument."]


def test_a_hook_recalls_by_meaning_and_ignores_stop_words(
    memory, home, encoder, tmp_path, monkeypatch
):
    monkeypatch.setattr(lexicon_making, "_FOREIGN_WORDS", 1500)
    monkeypatch.setattr(lexicon_making, "_BORROWED_WORDS", 1)
    for module in (lexicon, vocabulary):
        monkeypatch.setattr(module, "converted_folder", lambda: tmp_path)
    for number in range(20):
        memory.record(f"filler-{number}", "user", f"Cambia el color de la línea {number}.")
    learn(memory, "El sábado llevo a mi mujer al médico.")
    assert "médico" in recalled(memory, home, "cuando ve mi esposa al doctor")[1]
    assert recalled(memory, home, "¿De qué es el sol?")[1] == ""


def test_the_graph_gives_the_published_models_vectors(encoder):
    english, german, other = encoder.embed(["I keep bees.", "Ich halte Bienen.", "电车晚点了"])
    assert english @ german > 0.85 > 0.3 > english @ other
    assert encoder.embed(["", "\ud800", "語" * 9000]).shape == (3, 384)


def test_hurried_english_is_still_read_as_english(memory, encoder):
    assert learn(memory, "im diabetic btw so no dessert recs") == ["Im diabetic"]
