import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from citemem import Memory
from citemem.actions.delete_profile import delete_profiles
from citemem.actions.editing import set_level
from citemem.config import Config
from citemem.models import embedding, embedding_endpoint
from citemem.recall import vectors
from citemem.recall.index import catch_up, check, purge, rebuild
from citemem.recall.search import search
from citemem.recall.state import index_of, read_state, save_state
from citemem.store.connect import is_shared
from citemem.store.workspace import Workspace


class Endpoint(BaseHTTPRequestHandler):
    """Embeds a text as a bag of its words, taking "automobile" for "car"."""

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.seen += texts
        self.server.keys.add(self.headers["Authorization"])
        step = self.server.script.pop(0) if self.server.script else None
        if callable(step):
            step = step()
        data = [{"index": n, "embedding": self.vector(text)} for n, text in enumerate(texts)]
        self.send_response(step if isinstance(step, int) else 200)
        self.end_headers()
        self.wfile.write(
            step if isinstance(step, bytes) else json.dumps({"data": data[::-1]}).encode()
        )

    def vector(self, text):
        words = text.lower().replace("automobile", "car").strip(".").split()
        places = [zlib.crc32(word.encode()) % self.server.size for word in words]
        return [places.count(place) for place in range(self.server.size)]

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.seen, server.script, server.keys, server.size = [], [], set(), 100
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "openai:bag")
        monkeypatch.setenv("CITEMEM_EMBEDDING_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(embedding_endpoint, "_WAITS", (0,))
        yield server
        server.shutdown()


def blank(ws, word):
    with ws.db.transaction():
        ask = "UPDATE turns SET text = REPLACE(text, :word, :blank) WHERE profile = :p"
        ws.db.run(ask, word=word, blank="█" * len(word))
        ws.db.run("UPDATE profiles SET epoch = epoch + 1 WHERE profile = :p")


def test_an_endpoint_embeds_each_text_once_and_gets_no_other_providers_key(
    ws, say, chatter, endpoint, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai-alone")
    endpoint.script = [429]
    turn = say("Red car.")
    assert search(ws, "automobile")[0].id == search(ws, "automobile")[0].id == turn.id
    assert endpoint.seen.count("Red car.") == 1
    assert endpoint.keys == {None}


@pytest.mark.parametrize("fault", [500, b"<html>", b'{"data": []}', b'{"data": [1]}'])
def test_a_failing_endpoint_leaves_words_and_one_notice(ws, say, endpoint, notices, fault):
    say("Red car.")
    endpoint.script = [fault] * 2
    assert len(search(ws, "car")) == len(search(ws, "car")) == len(notices) == 1
    assert len(search(ws, "automobile")) == 1


def test_a_change_of_model_resumes_and_never_mixes_vectors(
    ws, say, chatter, model, endpoint, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setenv("CITEMEM_EMBEDDING_MODEL", "default")
        catch_up(ws)
    monkeypatch.setattr(vectors, "_BATCH", 2)
    endpoint.script = [None, None, 500]
    catch_up(ws)
    assert index_of(ws).counts() == (5, 2)
    endpoint.seen.clear()
    steps = []
    catch_up(ws, lambda *step: steps.append(step))
    assert steps == [("vectors", 2, 3), ("vectors", 3, 3)] and len(endpoint.seen) == 3
    assert "guitar" in search(ws, "guitar")[0].text


def test_an_endpoint_that_changes_its_vectors_is_reported(ws, say, endpoint, notices):
    say("Red car.")
    catch_up(ws)
    endpoint.size = 50
    say("Blue car.")
    assert len(search(ws, "car")) == 2 and "reindex --all" in notices[0]
    rebuild(ws)
    assert len(search(ws, "automobile")) == 2


def test_vectors_wait_for_a_model_that_is_switched_off(ws, chatter, endpoint, monkeypatch):
    catch_up(ws)
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")
    assert search(ws, "guitar") and index_of(ws).counts() == (5, 5)


def test_a_folder_can_hold_the_model(ws, say, model, tmp_path, monkeypatch):
    from citemem.models.model_files import model_files

    for file in model_files(embedding.DEFAULT_MODEL, embedding.DEFAULT_REVISION):
        (tmp_path / file.name).symlink_to(file)
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", str(tmp_path))
    say("Our puppy barks.")
    assert search(ws, "dog") and read_state(ws).model.startswith(tmp_path.name)


def test_an_erasure_during_embedding_leaves_no_vector_of_the_old_text(home, ws, say, endpoint):
    def erase():
        with Workspace(home) as other:
            blank(other, "car")
            purge(other)

    say("Red car.")
    endpoint.script = [None, erase]
    catch_up(ws)
    assert search(ws, "automobile") == [] and len(search(ws, "red")) == 1


def test_another_process_sees_a_purge_and_new_turns(home, ws, say, endpoint):
    say("Red car.")
    with Workspace(home) as other:
        assert search(other, "automobile")
        blank(ws, "car")
        purge(ws)
        turn = say("Blue car.")
        assert [hit.id for hit in search(other, "automobile")] == [turn.id]


def test_a_warm_search_scores_as_a_new_one_does(home, ws, say, note, chatter, model, clock):
    say("The red car is parked behind the old mill.")
    fact = note("I drive a red car.")

    def pin():
        set_level(ws, fact, "seared")

    def erase():
        blank(ws, "old mill")
        purge(ws)

    def found(workspace):
        return search(workspace, "Where is my red car?", now=clock())

    with Workspace(home) as warm:
        for change in (pin, erase, lambda: say("Now the car is at the garage.", "chat-5")):
            before = found(warm)
            change()
            catch_up(ws)
            with Workspace(home) as new:
                assert found(warm) == found(new) != before


def test_a_warm_search_forgets_a_profile_that_was_deleted_and_begun_again(home, words_only):
    if not is_shared(Config(home)):
        pytest.skip("A profile in SQLite cannot be deleted while it is open.")
    with Memory(home, profile="ann") as warm:
        warm.record("chat", "user", "Red car.")
        assert warm.search("car")
        delete_profiles(home, ["ann"])
        with Memory(home, profile="ann") as new:
            new.record("chat", "user", "Behind the old mill stands a blue car.")
            assert warm.context("blue car") == new.context("blue car")
            assert "blue car" in new.context("blue car")


@pytest.mark.sqlite_only
def test_a_purge_leaves_no_byte_of_a_blanked_word(ws, say, chatter, either_mode):
    say("I take zolpidem nightly.")
    catch_up(ws)
    blank(ws, "zolpidem")
    assert check(ws) == ["search index: 1 entries do not match their text"]
    purge(ws)
    ws.db.scrub()
    assert not any(b"olpidem" in file.read_bytes() for file in ws.folder.glob("memory.db*"))
    assert check(ws) == [] and "nightly" in search(ws, "nightly")[0].text


def test_a_damaged_index_is_noticed_and_rebuilt(ws, chatter, words_only):
    before = [hit.id for hit in search(ws, "new strings")]
    ws.db.run("DELETE FROM entries WHERE profile = :p AND item = 5")
    assert len(check(ws)) == 2
    rebuild(ws)
    assert check(ws) == [] and [hit.id for hit in search(ws, "new strings")] == before


def test_an_index_of_another_format_is_made_again(ws, chatter, words_only):
    catch_up(ws)
    save_state(ws, read_state(ws)._replace(format=99))
    assert search(ws, "guitar") and check(ws) == []


def test_indexers_at_once_index_each_turn_once(home, ws, chatter, either_mode):
    def work():
        with Workspace(home) as own:
            catch_up(own)

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert read_state(ws).entries == index_of(ws).counts()[0] == 5 and check(ws) == []
