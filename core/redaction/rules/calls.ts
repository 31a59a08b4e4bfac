import { isGenerated, isHexadecimal, isPassword } from '../appearance';
import { endOfMatch, lazyPattern, patternRule, QUOTE, type Rule } from '../rule';
import { argumentRule, readLiterals } from '../values';

const ARGUMENT = String.raw`(?:${QUOTE}[^\s"'\\]{0,128}${QUOTE}|[\w.$]{1,64}|\{[^{}\n\\]{0,128}\}), ?`;

/** Calls with a known signature, and how many arguments come before the secret. */
const KNOWN_CALLS: [calls: string, skipped: number][] = [
  ['auth=( BasicAuth( basic_auth( NetworkCredential( PasswordCredentials( PasswordAuthentication(', 1],
  ['jwt.sign( jwt.verify( jwt.encode( jwt.decode( createHmac( AWSCredentials( WiFi.begin( .login( simple_bind_s(', 1],
  ['getConnection( mysqli( mysqli_connect( PDO( Sequelize(', 2],
];

const isKey = (value: string): boolean => isPassword(value) || isHexadecimal(value.replace(/^0x/, ''));

/** Words in the names of other calls that take a secret, and what it must look like there. */
const TELLING_CALLS: [words: string, accept: (value: string) => boolean][] = [
  [
    'auth login signin sign_in superuser createuser create_user bcrypt connect( connection( hash::make pw_set',
    isPassword,
  ],
  [
    'credential bearer hmac fernet secretkey secretbox privatekey cookieparser encrypt decrypt cipheriv aes.new( wallet( from_key(',
    isKey,
  ],
  ['client( client::new client.new bot( bot.run( serializer( signer(', isGenerated],
];

/** From a word of its name to the arguments: `AuthenticationToken(`, `Credentials::new(`, `auth = (`. */
const opening = lazyPattern(
  String.raw`(?<!(?:get|find|load|fetch|delete|remove)\w{0,24})(?!author(?!i[sz])|\w{0,40}(?:error|exception)\()\w{3,40}(?:(?:\.|::)(?!get|find|load|fetch|delete|remove)\w{1,32})?(?=\(|${QUOTE}? ?[:=] ?[([])`,
  'i',
);

function tellingCallRule(words: string, accept: (value: string) => boolean): Rule {
  return {
    anchors: words.split(' '),
    find(text, at) {
      const from = endOfMatch(opening(), text, at);
      // Users and ids come before the secret.
      const secret =
        from > at && readLiterals(text, from)?.findLast(({ value, lead }) => isArgument(lead) && accept(value));
      return secret ? [{ start: secret.start, end: secret.end, kind: 'password' }] : undefined;
    },
  };
}

const isArgument = (lead: string): boolean =>
  lead.split(/[([]/).length > lead.split(/[)\]]/).length && !/\)\.\w+\(\W*$/.test(lead);

export const CALL_RULES: Rule[] = [
  ...KNOWN_CALLS.flatMap(([calls, skipped]) =>
    calls.split(' ').map((call) => argumentRule(call, `(?:${ARGUMENT}){${skipped}}(?=${QUOTE})`)),
  ),
  // Java keeps passwords in arrays.
  patternRule({
    kind: 'password',
    anchors: ['.toCharArray'],
    pattern: String.raw`(?<=${QUOTE}([^\s"'\\]{6,128})${QUOTE})\.`,
    accept: isPassword,
  }),
  ...TELLING_CALLS.map((row) => tellingCallRule(...row)),
];
