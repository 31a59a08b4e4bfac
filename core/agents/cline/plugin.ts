import { pluginPreamble } from '../plugin';

// Its hook scripts are not told the prompt, and cannot give the model a briefing.
export const plugin = (): string => `import { spawn } from 'node:child_process';
${pluginPreamble('cline')}
// Cline gives a hook three seconds. So a turn's first work is done as its messages are built, and its last goes on alone.
const PATIENCE_MS = 2700;

let session, emit, begun, summary;
let started = false;
let blocked = false;
let working = false;
let running = Promise.resolve();
// What Cairn told the model, each with the place and the text of the message that it follows.
let notes = [];

function inBackground(event, fields) {
  const hook = hookProcess(event, { ...session, ...fields });
  if (!hook) return Promise.resolve({});
  return new Promise((resolve) => {
    const options = { ...hook.options, stdio: ['pipe', 'pipe', 'ignore'], detached: process.platform !== 'win32' };
    const child = spawn(hook.program, hook.args, options);
    let output = '';
    child.stdout.setEncoding('utf8').on('data', (text) => (output += text));
    child.on('error', () => resolve({})).on('close', () => resolve(replyIn(output)));
    child.stdin.on('error', () => {}).end(hook.options.input);
  });
}

function forAWhile(work) {
  running = running.then(work).catch(() => {});
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS);
    running.then(() => resolve(clearTimeout(timer)));
  });
}

const textOf = ({ content } = {}) =>
  Array.isArray(content) ? content.map((block) => (block.type === 'text' ? block.text : '')).join('') : content;
const isPrompt = (message) => message.role === 'user' && /^<user_(input|command)\\b/.test(textOf(message));
const isSummary = (message) => message.role === 'user' && textOf(message).startsWith('Context summary:');

async function build(messages) {
  if (!session.session_id) return messages;
  const tell = (at, event, fields) => {
    const { additionalContext } = cairn(event, { ...session, ...fields });
    if (additionalContext && at >= 0) notes.push({ at, after: textOf(messages[at]), text: additionalContext });
  };
  await running;
  const [asked, summed] = [messages.findLastIndex(isPrompt), messages.findLastIndex(isSummary)];
  const at = asked >= 0 ? asked : messages.findLastIndex(({ role }) => role === 'user');
  if (begun && !started) {
    started = true;
    tell(at, 'start', { source: messages.some(({ role }) => role === 'assistant') ? 'resume' : 'startup' });
  }
  if (begun) {
    const prompt = (textOf(messages[at]) ?? '').replace(/<mode_notice>.*?<\\/mode_notice>|<\\/?user_\\w+\\b[^>]*>/g, '');
    [begun, working, blocked] = [false, true, prompt.trim().startsWith('[cairn]')];
    tell(at, 'prompt', { prompt });
  }
  if (summed >= 0 && summary !== textOf(messages[summed])) {
    summary = textOf(messages[summed]);
    tell(summed, 'start', { source: 'compact' });
  }
  return messages.flatMap((message, index) => [
    message,
    ...notes
      .filter((note) => note.at === index && note.after === textOf(message))
      .map(({ text }) => ({ role: 'user', content: [{ type: 'text', text }] })),
  ]);
}

export default {
  name: 'cairn',
  manifest: { capabilities: ['hooks', 'messageBuilders'] },
  setup(api, context) {
    session = { session_id: context.session?.sessionId, cwd: context.cwd ?? context.workspaceInfo?.rootPath };
    [emit, started, summary, notes] = [context.emitEvent, false, undefined, []];
    api.registerMessageBuilder({ name: 'cairn', build });
    context.onDispose?.(() => forAWhile(() => working && inBackground('end')));
  },
  hooks: {
    beforeRun({ snapshot }) {
      if (!snapshot.parentAgentId) begun = true;
    },
    async afterRun({ snapshot, result }) {
      if (snapshot.parentAgentId || !started) return;
      const fields = { stop_hook_active: blocked, interrupted: result.status !== 'completed' };
      await forAWhile(async () => {
        const { decision, reason } = await inBackground('stop', fields);
        working = decision === 'block';
        if (working) emit?.('queue_message', { prompt: reason });
      });
    },
  },
};
`;
