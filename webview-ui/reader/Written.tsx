import { plural, printable } from '../../core/platform/text';
import { Icon } from '../elements';

/** More would push the conversation out of sight. */
const OPEN_UP_TO = 7;

/** Files that only a turn's edit calls tell of, as in an imported turn. There are no two sides to compare. */
export function Written({ paths }: { paths: string[] }) {
  return (
    <details class="card written" aria-label="Files written" open={paths.length <= OPEN_UP_TO}>
      <summary class="card-title">
        <h3>
          <Icon name="edit" /> {plural(paths.length, 'file')} written
        </h3>
      </summary>
      <ul class="files">
        {paths.map(printable).map((path) => (
          <li class="file" title={path}>
            <Icon name="file" />
            <span class="file-name">{path.slice(path.lastIndexOf('/') + 1)}</span>
            <span class="folder">{path.slice(0, Math.max(0, path.lastIndexOf('/')))}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
