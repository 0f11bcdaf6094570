"""An OpenAI Agents agent that remembers from one session to the next."""

from agents import Agent, RunConfig, Runner, SQLiteSession

from citemem.hosts.openai_agents import MemorySession

for day, prompt in [("monday", "I'm allergic to peanuts."), ("friday", "What can I cook tonight?")]:
    with MemorySession(SQLiteSession(day)) as session:
        agent = Agent(name="Cook", tools=[session.tool])
        config = RunConfig(call_model_input_filter=session.inject)
        print(Runner.run_sync(agent, prompt, session=session, run_config=config).final_output)
