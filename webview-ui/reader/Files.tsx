import { useState } from 'preact/hooks';
import { plural, printable } from '../../core/platform/text';
import type { ChangedFile, ReaderPoint } from '../../core/workflows/reader/model';
import { Icon } from '../elements';
import { send } from '../host';

/** More would push the conversation out of sight. */
const FIRST_FILES = 6;

const ICONS = { added: 'diff-added', modified: 'diff-modified', deleted: 'diff-removed' };

function File({ point, file: { path, change, added, removed, available } }: { point: string; file: ChangedFile }) {
  const shown = printable(path);
  const slash = shown.lastIndexOf('/');
  return (
    <li>
      <button
        class={`file ${change}`}
        data-stop
        title={available ? shown : `${shown} was pruned or never fetched`}
        aria-label={`${shown}, ${change}, ${plural(added, 'line')} added, ${removed} removed`}
        aria-disabled={!available}
        onClick={() => available && send({ type: 'reader.openChanges', point, path })}
      >
        <Icon name={ICONS[change]} />
        <span class="file-name">{shown.slice(slash + 1)}</span>
        <span class="folder">{shown.slice(0, Math.max(0, slash))}</span>
        {added > 0 && <span class="plus">+{added}</span>}
        {removed > 0 && <span class="minus">−{removed}</span>}
      </button>
    </li>
  );
}

export function Files({ point: { id, files, moreFiles, concurrent, filesMissing } }: { point: ReaderPoint }) {
  const [all, setAll] = useState(files.length <= FIRST_FILES + 1);
  const some = files.some(({ available }) => available);
  const remarks = [
    filesMissing && `${some ? 'Some of these' : 'These'} files were pruned or never fetched, and cannot be opened.`,
    concurrent && 'Another Session was at work, so some changes may be its own.',
    all && moreFiles > 0 && `${plural(moreFiles, 'more file')} not listed.`,
  ].filter(Boolean);
  return (
    <section class="card" aria-label="Files changed">
      <div class="card-title">
        <h3>
          <Icon name="diff-multiple" /> {plural(files.length + moreFiles, 'file')} changed
        </h3>
        {some && (
          <button class="link" onClick={() => send({ type: 'reader.openChanges', point: id })}>
            Open Changes
          </button>
        )}
      </div>
      <ul class="files">
        {(all ? files : files.slice(0, FIRST_FILES)).map((file) => (
          <File point={id} file={file} />
        ))}
        {!all && (
          <li>
            <button class="file link" onClick={() => setAll(true)}>
              Show {plural(files.length - FIRST_FILES, 'more file')}
            </button>
          </li>
        )}
      </ul>
      {remarks.length > 0 && <p class="card-body aside">{remarks.join(' ')}</p>}
    </section>
  );
}
