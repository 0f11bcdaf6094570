def test_a_hook_keeps_nothing_off_the_record_and_tells_the_user(hook, memory):
    hook.prompt("Off the record, I take lithium.")
    assert "not stored" in hook.output["systemMessage"]
    hook.reply("Lithium needs blood tests.")
    hook.prompt("I keep bees.")
    assert [turn.text for turn in memory.turns()] == ["I keep bees."]
    assert "blood" not in hook.prompt("What about lithium and blood tests?", session="s2")


def test_a_hook_takes_back_the_last_exchange(hook):
    hook.prompt("The kiln cracked again.")
    hook.reply("A cracked kiln needs new bricks.")
    assert "kiln" in hook.prompt("kiln cracked", session="s2")
    hook.prompt("Don't remember that.")
    assert "bricks" not in hook.prompt("cracked kiln bricks", session="s3")
