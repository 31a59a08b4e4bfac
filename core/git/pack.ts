import { createHash } from 'node:crypto';
import { createDeflate, deflateSync } from 'node:zlib';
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
    const entry = Buffer.concat([
      entryHeader(TYPE_CODES[type], content.length),
      deflateSync(content, settingsFor(content)),
    ]);
    this.entries.set(id, entry);
    this.size += entry.length;
    if (this.size > BATCH_BYTES) await this.flush();
    return id;
  }

  /** Git has the objects only after this. */
  async flush(): Promise<void> {
    if (this.entries.size === 0) return;
    const [count, body] = [this.entries.size, Buffer.concat([...this.entries.values()])];
    [this.entries, this.size] = [new Map<string, Buffer>(), 0];
    await storePack(this.repo, count, [body]);
  }
}

/** A large blob that another thread compresses while it is still being made. Git could only begin once it is whole. */
export class GrowingBlob {
  private readonly pieces: Buffer[] = [];
  private readonly deflate = createDeflate({ level: 1, chunkSize: MB });
  private readonly deflated = this.deflate.toArray() as Promise<Buffer[]>;

  constructor(private readonly repo: Repo) {
    // `seal` reports a failure.
    this.deflated.catch(() => undefined);
  }

  /** The piece is not copied, and must stay as it is until `seal` is done. */
  append(piece: Buffer): void {
    this.pieces.push(piece);
    this.deflate.write(piece);
  }

  /** Ends the blob. The function that it gives hands it to Git, and gives its id. */
  async seal(): Promise<() => Promise<string>> {
    this.deflate.end();
    const size = this.pieces.reduce((sum, { length }) => sum + length, 0);
    const hash = createHash(this.repo.objectFormat).update(`blob ${size}\0`);
    for (const piece of this.pieces) hash.update(piece);
    const [id, entry] = [hash.digest('hex'), [entryHeader(TYPE_CODES.blob, size), ...(await this.deflated)]];
    return () => storePack(this.repo, 1, entry).then(() => id);
  }
}

async function storePack(repo: Repo, count: number, body: Buffer[]): Promise<void> {
  const header = Buffer.from('PACK\0\0\0\x02\0\0\0\0', 'latin1');
  header.writeUInt32BE(count, 8);
  const checksum = createHash(repo.objectFormat).update(header);
  for (const piece of body) checksum.update(piece);
  await git(repo, ['index-pack', '--stdin'], { input: [header, ...body, checksum.digest()] });
}

/** Setting up zlib at its usual size takes longer than compressing a tree or a commit. */
const settingsFor = ({ length }: Buffer) =>
  length < 2048 ? { level: 1, windowBits: 11, memLevel: 4, chunkSize: 2048 } : { level: 1 };

/** The type and four bits of the size, then seven more bits a byte. The top bit says that another byte follows. */
function entryHeader(type: number, size: number): Buffer {
  const bytes = [(type << 4) | (size & 0xf)];
  for (let rest = size >>> 4; rest > 0; rest >>>= 7) bytes.push(rest & 0x7f);
  return Buffer.from(bytes.map((byte, index) => (index < bytes.length - 1 ? byte | 0x80 : byte)));
}
