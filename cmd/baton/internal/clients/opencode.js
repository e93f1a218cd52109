// Gives the agent Baton's context at the start and after compaction, tells Baton which conversation calls it, and passes on its reminder.
// prettier-ignore
export async function Baton({ $, client, directory, worktree }) {
  const parentOf = (id) => client.session.get({ path: { id } }).then((found) => found.data?.parentID, () => undefined);
  const hook = async (event, id, more) => {
    const input = JSON.stringify({ session_id: id, agent_id: (await parentOf(id)) && id, ...more });
    return $`baton hook ${event} --client opencode < ${new Response(input)}`.cwd(directory).quiet().json().catch(() => ({}));
  };
  const read = (name) => Bun.file(`${worktree}/${name}`).text().catch(() => "");
  const contexts = new Map();
  const failed = new Set();
  return {
    "experimental.chat.system.transform": async ({ sessionID: id }, { system }) => {
      if (!contexts.has(id)) contexts.set(id, (await hook((await parentOf(id)) ? "subagent" : "start", id)).hookSpecificOutput?.additionalContext);
      if (contexts.get(id)) system.push(contexts.get(id));
      // An AGENTS.md that has nothing but Baton's block must not keep opencode from reading CLAUDE.md.
      if (/^\s*<!-- baton: begin -->[^]*<!-- baton: end -->\s*$/.test(await read("AGENTS.md"))) system.push(...[await read("CLAUDE.md")].filter(Boolean));
    },
    "tool.execute.before": async ({ tool, sessionID: id }, { args }) => {
      if (tool.startsWith("baton_")) Object.assign(args, (await hook("tool", id, { tool_name: tool, tool_input: args })).hookSpecificOutput?.tool_input);
    },
    event: async ({ event }) => {
      const id = event.properties?.sessionID;
      if (event.type === "session.compacted") contexts.delete(id);
      if (event.type === "session.error") failed.add(id);
      // A subagent that is idle has given its answer, and must not be woken.
      if (event.type !== "session.idle" || failed.delete(id) || (await parentOf(id))) return;
      const { reason } = await hook("stop", id);
      if (reason) await client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text: reason }] } });
    },
  };
}
