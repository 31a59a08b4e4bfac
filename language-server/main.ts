import { createConnection } from 'vscode-languageserver/node';
import { serve } from './server';

// The library picks the transport from `--stdio` or `--node-ipc`.
serve(createConnection());
