import type { ComponentChildren } from 'preact';

export const Icon = ({ name }: { name: string }) => <i class={`codicon codicon-${name}`} aria-hidden="true" />;

export const Notice = ({ level = 'info', children }: { level?: 'info' | 'warning'; children: ComponentChildren }) => (
  <p class={`notice ${level}`} role={level === 'warning' ? 'alert' : undefined}>
    <Icon name={level} />
    <span>{children}</span>
  </p>
);
