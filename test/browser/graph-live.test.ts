import assert from 'node:assert/strict';
import { appendPoint } from '../../core/points/store';
import { eventually } from '../support/editor/eventually';
import { graphIn } from '../support/editor/graph';
import { openWorkbench } from '../support/editor/open';
import type { Workbench } from '../support/editor/workbench';
import { writeHistory } from '../support/history';
import { tempRepo, type TestRepo } from '../support/repo';
import { copyOf } from './fixtures';

const HOSTILE = '<img src=x onerror=alert(1)> $(bug)';
const READING = 'Turn 1200.';

describe('the graph of a history that grows', () => {
  let long: TestRepo, repo;
  let workbench: Workbench;
  let graph: ReturnType<typeof graphIn>;
  const add = (title) => appendPoint(repo, { kind: 'note', title, branch: 'master', git: {}, events: [] });
  const place = async () => (await graph.selected(READING).boundingBox()).y - (await graph.list.boundingBox()).y;

  const newProject = () => tempRepo({ 'README.md': 'Reports\n' });
  const fill = async (project) => writeHistory(await project.open(), Array(2500).fill({}));

  async function open(project: TestRepo) {
    repo = await project.open();
    workbench = await openWorkbench(project.root);
    graph = graphIn(workbench);
    await workbench.runCommand('Cairn: Show Graph');
  }

  async function readHalfwayDown() {
    await open(copyOf(long));
    await workbench.webview.getByText('2,500 Points').waitFor();
    await graph.list.evaluate((list) => list.scrollTo({ top: list.scrollHeight * (1290 / 2500) + 7 }));
    await graph.title(READING).click();
    return place();
  }

  before(() => fill((long = newProject())));

  it('says that it is empty, then fills by itself, with only the rows in view in the page', async () => {
    const project = newProject();
    await open(project);
    await workbench.webview.getByText('No Points yet').waitFor();
    await workbench.screenshot('graph-empty');
    await fill(project);
    await workbench.webview.getByText('2,500 Points').waitFor();
    await graph.row('Turn 2499.').waitFor();
    assert.ok((await graph.titles()).length < 60);
  });

  it('announces a new Point without moving what is being read, and goes to it, with its title as text', async () => {
    const before = await readHalfwayDown();
    await add(HOSTILE);
    await workbench.webview.getByRole('button', { name: '1 new Point' }).waitFor();
    assert.equal(await place(), before);
    await workbench.screenshot('graph-new-point');

    await add('The newest');
    await workbench.webview.getByRole('button', { name: '2 new Points' }).click();
    await graph.row('The newest').waitFor();
    assert.deepEqual((await graph.titles()).slice(0, 2), ['The newest', HOSTILE]);
    assert.equal(await workbench.webview.getByRole('button', { name: 'new Point' }).count(), 0);
  });

  it('keeps the selection and the place while hidden, and through a reload', async () => {
    const before = await readHalfwayDown();
    await workbench.openFile('README.md');
    await add('Came while hidden');
    await workbench.runCommand('Cairn: Show Graph');
    await workbench.webview.getByText('2,501 Points').waitFor();
    assert.equal(await place(), before);

    await Promise.all([workbench.page.waitForEvent('load'), workbench.runCommand('Developer: Reload Window')]);
    await graph.reader.getByText('Report 1200 now rounds').waitFor();
    await workbench.webview.getByText('2,501 Points').waitFor();
    await eventually(async () => assert.equal(await place(), before));
    await add('The newest');
    await workbench.webview.getByRole('button', { name: '1 new Point' }).click();
    await graph.row('The newest').waitFor();
    assert.deepEqual((await graph.titles()).slice(0, 2), ['The newest', 'Came while hidden']);
  });
});
