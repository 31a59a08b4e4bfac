import fc from 'fast-check';
import assert from 'node:assert/strict';
import { CairnError } from '../../core/platform/errors';
import { manifestSchema, parseManifest } from '../../core/points/manifest';
import { findSecrets, redact } from '../../core/redaction/redact';
import { parseSavepoint } from '../../core/savepoints/format/parse';
import { lintSavepoint } from '../../core/savepoints/lint/lint';
import { tempFolder } from '../support/environment';
import { sample } from '../support/sample-savepoint';
import { fakeDatabaseUrl, fakeJwt, fakePassword, fakePrivateKey, fakeToken } from '../support/secrets';
import { jsonLines, writeTranscript } from '../support/transcripts/files';
import { readTranscript } from '../support/transcripts/read';
import { damagedJson, damagedText, FUZZING } from './support/mutate';
import { manifestOf, MARKDOWN, TRANSCRIPTS } from './support/samples';

const JSON_PIECES = ['\n', '\r\n', '"', '\\', '{', '}', '[', ']', ',', ':', 'null', '\\u', '\0'];

/** A refusal with a cause is an answer. Anything else that is thrown is a crash. */
function allowRefusal(error: unknown) {
  if (!(error instanceof CairnError)) throw error;
}

function assertWithin(text: string, { start, end }: { start: number; end: number }) {
  assert.ok(start >= 0 && start <= end && end <= text.length, `${start}-${end} is outside the text.`);
}

describe(`Damaged input (seed ${FUZZING.seed}, ${FUZZING.numRuns} runs each)`, function () {
  this.timeout(60_000 + 200 * FUZZING.numRuns);

  it('gives Savepoint problems and fixes that lie within the text', () => {
    const property = fc.property(damagedText(sample(), MARKDOWN), (text) => {
      const document = parseSavepoint(text);
      for (const { range, fix } of lintSavepoint(document))
        for (const each of [range, ...(fix?.edits.map((edit) => edit.range) ?? [])]) assertWithin(document.text, each);
    });
    fc.assert(property, FUZZING);
  });

  it('gives a valid manifest or names the damage', () => {
    const valid = manifestOf(2);
    assert.deepEqual(parseManifest('id', JSON.stringify(valid)), valid);
    const texts = fc.oneof(
      damagedJson(valid).map((value) => JSON.stringify(value)),
      damagedText(JSON.stringify(valid), JSON_PIECES),
    );
    const property = fc.property(texts, (text) => {
      try {
        manifestSchema.parse(parseManifest('id', text));
      } catch (error) {
        allowRefusal(error);
      }
    });
    fc.assert(property, FUZZING);
  });

  it('is redacted once and for all, and hides no token beside it', () => {
    const token = fakeToken();
    const secrets = [
      fakeDatabaseUrl(),
      `password: "${fakePassword()}"`,
      `Authorization: Bearer ${fakeJwt()}`,
      fakePrivateKey().pem,
    ];
    const pieces = [
      '"',
      "'",
      '\\',
      '\\n',
      '\n',
      '=',
      ': ',
      '://',
      '@',
      'token',
      ' --password ',
      '-----',
      '[REDACTED]',
      '${',
      '%40',
    ];
    const property = fc.property(damagedText(secrets.join('\n'), pieces), fc.nat(), (damaged, at) => {
      const cut = at % (damaged.length + 1);
      const text = `${damaged.slice(0, cut)} ${token} ${damaged.slice(cut)}`;
      for (const span of findSecrets(text)) assertWithin(text, span);
      const redacted = redact(text).text;
      assert.ok(!redacted.includes(token.slice(4)));
      assert.deepEqual(findSecrets(redacted), []);
    });
    fc.assert(property, FUZZING);
  });

  for (const [format, make] of Object.entries(TRANSCRIPTS)) {
    it(`in a ${format} transcript gives well-formed events, and a place to read on from`, async () => {
      const [{ name, records }, folder] = [make(2), tempFolder()];
      assert.equal((await readTranscript(writeTranscript(name, records, folder))).session.agent, format.split(' ')[0]);
      const texts = fc.oneof(
        { weight: 4, arbitrary: damagedJson(records).map(jsonLines) },
        { weight: 1, arbitrary: damagedText(jsonLines(records), JSON_PIECES) },
      );
      const property = fc.asyncProperty(texts, async (text) => {
        const read = await readTranscript(writeTranscript(name, text, folder)).catch(allowRefusal);
        if (!read) return;
        for (const { id, text, at, tool } of read.events) {
          for (const value of [id, text, at ?? '', tool?.name ?? '', tool?.command ?? '', ...(tool?.paths ?? [])])
            assert.equal(typeof value, 'string');
        }
        assert.deepEqual((await readTranscript(read.session, read.position)).events, []);
      });
      await fc.assert(property, FUZZING);
    });
  }
});
