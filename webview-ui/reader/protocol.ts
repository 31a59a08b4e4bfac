// Each type starts with `reader.`, which is how the host routes it.

export type FromReader = { type: 'reader.open'; point: string };

export type ToReader = { type: 'reader.point'; point: string; markdown: string };
