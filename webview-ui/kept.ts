import { useCallback, useState } from 'preact/hooks';
import { keep, recall } from './host';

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
