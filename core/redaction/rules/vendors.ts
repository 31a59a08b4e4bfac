import { isLiteral, isPlaceholder, isWordy, SAMPLE_LENGTH } from '../appearance';
import {
  AFTER_ESCAPE,
  endOfMatch,
  lazyPattern,
  matchAt,
  patternRule,
  WORD_START,
  type PatternRow,
  type Rule,
} from '../rule';

const OUTSIDE_TOKEN = `(?:(?<![\\w-])|${AFTER_ESCAPE})`;
const OUTSIDE_BASE64 = `(?:(?<![\\w+/-])|${AFTER_ESCAPE})`;

/** In `\npm_`, the `n` is a line break's. */
const OUTSIDE_ESCAPE = String.raw`(?!(?<=\\)[bfnrtu])`;

const ALNUM = '[A-Za-z0-9]';
const HEX = '[a-f0-9]';
const WORD = '\\w';
const URL_SAFE = '[\\w-]';
const DOTTED = '[\\w.-]';
const PADDED = '[\\w=-]';
const BASE64 = '[\\w+/=-]';

/** The alphabet and least length are those after the prefix. Longer tokens are taken whole. */
type PrefixRow = [kind: string, prefixes: string, alphabet: string, length: number];

const PREFIXES: PrefixRow[] = [
  ['1password-token', 'ops_eyJ', BASE64, 40],
  ['adobe-secret', 'p8e-', URL_SAFE, 32],
  ['age-key', 'AGE-SECRET-KEY-1', ALNUM, 50],
  ['alibaba-key', 'LTAI', ALNUM, 16],
  ['anthropic-key', 'sk-ant-', URL_SAFE, 20],
  ['api-key', 'sk-', URL_SAFE, 20],
  ['api-key', 'sk_', WORD, 30],
  ['apify-token', 'apify_api_', ALNUM, 30],
  ['artifactory-token', 'AKCp cmVmdGtu', ALNUM, 50],
  ['atlassian-token', 'ATATT ATCTT ATBB', PADDED, 28],
  ['aws-bedrock-key', 'ABSK bedrock-api-key-', BASE64, 80],
  ['aws-session-token', 'IQoJb3JpZ2lu FwoGZXIvYXdz FQoGZXIvYXdz', BASE64, 60],
  ['brevo-key', 'xkeysib- xsmtpsib-', URL_SAFE, 60],
  ['buildkite-token', 'bkua_ bkct_', ALNUM, 40],
  ['cerebras-key', 'csk-', ALNUM, 40],
  ['circleci-token', 'CCIPAT_ CCIPRJ_', WORD, 40],
  ['clojars-token', 'CLOJARS_', HEX, 60],
  ['contentful-token', 'CFPAT-', URL_SAFE, 40],
  ['crates-token', 'cio', ALNUM, 32],
  ['databricks-token', 'dapi dose', HEX, 32],
  ['deno-token', 'ddp_ ddo_', ALNUM, 36],
  ['digitalocean-token', 'dop_v1_ doo_v1_ dor_v1_', HEX, 60],
  ['docker-token', 'dckr_pat_ dckr_oat_ SWMTKN-1-', URL_SAFE, 24],
  ['doppler-token', 'dp.pt. dp.st. dp.sa. dp.ct.', DOTTED, 40],
  ['dropbox-token', 'sl.', DOTTED, 120],
  ['duffel-token', 'duffel_live_ duffel_test_', URL_SAFE, 40],
  ['dynatrace-token', 'dt0c01.', DOTTED, 80],
  ['easypost-key', 'EZAK EZTK', ALNUM, 54],
  ['facebook-token', 'EAAB EAAC EAAD EAAG EAAM', ALNUM, 90],
  ['figma-token', 'figd_', URL_SAFE, 36],
  ['firecrawl-key', 'fc-', HEX, 32],
  ['fly-token', 'fo1_ fm1r_ fm1a_ fm2_', BASE64, 40],
  ['github-token', 'ghp_ gho_ ghu_ ghs_ ghr_ github_pat_', WORD, 20],
  ['gitlab-token', 'glpat- gldt- glrt- glptt- glcbt- gloas- glft- glsoat- glagent- glimt- GR1348941', DOTTED, 20],
  ['google-key', 'AIza', URL_SAFE, 30],
  ['google-secret', 'GOCSPX-', URL_SAFE, 24],
  ['google-token', 'ya29. 1//0', DOTTED, 30],
  ['grafana-token', 'glsa_ glc_ eyJrIjoi', BASE64, 32],
  ['groq-key', 'gsk_', ALNUM, 40],
  ['heroku-key', 'HRKU-', URL_SAFE, 36],
  ['hubspot-token', 'pat-na1- pat-na2- pat-eu1-', URL_SAFE, 36],
  ['huggingface-token', 'hf_ api_org_', ALNUM, 30],
  ['jina-key', 'jina_', URL_SAFE, 56],
  ['langsmith-key', 'lsv2_pt_ lsv2_sk_', WORD, 32],
  ['linear-key', 'lin_api_ lin_oauth_', ALNUM, 32],
  ['mailgun-key', 'key-', HEX, 32],
  ['mapbox-token', 'sk.eyJ', DOTTED, 50],
  ['neon-key', 'napi_', ALNUM, 60],
  ['neon-password', 'npg_', ALNUM, 12],
  ['netlify-token', 'nfp_ nfc_ nfo_', ALNUM, 36],
  ['newrelic-key', 'NRAK- NRII- NRAA- NRIQ-', URL_SAFE, 24],
  ['notion-token', 'ntn_ secret_', ALNUM, 40],
  ['npm-token', 'npm_', ALNUM, 30],
  ['nuget-key', 'oy2', '[a-z0-9]', 43],
  ['nvidia-key', 'nvapi-', URL_SAFE, 50],
  ['perplexity-key', 'pplx-', ALNUM, 40],
  ['pinecone-key', 'pcsk_', WORD, 40],
  ['planetscale-token', 'pscale_tkn_ pscale_pw_ pscale_oauth_', URL_SAFE, 30],
  ['posthog-key', 'phx_', ALNUM, 40],
  ['postman-key', 'PMAK-', URL_SAFE, 50],
  ['prefect-key', 'pnu_ pnb_', ALNUM, 36],
  ['pulumi-token', 'pul-', HEX, 40],
  ['pypi-token', 'pypi-Ag', URL_SAFE, 50],
  ['render-key', 'rnd_', ALNUM, 24],
  ['replicate-token', 'r8_', ALNUM, 34],
  ['rubygems-key', 'rubygems_', HEX, 48],
  ['sentry-token', 'sntrys_ sntryu_', BASE64, 40],
  ['shippo-token', 'shippo_live_ shippo_test_', HEX, 40],
  ['shopify-token', 'shpat_ shpca_ shppa_ shpss_', ALNUM, 32],
  ['slack-token', 'xoxa- xoxb- xoxc- xoxe- xoxe.xoxp- xoxe.xoxb- xoxp- xoxr- xoxs- xapp-', URL_SAFE, 20],
  ['sonar-token', 'squ_ sqp_ sqa_', HEX, 40],
  ['sourcegraph-token', 'sgp_', WORD, 40],
  ['square-token', 'sq0atp- sq0csp-', URL_SAFE, 22],
  ['stripe-key', 'sk_live_ sk_test_ rk_live_ rk_test_', ALNUM, 16],
  ['supabase-key', 'sbp_ sb_secret_', URL_SAFE, 28],
  ['tailscale-key', 'tskey-', URL_SAFE, 24],
  ['tavily-key', 'tvly-', URL_SAFE, 28],
  ['together-key', 'tgp_v1_', URL_SAFE, 40],
  ['vault-token', 'hvs. hvb. hvr.', URL_SAFE, 24],
  ['vercel-token', 'vcp_ vck_ vercel_blob_rw_', WORD, 40],
  ['webhook-secret', 'whsec_', BASE64, 24],
  ['xai-key', 'xai-', ALNUM, 40],
];

