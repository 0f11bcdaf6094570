def test_a_fact_written_again_does_not_stand_twice_when_its_forget_is_undone(memory):
    forgotten = memory.forget(memory.remember("I like tea.").id)
    memory.remember("I like tea.")
    memory.undo(forgotten.id)
    assert [fact.text for fact in memory.facts()] == ["I like tea."]
