// The demo is made in seconds, and tells of a couple of hours.

let behindMs = 0;

/** Runs `story` with this process's clock set back. `passMinutes` moves it on, but never past the real time. */
export async function startingMinutesAgo(minutes: number, story: () => Promise<void>) {
  const RealDate = Date;
  const now = () => RealDate.now() - behindMs;
  behindMs = minutes * 60_000;
  globalThis.Date = new Proxy(RealDate, {
    construct: (_, args) => Reflect.construct(RealDate, args.length > 0 ? args : [now()]),
    get: (_, key) => (key === 'now' ? now : Reflect.get(RealDate, key)),
  });
  try {
    await story();
  } finally {
    globalThis.Date = RealDate;
    behindMs = 0;
  }
}

export function passMinutes(minutes: number) {
  behindMs = Math.max(0, behindMs - minutes * 60_000);
}