/** Words joined by separators, as in `sk-fading-circle-container`. A token has a long stretch that is no word. */
const isName = (body: string): boolean =>
  body.split(/[_./-]/).every((part) => /^(?:[A-Z]?[a-z\d]{0,7}|[A-Z\d]{1,7})$/.test(part) || isWords(part));
const isWords = (part: string): boolean => !/\d[a-z]|[A-Z]{2}[a-z]|[a-z]{20}/.test(part) && isWordy(part);

const outsideBase64 = lazyPattern(OUTSIDE_BASE64 + OUTSIDE_ESCAPE);
const wordStart = lazyPattern(WORD_START + OUTSIDE_ESCAPE);

function prefixRule([kind, prefixes, alphabet, length]: PrefixRow): Rule {
  const anchors = prefixes.split(' ');
  let patterns: { head: RegExp; rest: RegExp } | undefined;
  return {
    anchors,
    find(text, at) {
      const prefix = anchors.find((anchor) => text.startsWith(anchor, at));
      if (!prefix) return undefined;
      // A short prefix turns up by chance inside Base64, file names and hashes.
      const boundary = /^[A-Za-z0-9]+$|^.{3}$|^key/.test(prefix) ? outsideBase64 : wordStart;
      if (!matchAt(boundary(), text, at)) return undefined;

      // Of a prefix that is repeated, the last is judged. Judging each would read the same text many times over.
      if (text.slice(at + prefix.length, at + 2 * prefix.length + 12).includes(prefix) && boundary === wordStart) {
        return undefined;
      }

      patterns ??= {
        head: new RegExp(`${alphabet}{${length},${SAMPLE_LENGTH}}`, 'y'),
        rest: new RegExp(`${alphabet}*`, 'y'),
      };
      const body = matchAt(patterns.head, text, at + prefix.length)?.[0];
      if (!body || isPlaceholder(body) || isName(body)) return undefined;
      let end = endOfMatch(patterns.rest, text, at + prefix.length);
      while (text[end - 1] === '.') end--;
      return [{ start: at, end, kind }];
    },
  };
}

