import { isGenerated, isHexadecimal, isLiteral, isRandom } from '../appearance';
import { patternRule, SLASH, type PatternRow } from '../rule';

const SCHEME_END = ['://', ':\\/', ':\\\\/', ':\\\\\\\\/'];
const USER = String.raw`[^\s:/"'\x60\\<>[\]]`;
const PASSWORD = String.raw`[^\s/"'\x60\\]`;
const HOST_START = String.raw`[\w[$%{</]`;
const SEGMENT = String.raw`[\w@-]{1,80}${SLASH}`;
const QUERY = String.raw`(?<=[?&;]|\\u0026)`;

const ROWS: PatternRow[] = [
  {
    // People leave `@`, `#` and `?` unescaped in passwords, so the last `@` before the host ends it.
    kind: 'url-password',
    anchors: SCHEME_END,
    pattern: String.raw`:${SLASH}{2}${USER}{0,128}:(?!\d{1,5}[?#,;)|]|x-oauth-basic@)(${PASSWORD}{1,512})@${HOST_START}`,
    accept: isLiteral,
  },
  {
    // Base64, with its slashes unescaped. A port and a path would start with digits.
    kind: 'url-password',
    anchors: ['://'],
    pattern: String.raw`://[\w.-]{0,64}:(?!\d{1,5}/)([A-Za-z\d+/=]{16,128})@\w`,
    accept: isRandom,
  },
  {
    kind: 'url-token',
    anchors: SCHEME_END,
    pattern: String.raw`:${SLASH}{2}([\w-]{20,256})(?::|:x-oauth-basic)?@\w`,
    accept: isRandom,
  },
  {
    kind: 'url-password',
    anchors: ['@tcp(', '@unix('],
    pattern: String.raw`(?<=\w:([^\s:/"'\x60\\]{1,128}))@(?:tcp|unix)\(`,
    accept: isLiteral,
  },
  {
    // One URL in the query of another.
    kind: 'url-password',
    anchors: ['%3A%2F%2F'],
    pattern: String.raw`%3A%2F%2F[\w.-]{0,64}%3A((?:(?!%2F)[^\s/&"'\x60\\]){4,128})%40\w`,
    ignoreCase: true,
    accept: isLiteral,
  },
  {
    // A link that lets its holder in, and services that take their key in the path.
    kind: 'url-token',
    anchors: [
      'token/',
      'password/',
      '/reset/',
      'magic-link/',
      '/invite/',
      'infura.io/',
      'alchemy.com/',
      'quiknode.pro/',
    ],
    pattern: String.raw`(?<=https?://[\w.:/-]{1,120})/?[a-z.-]{5,12}/(?:v\d/)?(?!0x)([\w-]{20,256})(?![\w-]|\.\w)`,
    accept: (value) => isGenerated(value) || isHexadecimal(value),
  },
  {
    kind: 'url-password',
    anchors: ['oracle:thin:'],
    pattern: String.raw`oracle:thin:\w{1,64}/(${PASSWORD}{1,128})@`,
    accept: isLiteral,
  },
  {
    kind: 'url-signature',
    anchors: ['sig=', 'signature=', 'hmac='],
    pattern: String.raw`(?:${QUERY}|(?<=X-(?:Amz|Goog)-|oauth_))[a-z]{3,9}=([\w%+/=~-]{16,2048})`,
    ignoreCase: true,
    accept: isRandom,
  },
  {
    kind: 'url-token',
    anchors: ['key=', 'code=', 'appid='],
    pattern: String.raw`${QUERY}[a-z]{3,5}=([\w%+/=~-]{20,2048})`,
    accept: isRandom,
  },
  ...(
    [
      ['hooks.slack.com', `(?:services|workflows|triggers)${SLASH}(?:${SEGMENT}){2,3}`],
      ['api/webhooks', String.raw`\d{15,22}${SLASH}`],
      ['hooks.zapier.com', `hooks${SLASH}catch${SLASH}${SEGMENT}`],
      ['IncomingWebhook', ''],
      ['maker.ifttt.com', `(?:${SEGMENT}){2,4}key${SLASH}`],
    ] as const
  ).map(([anchor, path]) => ({
    kind: 'webhook-url',
    anchors: [anchor],
    pattern: String.raw`.{${anchor.length}}${SLASH}${path}([\w-]{6,200})`,
    accept: (value: string) => isLiteral(value) && /[a-z]/.test(value) && /[A-Z\d]/.test(value),
  })),
];

export const URL_RULES = ROWS.map(patternRule);
