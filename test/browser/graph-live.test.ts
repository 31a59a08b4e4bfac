import assert from 'node:assert/strict';
import { appendPoint } from '../../core/points/store';
import { eventually } from '../support/editor/eventually';
import { graphIn } from '../support/editor/graph';
import { openWorkbench } from '../support/editor/open';
import type { Workbench } from '../support/editor/workbench';
import { writeHistory } from '../support/history';
import { tempRepo } from '../support/repo';

const HOSTILE = '<img src=x onerror=alert(1)> $(bug)';
const READING = 'Turn 1200.';

describe('the graph of a history that grows', () => {
  let repo;
  let workbench: Workbench;
  let graph: ReturnType<typeof graphIn>;
  const add = (title) => appendPoint(repo, { kind: 'note', title, branch: 'master', git: {}, events: [] });
  const place = async () => (await graph.selected(READING).boundingBox()).y - (await graph.list.boundingBox()).y;

  before(async () => {
    const project = tempRepo({ 'README.md': 'Reports\n' });
    repo = await project.open();
    workbench = await openWorkbench(project.root);
    graph = graphIn(workbench);
    await workbench.runCommand('Cairn: Show Graph');
  });

  it('says that it is empty, then fills by itself, with only the rows in view in the page', async () => {
    await workbench.webview.getByText('No Points yet').waitFor();
    await workbench.screenshot('graph-empty');
    await writeHistory(
      repo,
      Array.from({ length: 2500 }, () => ({})),
    );
    await workbench.webview.getByText('2,500 Points').waitFor();
    await graph.row('Turn 2499.').waitFor();
    assert.ok((await graph.titles()).length < 60);
  });

  it('announces a new Point without moving what is being read', async () => {
    await graph.list.evaluate((list) => list.scrollTo({ top: list.scrollHeight * (1290 / 2500) + 7 }));
    await graph.title(READING).click();
    const before = await place();
    await add(HOSTILE);
    await workbench.webview.getByRole('button', { name: '1 new Point' }).waitFor();
    assert.equal(await place(), before);
    await workbench.screenshot('graph-new-point');
  });

  it('keeps the selection and the place while hidden, and through a reload', async () => {
    const before = await place();
    await workbench.openFile('README.md');
    await add('Came while hidden');
    await workbench.runCommand('Cairn: Show Graph');
    await workbench.webview.getByText('2,502 Points').waitFor();
    assert.equal(await place(), before);

    await Promise.all([workbench.page.waitForEvent('load'), workbench.runCommand('Developer: Reload Window')]);
    await graph.reader.getByText('Report 1200 now rounds').waitFor();
    await eventually(async () => assert.equal(await place(), before));
  });

  it('goes to the new Points from their badge, and shows a title as text', async () => {
    await add('The newest');
    await workbench.webview.getByRole('button', { name: '1 new Point' }).click();
    await graph.row('The newest').waitFor();
    assert.deepEqual((await graph.titles()).slice(0, 3), ['The newest', 'Came while hidden', HOSTILE]);
    assert.equal(await workbench.webview.getByRole('button', { name: 'new Point' }).count(), 0);
  });
});
