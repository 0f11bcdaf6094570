// citemem's plug-in for OpenCode. Version 1 calls `server`, and version 2 calls `setup`.
// `citemem connect opencode` writes this file, so edits to it do not last.
import { spawn } from "node:child_process"

const SETTINGS = {}

const PROMPT_MILLISECONDS = 10_000
const COMMAND_MILLISECONDS = 60_000
// A plug-in cannot stop a prompt, so the model gets this in place of a command's words.
const ASIDE = "citemem has shown the user its answer to a command. Reply only: OK"
const NO_ANSWER = "citemem did not answer. `citemem status` in a terminal shows why."

/** Run the hook on one event, with no shell. A fault costs the memory, never the turn. */
function send(event, timeout = PROMPT_MILLISECONDS) {
  return new Promise((resolve, reject) => {
    const [program, ...words] = SETTINGS.hook
    const env = { ...process.env, ...SETTINGS.env }
    const stdio = ["pipe", "pipe", "ignore"]
    const child = spawn(program, words, { env, stdio, timeout, windowsHide: true })
    const chunks = []
    child.on("error", reject)
    child.on("close", () => resolve(Buffer.concat(chunks).toString()))
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.stdin.on("error", reject)
    child.stdin.end(JSON.stringify(event))
  })
    .then((output) => JSON.parse(output || "{}"))
    .catch(() => ({}))
}

/** The conversations of one project. Their events go to the hook one at a time, in order. */
function conversations(directory) {
  const compactions = new Map()
  const open = new Set()
  let last = Promise.resolve()
  const tell = (name, session, fields, timeout) => {
    const event = { hook_event_name: name, session_id: session, cwd: directory, ...fields }
    return (last = last.then(() => send(event, timeout)))
  }
  return {
    async prompt(session, prompt, source) {
      open.add(session)
      const fields = { prompt, source, history: compactions.get(session) }
      const isOurs = Object.hasOwn(SETTINGS.commands, /^\/(\S+)/.exec(prompt)?.[1])
      const timeout = isOurs ? COMMAND_MILLISECONDS : PROMPT_MILLISECONDS
      const output = await tell("UserPromptSubmit", session, fields, timeout)
      if (isOurs || output.reason) return { answer: output.reason ?? output.systemMessage ?? NO_ANSWER }
      return { context: output.hookSpecificOutput?.additionalContext, notice: output.systemMessage }
    },
    async call(session, tool, input) {
      const output = await tell("ToolCall", session, { tool, arguments: input }, COMMAND_MILLISECONDS)
      return output.hookSpecificOutput?.additionalContext ?? NO_ANSWER
    },
    async reply(session, text) {
      if (open.has(session) && text) await tell("Stop", session, { last_assistant_message: text })
    },
    compacted: (session) => void compactions.set(session, String(Date.now())),
    end: () => Promise.all([...open].map((session) => tell("SessionEnd", session))),
  }
}

function textOf(parts) {
  const own = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored)
  return own.map((part) => part.text).join("\n\n")
}

async function server({ client, directory }) {
  const memory = conversations(directory)
  const source = process.argv[2] === "run" ? "sdk" : undefined
  const commands = new Map()
  const replies = new Map()
  const recordReply = (session) => {
    const text = replies.get(session)?.join("\n\n")
    replies.delete(session)
    return memory.reply(session, text)
  }
  return {
    async config(config) {
      // Version 1 takes a plug-in's own tools only with zod, which a lone file cannot import.
      const command = [...SETTINGS.mcp, "--project", directory]
      config.mcp = { citemem: { type: "local", command, environment: SETTINGS.env }, ...config.mcp }
      // With no slot, OpenCode appends the typed words to the template, and runs any !`line` in
      // them. This slot is for a word that never comes.
      const template = "citemem $999999"
      for (const [name, description] of Object.entries(SETTINGS.commands)) {
        config.command = { [name]: { description, template, subtask: false }, ...config.command }
      }
    },
    async "command.execute.before"({ command, sessionID, arguments: words }) {
      // A template may be anyone's, so the hook gets only what was typed.
      commands.set(sessionID, `/${command} ${words}`.trim())
    },
    async "chat.message"({ sessionID }, { message, parts }) {
      const prompt = commands.get(sessionID) ?? textOf(parts)
      commands.delete(sessionID)
      if (!prompt) return
      // A subagent's "user" is the agent that started it.
      const session = await client.session.get({ path: { id: sessionID } })
      if (session.data?.parentID) return
      await recordReply(sessionID)
      const { answer, context, notice } = await memory.prompt(sessionID, prompt, source)
      const { id } = parts.at(-1)
      const part = { id: `${id}m`, messageID: message.id, sessionID, type: "text" }
      if (answer) {
        const shown = { ...part, id, text: answer, ignored: true }
        parts.splice(0, parts.length, shown, { ...part, text: ASIDE, synthetic: true })
        return
      }
      replies.set(sessionID, [])
      if (notice) client.tui.showToast({ body: { message: notice, variant: "info" } }).catch(() => {})
      if (context) parts.push({ ...part, text: context, synthetic: true })
    },
    async "experimental.text.complete"({ sessionID }, { text }) {
      replies.get(sessionID)?.push(text)
    },
    async event({ event: { type, properties } }) {
      if (type === "session.idle") await recordReply(properties.sessionID)
      if (type !== "session.compacted") return
      memory.compacted(properties.sessionID)
      // The last text was the summary, which is no reply.
      replies.get(properties.sessionID)?.pop()
    },
    dispose: memory.end,
  }
}

async function setup({ command, location, session, tool }) {
  const memory = conversations(location.directory)
  const show = (sessionID, description) => {
    const text = "citemem has shown the user a message."
    return session.synthetic({ sessionID, text, description, resume: false })
  }
  await tool.transform((tools) => {
    for (const { name, description, parameters } of SETTINGS.tools) {
      const execute = async (input, { sessionID }) => ({
        content: await memory.call(sessionID, name, input),
      })
      const options = { codemode: false }
      tools.add({ name: `citemem_${name}`, description, input: parameters, options, execute })
    }
  })
  await command.transform((commands) => {
    for (const [name, description] of Object.entries(SETTINGS.commands)) {
      const execute = async ({ sessionID, prompt }) => {
        const { answer } = await memory.prompt(sessionID, `/${name} ${prompt.text}`)
        await show(sessionID, answer)
      }
      commands.add({ name, description, execute })
    }
  })
  await session.hook("prompt", async (event) => {
    const { sessionID } = event
    if ((await session.get({ sessionID })).parentID) return
    const { answer, context, notice } = await memory.prompt(sessionID, event.prompt.text)
    if (answer) event.prompt.text = ASIDE
    if (context) event.metadata = { ...event.metadata, citemem: context }
    if (answer || notice) await show(sessionID, answer ?? notice)
  })
  await session.hook("context", ({ messages }) => {
    for (const { content, metadata } of messages) {
      if (metadata?.citemem) content.push({ type: "text", text: metadata.citemem })
    }
  })
  await session.hook("compaction", ({ sessionID }) => memory.compacted(sessionID))
  await session.hook("experimental.idle", async ({ sessionID }) => {
    const messages = await session.context({ sessionID })
    const asked = messages.findLastIndex(({ type }) => type === "user")
    if (messages[asked]?.text === ASIDE) return
    const since = messages.slice(asked + 1)
    const said = since.filter(({ type }) => type === "assistant").flatMap(({ content }) => content)
    await memory.reply(sessionID, textOf(said))
  })
  return memory.end
}

export default { id: "citemem", server, setup }
