import type { SessionEvent } from '../session';

const HARNESS_TAGS = `environment_context user_instructions hook_prompt turn_aborted user_action user_shell_command
  subagent_notification skill codex_internal_context goal_context recommended_plugins
  agent_message_board_notification`.split(/\s+/);
const HARNESS_TEXT = new RegExp(`^\\s*(?:<(?:${HARNESS_TAGS.join('|')})\\b|# AGENTS\\.md instructions)`);
const REQUEST_HEADING = /^## My request(?: for Codex)?:[ \t]*(?:\r?\n|$)/m;
const EDITOR_STATE = /^# Context from my IDE setup:[^]*?(?=^# Files mentioned by the user:|(?![^]))/m;

export const isHarnessText = (text: string): boolean => HARNESS_TEXT.test(text);

/**
 * Codex's editor extension and app put a preamble before what was typed. The editor's open tabs and selection are
 * dropped. The rest, such as attached files and review comments, is kept apart from the person's words.
 */
export function splitPrompt(event: SessionEvent): SessionEvent[] {
  const heading = event.role === 'user' && /^\s*#/.test(event.text) ? REQUEST_HEADING.exec(event.text) : null;
  if (!heading) return [event];
  const attached = event.text.slice(0, heading.index).replace(EDITOR_STATE, '').trim();
  const parts: SessionEvent[] = [
    { ...event, text: event.text.slice(heading.index + heading[0].length).trim() },
    { id: `${event.id}:attached`, role: 'system', type: 'other', text: attached },
  ];
  return parts.filter(({ text }) => text !== '');
}
