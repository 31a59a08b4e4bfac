import assert from 'node:assert/strict';
import { isSecretFile } from '../../../core/redaction/redact';

describe('isSecretFile', () => {
  it('knows environment files and private keys', () => {
    const paths =
      '.env api/.env.local .ENV.production prod.env a\\.env id_rsa .ssh/id_ed25519_work tls.key privkey.pem ca-key.pem a.p12';
    for (const path of paths.split(' ')) assert.ok(isSecretFile(path), path);
  });

  it('leaves templates, public halves and source files', () => {
    const paths =
      '.env.example .env.local.sample .env.template example.env .env.d.ts env.ts .env/lib/a.py id_rsa.pub fullchain.pem public-key.pem key.ts';
    for (const path of paths.split(' ')) assert.ok(!isSecretFile(path), path);
  });
});
