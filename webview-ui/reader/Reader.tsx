import { useEffect, useState } from 'preact/hooks';
import { send, useMessage } from '../host';

export interface ReaderProps {
  point: string;
  /** The line of the event to scroll to. */
  event?: number;
  /** Text to highlight. */
  find?: string;
}

export function Reader({ point }: ReaderProps) {
  const [text, setText] = useState('');
  useMessage('reader.point', (message) => message.point === point && setText(message.markdown));
  useEffect(() => send({ type: 'reader.open', point }), [point]);
  return <pre>{text}</pre>;
}