/** Tokens that a prefix does not describe. In some the anchor is in the middle, so the group looks behind it. */
const SHAPES: Omit<PatternRow, 'accept'>[] = [
  {
    kind: 'jwt',
    anchors: ['eyJ'],
    pattern: String.raw`${OUTSIDE_TOKEN}(eyJ[\w-]{8}[\w-]*={0,2}\.[\w-]*={0,2}\.[\w-]{8}[\w-]*(?:\.[\w-]{8}[\w-]*){0,2})`,
  },
  {
    kind: 'aws-key-id',
    anchors: ['AKIA', 'ASIA', 'ABIA', 'ACCA'],
    pattern: String.raw`${WORD_START}(A[A-Z]{3}[A-Z\d]{16})(?![A-Za-z\d])`,
  },
  {
    kind: 'twilio-key',
    anchors: Array.from('0123456789abcdef', (digit) => `SK${digit}`),
    pattern: String.raw`${WORD_START}(SK[a-f\d]{32})\b`,
  },
  { kind: 'airtable-token', anchors: ['pat'], pattern: String.raw`${WORD_START}(pat[A-Za-z\d]{14}\.[a-f\d]{64})` },
  {
    kind: 'resend-key',
    anchors: ['re_'],
    pattern: String.raw`${OUTSIDE_BASE64}${OUTSIDE_ESCAPE}(re_[A-Za-z\d]{8}_(?=[A-Za-z]{0,23}\d)[A-Za-z\d]{24})\b`,
  },
  { kind: 'sendgrid-key', anchors: ['SG.'], pattern: String.raw`${WORD_START}(SG\.[\w-]{16,32}\.[\w-]{32,64})` },
  {
    kind: 'mailchimp-key',
    anchors: ['-us'],
    pattern: String.raw`(?=-us\d)(?<=${WORD_START}${OUTSIDE_ESCAPE}(?=([a-f\d]{32}-us\d\d?)\b)[a-f\d]{32})`,
  },
  {
    kind: 'telegram-token',
    anchors: [':AA'],
    pattern: String.raw`(?<=(?:bot|${WORD_START})(?=(\d{8,12}:AA[\w-]{30,40}))\d{8,12})`,
  },
  {
    kind: 'terraform-token',
    anchors: ['.atlasv1.'],
    pattern: String.raw`(?<=${WORD_START}${OUTSIDE_ESCAPE}(?=(\w{14}\.atlasv1\.[\w=-]{50,100}))\w{14})`,
  },
  {
    kind: 'azure-secret',
    anchors: ['7Q~', '8Q~'],
    pattern: String.raw`(?<=${OUTSIDE_TOKEN}${OUTSIDE_ESCAPE}(?=([\w~.-]{3}\dQ~[\w~.-]{31,34}))[\w~.-]{3})`,
  },
  // It opens with the bot's decimal id in Base64.
  {
    kind: 'discord-token',
    anchors: ['MTA', 'MTE', 'MTI', 'MTM', 'MTQ', 'MTU'],
    pattern: String.raw`${OUTSIDE_TOKEN}(M[A-Za-z\d]{23,25}\.[\w-]{6}\.[\w-]{27,40})`,
  },
];

export const VENDOR_RULES: Rule[] = [
  ...PREFIXES.map(prefixRule),
  ...SHAPES.map((shape) => patternRule({ ...shape, accept: isLiteral })),
];
