import { agentName } from '../../core/agents/session';
import { quote, shortAddress } from '../../core/briefing/markdown';
import type { LineOrigin } from '../../core/history/why';
import { oneLine, shortId, timeAgo } from '../../core/platform/text';

const QUOTED = 4000;

export function describeOrigin(origin: LineOrigin | undefined): string[] {
  if (!origin) return ['No agent is known to have written this line.'];
  const { point, address, prompt, agent, createdAt, concurrent } = origin;
  return [
    `Written by ${agent === null ? 'an agent' : oneLine(agentName(agent), 40)} in turn ${shortId(point)}, ${timeAgo(createdAt)}.`,
    ...(concurrent ? ['Another Session was active during that turn, and may have written it instead.'] : []),
    ...(address === null || prompt === null
      ? ['Its prompt was not recorded.']
      : [`The prompt, at ${shortAddress(address)}:`, quote(prompt, QUOTED)]),
    `\`cairn show ${shortId(point)}\` has the turn.`,
  ];
}
