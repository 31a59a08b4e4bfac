import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { MB } from '../platform/text';
import { objectId } from './objects';
import type { Repo } from './repo';
import { git } from './run';

const TYPE_CODES = { commit: 1, tree: 2, blob: 3 };
const BATCH_BYTES = 32 * MB;

/** Writes objects byte for byte. Each one's id is known at once, so the next can name it without waiting for Git. */
export class PackWriter {
  private entries = new Map<string, Buffer>();
  private size = 0;

  constructor(private readonly repo: Repo) {}

  async add(type: keyof typeof TYPE_CODES, content: Buffer): Promise<string> {
    const id = objectId(this.repo, type, content);
    const entry = Buffer.concat([entryHeader(TYPE_CODES[type], content.length), deflateSync(content, { level: 1 })]);
    this.entries.set(id, entry);
    this.size += entry.length;
    if (this.size > BATCH_BYTES) await this.flush();
    return id;
  }

  /** Git has the objects only after this. */
  async flush(): Promise<void> {
    if (this.entries.size === 0) return;
    const header = Buffer.from('PACK\0\0\0\x02\0\0\0\0', 'latin1');
    header.writeUInt32BE(this.entries.size, 8);
    const pack = Buffer.concat([header, ...this.entries.values()]);
    [this.entries, this.size] = [new Map<string, Buffer>(), 0];
    const checksum = createHash(this.repo.objectFormat).update(pack).digest();
    await git(this.repo, ['index-pack', '--stdin'], { input: [pack, checksum] });
  }
}

/** The type and four bits of the size, then seven more bits a byte. The top bit says that another byte follows. */
function entryHeader(type: number, size: number): Buffer {
  const bytes = [(type << 4) | (size & 0xf)];
  for (let rest = size >>> 4; rest > 0; rest >>>= 7) bytes.push(rest & 0x7f);
  return Buffer.from(bytes.map((byte, index) => (index < bytes.length - 1 ? byte | 0x80 : byte)));
}
