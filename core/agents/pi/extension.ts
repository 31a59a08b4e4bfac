import { pluginPreamble } from '../plugin';

export const extension = (): string => `${pluginPreamble('pi')}
export default function (pi) {
  let briefing;
  let working = false;
  let blocked = false;

  function hook(event, { sessionManager, cwd }, fields) {
    const transcript_path = sessionManager.getSessionFile();
    const session_id = sessionManager.getSessionId().replaceAll('.', '_');
    return transcript_path ? cairn(event, { session_id, transcript_path, cwd, ...fields }) : {};
  }
  const message = (content, display = false) => ({ customType: 'cairn', content, display });

  function stop(context, interrupted) {
    const { decision, reason, systemMessage } = hook('stop', context, { stop_hook_active: blocked, interrupted });
    working = blocked = decision === 'block';
    if (blocked) pi.sendMessage(message(reason, true), { deliverAs: 'followUp', triggerTurn: true });
    else if (systemMessage) context.ui.notify(systemMessage, 'info');
  }

  pi.on('session_start', ({ reason }, context) => {
    // Older versions do not name the Session to their commands.
    process.env.PI_SESSION_ID = context.sessionManager.getSessionId();
    if (reason === 'reload') return;
    const isOld = context.sessionManager.getEntries().some(({ type }) => type === 'message');
    briefing = hook('start', context, { source: isOld ? 'resume' : 'startup' }).additionalContext;
  });

  pi.on('before_agent_start', ({ prompt }, context) => {
    // A run that an extension starts has no prompt, and goes on with the last turn.
    if (prompt !== undefined) blocked = false;
    const { additionalContext } = hook('prompt', context, { prompt: prompt ?? '[cairn]' });
    const content = [briefing, additionalContext].filter(Boolean).join('\\n\\n');
    [briefing, working] = [undefined, true];
    return content ? { message: message(content) } : undefined;
  });

  pi.on('agent_end', ({ messages }, context) => {
    const ending = messages.findLast(({ role }) => role === 'assistant')?.stopReason;
    // A request that failed may be tried again.
    if (ending !== 'error') stop(context, ending === 'aborted');
  });
  pi.on('agent_settled', (_, context) => void (working && stop(context, true)));

  pi.on('session_compact', (_, context) => {
    const { additionalContext } = hook('start', context, { source: 'compact' });
    if (additionalContext) pi.sendMessage(message(additionalContext), { triggerTurn: false });
  });

  pi.on('session_shutdown', ({ reason }, context) => void (reason === 'reload' || hook('end', context)));
}
`;
