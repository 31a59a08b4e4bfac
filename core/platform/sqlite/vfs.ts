import { fstatSync, readSync } from 'node:fs';
import type { Sqlite3Static } from '@sqlite.org/sqlite-wasm';

/** The open files that SQLite may read, by the name that it asks for. Any other name is an empty file. */
export type Files = Map<string, number>;

/** Gives SQLite a file system that cannot write, create or delete, and that grants every lock without taking it. */
export function installReadOnlyVfs({ capi, wasm, vfs }: Sqlite3Static, name: string, files: Files): void {
  const opened = new Map<number, number | undefined>();
  const answer = (pointer: number, value: number) => {
    if (pointer !== 0) wasm.poke32(pointer, value);
    return 0;
  };
  // An exception must not unwind through SQLite.
  const attempt = (work: () => number) => {
    try {
      return work();
    } catch {
      return capi.SQLITE_IOERR;
    }
  };

  // The library wraps a function once, for one signature, so no two methods share one.
  const io = Object.assign(new capi.sqlite3_io_methods(), { $iVersion: 1 });
  vfs.installVfs({
    io: {
      struct: io,
      methods: {
        xRead: (file, buffer, length, offset: number | bigint) =>
          attempt(() => {
            const [descriptor, target] = [opened.get(file), wasm.heap8u().subarray(buffer, buffer + length)];
            const read = descriptor === undefined ? 0 : readSync(descriptor, target, 0, length, Number(offset));
            target.fill(0, read);
            return read < length ? capi.SQLITE_IOERR_SHORT_READ : 0;
          }),
        xFileSize: (file, size) =>
          attempt(() => {
            const descriptor = opened.get(file);
            wasm.poke64(size, BigInt(descriptor === undefined ? 0 : fstatSync(descriptor).size));
            return 0;
          }),
        xClose(file) {
          opened.delete(file);
          return 0;
        },
        xWrite: () => capi.SQLITE_READONLY,
        xTruncate: () => capi.SQLITE_READONLY,
        xSync: () => 0,
        xLock: () => 0,
        xUnlock: () => 0,
        xCheckReservedLock: (_file, result) => answer(result, 0),
        xFileControl: () => capi.SQLITE_NOTFOUND,
        xSectorSize: () => 4096,
        xDeviceCharacteristics: () => 0,
      },
    },
    vfs: {
      name,
      // A file is only the pointer to its methods.
      struct: Object.assign(new capi.sqlite3_vfs(), { $iVersion: 1, $szOsFile: 8, $mxPathname: 64 }),
      methods: {
        xOpen(_vfs, path, file, _flags, granted) {
          opened.set(file, files.get(wasm.cstrToJs(path) ?? ''));
          wasm.pokePtr(file, io.pointer);
          return answer(granted, capi.SQLITE_OPEN_READONLY);
        },
        xAccess: (_vfs, path, _flags, result) => answer(result, Number(files.has(wasm.cstrToJs(path) ?? ''))),
        xFullPathname: (_vfs, path, room, full) => (wasm.cstrncpy(full, path, room) < room ? 0 : capi.SQLITE_CANTOPEN),
        xDelete: () => 0,
      },
    },
  });
}
