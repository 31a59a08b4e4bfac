import highlight from 'highlight.js/lib/core';
import bash from 'highlight.js/lib/languages/bash';
import cpp from 'highlight.js/lib/languages/cpp';
import csharp from 'highlight.js/lib/languages/csharp';
import diff from 'highlight.js/lib/languages/diff';
import go from 'highlight.js/lib/languages/go';
import ini from 'highlight.js/lib/languages/ini';
import java from 'highlight.js/lib/languages/java';
import json from 'highlight.js/lib/languages/json';
import python from 'highlight.js/lib/languages/python';
import ruby from 'highlight.js/lib/languages/ruby';
import rust from 'highlight.js/lib/languages/rust';
import sql from 'highlight.js/lib/languages/sql';
import typescript from 'highlight.js/lib/languages/typescript';
import xml from 'highlight.js/lib/languages/xml';
import yaml from 'highlight.js/lib/languages/yaml';

const GRAMMARS = { bash, cpp, csharp, diff, go, ini, java, json, python, ruby, rust, sql, typescript, xml, yaml };
for (const [name, grammar] of Object.entries(GRAMMARS)) highlight.registerLanguage(name, grammar);
highlight.registerAliases(['js', 'jsx', 'mjs', 'cjs', 'javascript'], { languageName: 'typescript' });
highlight.registerAliases('c', { languageName: 'cpp' });
highlight.registerAliases('shell', { languageName: 'bash' });

/** Code as HTML with a span around each token. Undefined when the fence's label names no language known here. */
export function colourCode(code: string, label = ''): string | undefined {
  const language = /^[\w+#]+/.exec(label)?.[0] ?? '';
  return highlight.getLanguage(language) && highlight.highlight(code, { language }).value;
}
