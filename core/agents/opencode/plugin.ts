import { pluginPreamble } from '../plugin';

/** OpenCode has no such variable, so the plugin sets it in the agent's shell. */
export const SESSION_VARIABLE = 'CAIRN_OPENCODE_SESSION';

export const plugin = (): string => `${pluginPreamble('opencode')}
export const Cairn = async ({ client, directory }) => {
  // The user's copy of this file and the repository's are both loaded. The first one does the work.
  const owners = (globalThis[Symbol.for('cairn.plugins')] ??= new Map());
  if (!owners.has(directory)) owners.set(directory, import.meta.url);
  if (owners.get(directory) !== import.meta.url) return {};

  // \`opencode run\` exits at the first answer, so it cannot be asked anything more.
  const exitsAtAnswer = process.argv.slice(2).includes('run');
  const [parents, created, sessions] = [new Map(), new Set(), new Map()];
  const hook = (event, id, fields) => cairn(event, { session_id: id, cwd: directory, ...fields });

  async function rootOf(id) {
    if (!parents.has(id)) parents.set(id, (await client.session.get({ path: { id } }).catch(() => {}))?.data?.parentID);
    return parents.get(id) ? rootOf(parents.get(id)) : id;
  }

  // Parts are ordered by id, so this one follows the message's own.
  const addContext = (message, parts, text) =>
    parts.push({
      id: \`\${parts.at(-1)?.id ?? message.id.replace('msg', 'prt')}c\`,
      sessionID: message.sessionID,
      messageID: message.id,
      type: 'text',
      text,
      synthetic: true,
      metadata: { cairn: 'context' },
    });

  function stop(id, session) {
    const { answer, asked } = session;
    Object.assign(session, { working: false, asked: false });
    const interrupted = Boolean(answer?.error) || answer?.finish === 'tool-calls';
    const { reason, systemMessage } = hook('stop', id, { stop_hook_active: asked, interrupted });
    if (systemMessage) client.tui.showToast({ body: { message: systemMessage, variant: 'info' } }).catch(() => {});
    if (!reason) return;
    const decline = () => hook('stop', id, { stop_hook_active: true });
    if (exitsAtAnswer) return void decline();
    session.asked = true;
    const body = { ...session.choice, parts: [{ type: 'text', text: reason, synthetic: true }] };
    client.session.promptAsync({ path: { id }, body }).then(({ error }) => error && decline(), decline);
  }

  return {
    // Only the expanded text would be stored.
    'command.execute.before': async ({ command, arguments: args }, { parts }) => {
      const part = parts.find(({ type }) => type === 'text');
      if (part) part.metadata = { ...part.metadata, cairnTyped: \`/\${command} \${args}\`.trim() };
    },

    'chat.message': async ({ sessionID: id }, { message, parts }) => {
      if ((await rootOf(id)) !== id) return;
      if (!sessions.has(id)) {
        const source = created.has(id) ? 'startup' : 'resume';
        sessions.set(id, { briefing: hook('start', id, { source }).additionalContext });
      }
      const session = sessions.get(id);
      const texts = parts.filter(({ type }) => type === 'text');
      const typed = texts.filter(({ synthetic }) => !synthetic);
      const prompt = (typed.length > 0 ? typed : texts).map((part) => part.metadata?.cairnTyped ?? part.text).join('\\n');
      const { additionalContext } = hook('prompt', id, { prompt, turn_id: message.id });
      for (const text of [session.briefing, additionalContext]) if (text) addContext(message, parts, text);
      const choice = { agent: message.agent, model: message.model, variant: message.model?.variant };
      Object.assign(session, { working: true, idle: false, answer: undefined, briefing: undefined, choice });
    },

    'experimental.session.compacting': async ({ sessionID: id }) => {
      if ((await rootOf(id)) !== id) return;
      sessions.set(id, Object.assign(sessions.get(id) ?? {}, { briefing: undefined }));
      hook('compact', id);
    },

    // After a compaction the turn goes on without a prompt, so until the next one each request is given the briefing.
    'experimental.chat.messages.transform': async (_, { messages }) => {
      const last = messages.findLast(({ info }) => info.role === 'user');
      const briefing = sessions.get(last?.info.sessionID)?.briefing;
      if (briefing) addContext(last.info, last.parts, briefing);
    },

    'shell.env': async ({ sessionID: id }, { env }) => {
      if (id) env.${SESSION_VARIABLE} = await rootOf(id);
    },

    // Nothing waits for this handler, so it must not wait for anything.
    event: async ({ event: { type, properties } }) => {
      if (type === 'session.created') created.add(properties.info.id);
      const id = properties?.sessionID ?? properties?.info?.sessionID;
      const session = sessions.get(id);
      if (!session) return;
      if (type === 'session.compacted') session.briefing = hook('start', id, { source: 'compact' }).additionalContext;
      if (type === 'message.updated' && properties.info.role === 'assistant') session.answer = properties.info;
      if (type === 'session.status') session.idle = properties.status.type === 'idle';
      // After an error it is idle before the last message is stored.
      if (session.working && session.idle && (!session.answer || session.answer.time.completed)) stop(id, session);
    },

    dispose: async () => {
      owners.delete(directory);
      for (const [id, { working }] of sessions) if (working) hook('end', id);
    },
  };
};
`;
