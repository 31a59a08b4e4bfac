export interface SecretSpan {
  start: number;
  end: number;
  kind: string;
}

const RULES = [
  { kind: 'github-token', pattern: /\b(gh[pousr]_[A-Za-z0-9]{36,255})/dg },
  { kind: 'url-password', pattern: /:\/\/[\w.-]{0,64}:([\w%.-]{1,256})@/dg },
  { kind: 'password', pattern: /password ?[=:] ?["']?([A-Za-z0-9]{8,256})/dgi },
];

export function findSecrets(text: string): SecretSpan[] {
  const spans = RULES.flatMap(({ kind, pattern }) =>
    [...text.matchAll(pattern)].map((match) => {
      const [start, end] = match.indices?.[1] ?? [0, 0];
      return { start, end, kind };
    }),
  ).sort((a, b) => a.start - b.start);
  return spans.filter((span, index) => span.start >= (spans[index - 1]?.end ?? 0));
}
