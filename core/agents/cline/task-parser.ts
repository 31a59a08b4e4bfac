import { argumentsText } from '../content';
import { asInteger, asRecord, asString, parseRecord, type JsonRecord } from '../json';
import { patchedPaths, type Tool } from '../parsing';
import type { SessionEvent } from '../session';
import { usageMark } from '../usage';
import { timeOf } from './documents';

// A task is read from the rows that its chat showed. Unlike what went to the model, they tell a person's words apart.

type Part = Omit<SessionEvent, 'id'>;

const REQUEST = 'api_req_started';
const REPLACEMENT = /^(?:-{3,}|<{3,}) SEARCH>?\r?\n([^]*?)^={3,}\r?\n([^]*?)^(?:\+{3,}|>{3,}) REPLACE/gm;
/** After these, it waits for the next prompt. */
const ENDS_TURN = /^(?:completion_result|plan_mode_respon(?:d|se)|resume_(?:completed_)?task)$/;
const CALLS = /^(?:tool|command|use_mcp_server)$/;

const kindOf = ({ say, ask }: JsonRecord) => asString(say ?? ask) ?? '';
const textOf = ({ text }: JsonRecord) => asString(text) ?? '';
const fieldsOf = (row: JsonRecord) => parseRecord(Buffer.from(textOf(row))) ?? {};

const said = (role: Part['role'], text: unknown, more?: Partial<Part>): Part[] =>
  typeof text === 'string' && text.trim() !== '' ? [{ role, type: 'message', text, ...more }] : [];

function callOf(row: JsonRecord): { tool: Tool; text: string } {
  if (kindOf(row) === 'command') {
    const command = textOf(row).replace(/REQ_APP$/, '');
    return { tool: { name: 'execute_command', command }, text: command };
  }
  const { tool, path, content, regex, serverName, toolName, arguments: input } = fieldsOf(row);
  if (typeof serverName === 'string')
    return { tool: { name: `${serverName}__${asString(toolName) ?? 'resource'}` }, text: argumentsText(input) };
  const [name, body, paths] = [asString(tool) ?? 'unknown', asString(content) ?? '', [asString(path) ?? []].flat()];
  if (!/^(?:editedExistingFile|newFileCreated|fileDeleted)$/.test(name))
    return {
      tool: { name, ...(name === 'readFile' && { paths }) },
      text: [...paths, asString(regex) ?? []].flat().join('\n'),
    };
  const edits = [...body.matchAll(REPLACEMENT)].map(([, old_text, new_text]) => ({ old_text, new_text }));
  // What is neither is a whole file, unless it is a patch of another form.
  const isPatch = patchedPaths(body).length > 0 || /^(?:@@|%%bash)/m.test(body);
  const change = edits.length > 0 ? { edits } : isPatch || name === 'fileDeleted' ? { patch: body } : { content: body };
  return { tool: { name, paths, edits: true }, text: argumentsText({ path, ...change }) };
}

/** `after` are the rows up to the next call or request, and `request` is the next one, which reports the outcome. */
function callParts(row: JsonRecord, after: JsonRecord[], request: JsonRecord | undefined): Part[] {
  const { tool, text } = callOf(row);
  tool.callId = String(asInteger(row.ts));
  const { name, callId, command, paths } = tool;
  const report = asString(fieldsOf(request ?? {}).request) ?? '';
  const failed =
    (row.type === 'ask' && !request) ||
    after.some((each) => /^(?:diff_error|clineignore_error|resume_task)$/.test(kindOf(each))) ||
    /^The (?:user denied this operation|tool execution failed)/m.test(report);
  const output = after.filter((each) => /^(?:command_output|mcp_server_response)$/.test(kindOf(each))).map(textOf);
  const ended: Tool = { name, callId, command, paths, ...(failed && { failed }) };
  return [
    { role: 'assistant', type: 'tool_call', text, tool },
    { role: 'tool', type: 'tool_result', text: output.join('\n'), tool: ended, at: timeOf(request?.ts) },
  ];
}

function tokensIn(row: JsonRecord): SessionEvent[] {
  const { tokensIn: input, tokensOut: output, cacheReads: cacheRead, cacheWrites: cacheWrite } = fieldsOf(row);
  const subagent = kindOf(row) === REQUEST ? undefined : 'subagent';
  return usageMark(asRecord(row.modelInfo).modelId, { input, output, cacheRead, cacheWrite }, subagent);
}

export function taskEvents(all: JsonRecord[]): SessionEvent[] {
  const rows = all.filter(({ partial, ts }) => partial !== true && asInteger(ts) !== undefined);
  let waiting = '';

  function partsOf(row: JsonRecord, index: number): Part[] {
    const [kind, text] = [kindOf(row), textOf(row)];
    if (index === 0 || kind === 'task') return said('user', text);
    if (kind === 'user_feedback')
      return said(
        'user',
        text,
        ENDS_TURN.test(waiting) ? {} : { midTurn: waiting === 'followup' ? 'answer' : 'steering' },
      );
    if (kind === 'text')
      return said('assistant', text.replace(/<think(?:ing)?>[^]*?(?:<\/think(?:ing)?>|$)/g, '').trim());
    if (kind === 'completion_result') return said('assistant', text.replace(/HAS_CHANGES$/, ''));
    if (/^(?:followup|(?:plan|act)_mode_respon(?:d|se))$/.test(kind)) {
      const { question, response } = fieldsOf(row);
      return said('assistant', question ?? response ?? text);
    }
    if (kind === 'error') return said('system', text);
    if (!CALLS.test(kind)) return [];
    const { tool, content } = fieldsOf(row);
    if (tool === 'summarizeTask') return said('system', content, { type: 'summary' });
    const later = rows.slice(index + 1);
    const end = later.findIndex((each) => kindOf(each) === REQUEST || CALLS.test(kindOf(each)));
    return callParts(
      row,
      end < 0 ? later : later.slice(0, end),
      later.find((each) => kindOf(each) === REQUEST),
    );
  }

  return rows.flatMap((row, index) => {
    const kind = kindOf(row);
    const events = partsOf(row, index).map((part, at) => ({
      ...part,
      id: `${String(row.ts)}:${kind}:${at}`,
      at: part.at ?? timeOf(row.ts),
    }));
    if (kind === REQUEST || kind === 'followup' || ENDS_TURN.test(kind)) waiting = kind;
    return kind === REQUEST || kind === 'subagent_usage' ? tokensIn(row) : events;
  });
}
