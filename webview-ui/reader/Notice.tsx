import type { ComponentChildren } from 'preact';
import { Icon } from '../Icon';

export const Notice = ({ level = 'info', children }: { level?: 'info' | 'warning'; children: ComponentChildren }) => (
  <p class={`notice ${level}`} role={level === 'warning' ? 'alert' : undefined}>
    <Icon name={level} />
    <span>{children}</span>
  </p>
);
