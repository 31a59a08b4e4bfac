import { argumentsText } from './content';
import { followFile, type RecordParser } from './files';
import { asId, asInteger, asRecord, asString, asTime, type JsonRecord } from './json';
import { partsOf } from './jsonl';
import { openCalls } from './parsing';
import type { Transcripts } from './profile';
import { agentNamed, titleFrom, type Agent, type SessionEvent } from './session';
import { usageMark } from './usage';

// JSON Lines whose first line declares the agent, so that one which Cairn has no folder for is recorded like any other.

/** The agent that a transcript's first record declares. */
export const declaredAgent = ([first]: JsonRecord[]): Agent | undefined =>
  first?.cairn === 1 && asId(first.session_id) !== undefined ? agentNamed(first.agent) : undefined;

export const declared: Pick<Transcripts, 'describe' | 'read'> = {
  describe(_path, [first = {}, ...rest]) {
    const title = titleFrom(rest.flatMap(partsOf).find(({ role }) => role === 'user')?.text ?? '');
    return Promise.resolve({ id: asId(first.session_id) ?? '', cwd: asString(first.cwd), title });
  },
  read: ({ id, path }, position, tally) => followFile(path, position, parser(id), tally),
};

function parser(session: string): RecordParser {
  const calls = openCalls();
  return (record, context) => {
    if (record.cairn === 1) return [];
    const [id, at] = [asId(record.id) ?? `${session}@${context.offset}`, asTime(record.timestamp)];
    const [call, result] = [asRecord(record.call), asRecord(record.result)];
    let parts: Omit<SessionEvent, 'id'>[];
    if (typeof call.name === 'string') {
      const [command, path] = [asString(call.command), asString(call.path)];
      const edits = path !== undefined && ('content' in call || 'new_string' in call) ? (true as const) : undefined;
      const tool = {
        name: call.name,
        callId: asId(call.id),
        command,
        paths: path === undefined ? undefined : [path],
        edits,
      };
      const input = Object.fromEntries(Object.entries(call).filter(([key]) => key !== 'id' && key !== 'name'));
      parts = [
        {
          role: 'assistant',
          type: 'tool_call',
          text: command ?? argumentsText(input),
          tool: calls.open(tool, context),
        },
      ];
    } else if ('id' in result) {
      const tool = {
        ...calls.close(asId(result.id), context),
        exitCode: asInteger(result.exit_code),
        failed: result.failed === true || undefined,
      };
      parts = [{ role: 'tool', type: 'tool_result', text: asString(result.text) ?? '', tool }];
    } else parts = partsOf(record);
    const { input, output, cache_read: cacheRead, cache_write: cacheWrite } = asRecord(record.usage);
    const events = parts.map((part, index) => ({ id: index ? `${id}:${index}` : id, at, ...part }));
    return [...events, ...usageMark(record.model, { input, output, cacheRead, cacheWrite })];
  };
}
