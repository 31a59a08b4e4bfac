import { useCallback, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { FromWebview, ToWebview } from './protocol';

const editor = acquireVsCodeApi();

export const send = (message: FromWebview): void => editor.postMessage(message);

const labels = new URLSearchParams(document.body.dataset.agents);

export const agentName = (agent: string): string => labels.get(agent) ?? agent;

/** Calls the latest `listener` with each message of this type, for as long as the component is shown. */
export function useMessage<Type extends ToWebview['type']>(
  type: Type,
  listener: (message: Extract<ToWebview, { type: Type }>) => void,
): void {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    const receive = ({ data }: MessageEvent<ToWebview>) => {
      if (data.type === type) latest.current(data as Extract<ToWebview, { type: Type }>);
    };
    window.addEventListener('message', receive);
    return () => window.removeEventListener('message', receive);
  }, [type]);
}

const state = (editor.getState() ?? {}) as Record<string, unknown>;

/** What was last kept under this key. It outlives hiding the page and reloading the window. */
export const recall = (key: string): unknown => state[key];

export function keep(key: string, value: unknown): void {
  state[key] = value;
  editor.setState(state);
}

/** State that outlives hiding the page and reloading the window. It must be JSON. */
export function useKept<Value>(key: string, initial: Value): [Value, (value: Value) => void] {
  const [value, setValue] = useState(() => (recall(key) as Value | undefined) ?? initial);
  const change = useCallback(
    (next: Value) => {
      keep(key, next);
      setValue(next);
    },
    [key],
  );
  return [value, change];
}
