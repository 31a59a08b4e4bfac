import { oneLine, shortId, timeAgo } from '../../core/platform/text';
import { quote, shortAddress } from '../../core/points/reading/markdown';
import { agentName } from '../../core/sessions/session';
import type { LineOrigin } from '../../core/turns/why';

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
