import { isPrompt, type SessionEvent } from '../agents/session';
import { classifyPrompt } from '../agents/wording';
import type { Repo } from '../git/repo';
import { oneLine } from '../platform/text';
import { readEvents } from '../points/events';
import { FORGOTTEN } from '../points/forgotten';
import { logPoints, sessionKey } from '../points/log';

/** The title of a Session's last turn, and the last thing that its agent said. */
export interface Earlier {
  title?: string | undefined;
  said?: string | undefined;
}

/** Sees a Session's new events, and says what their Point is called. */
export class Titler {
  private prompt: string | undefined;
  /** The agent's last message before that prompt. */
  private said: string | undefined;

  see(events: SessionEvent[]): void {
    for (const event of events) {
      if (this.prompt !== undefined) return;
      if (isPrompt(event) && /\S/.test(event.text)) this.prompt = event.text;
      else if (isAnswer(event)) this.said = event.text;
    }
  }

  /** The first prompt, unless that needs what came before it, from the Session's Point `previous`. */
  async title(repo: Repo, previous: string | undefined, isTurn: boolean): Promise<string | undefined> {
    const { prompt } = this;
    if (previous === undefined || (prompt === undefined ? !isTurn : !agrees(prompt))) return prompt;
    return this.titleAfter(await lookBack(repo, previous));
  }

  /** The same for a turn, where what came before it is at hand. */
  titleAfter(earlier: Earlier): string | undefined {
    const { prompt } = this;
    if (prompt !== undefined && !agrees(prompt)) return prompt;
    // A commit or a save in mid-turn has the turn's prompt in its own Point.
    if (prompt === undefined) return earlier.title;
    const subject = agreedTo(prompt, this.said ?? earlier.said ?? '') ?? earlier.title?.replace(REPLY, '');
    return subject === undefined ? prompt : `${oneLine(subject, 90)} (${oneLine(prompt, 24)})`;
  }
}

/** Ends the title of a turn that only agreed. */
export const REPLY = / \([^()]{1,24}\)$/;

const DECLINES = /^\W*(?:no|nope|hi|hello|hey|thanks?|thx|谢谢)(?![a-z])/i;

const agrees = (prompt: string) => classifyPrompt(prompt) === 'filler' && !DECLINES.test(prompt);

export const isAnswer = ({ role, type, subagent }: SessionEvent): boolean =>
  role === 'assistant' && type === 'message' && subagent === undefined;

/** The option that a reply names, else the question that the message ends on. */
function agreedTo(reply: string, message: string): string | undefined {
  const ending = message.slice(-4000);
  const name = /(?<![\w'])[\da-c](?![\w'])/i.exec(reply)?.[0];
  const option = name && new RegExp(`^\\W*(?:option )?${name}[.):]\\W+(.+)`, 'im').exec(ending)?.[1];
  const question = /([^\n.!?。！？](?:[^\n!?。！？.]|\.(?! ))*[?？])\W*$/.exec(ending.slice(-500))?.[1];
  return (option || question)?.trim();
}

const LOOKED_BACK = 8;

export async function lookBack(repo: Repo, tip: string): Promise<Earlier> {
  const points = await logPoints(repo, { from: [tip], limit: LOOKED_BACK });
  let said: string | undefined;
  const own = points.filter((each) => each.manifest && sessionKey(each) === sessionKey(points[0] ?? each));
  for (const [at, point] of own.entries()) {
    const events = await readEvents(repo, point.id).catch(() => []);
    said ??= events.findLast(isAnswer)?.text;
    if (point.kind === 'turn' && point.title !== FORGOTTEN) return { title: point.title, said };
    const asked = events.findLastIndex(isPrompt);
    if (asked < 0) continue;
    const titler = new Titler();
    titler.see(events.filter((event, line) => line === asked || (line < asked && isAnswer(event))));
    return { title: await titler.title(repo, own[at + 1]?.id, true), said };
  }
  return { said };
}
