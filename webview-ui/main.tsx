import '@vscode/codicons/dist/codicon.css';
import { render } from 'preact';
import { App } from './App';
import './graph/controls.css';
import './graph/rows.css';
import { keep } from './host';
import './page.css';

const root = decodeURIComponent(document.body.dataset.root ?? '');
// After a window reload, this is how the host knows whose graph the page was.
keep('root', root);
render(<App root={root} />, document.body);
