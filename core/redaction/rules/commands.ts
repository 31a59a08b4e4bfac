import { isLiteral, isMixed, isOrdinaryData, isRandom } from '../appearance';
import { AFTER_ESCAPE, endOfMatch, lazyPattern, patternRule, QUOTE, WORD_START, type Rule } from '../rule';
import { fullEnd, readValue } from '../values';

/** The arguments between a command and its flag, over continued lines but not into the next command. */
const ARGUMENTS = String.raw`(?:[^\n\\|;&]|&(?=\w)|\\{1,8}["']|\\\r?\n|\\{3,12}(?:r\\{1,8})?n){0,240}?`;

/** Commands, and what comes just before the password on their line. Long flags such as `--password` are named values. */
const COMMANDS: [string, string][] = [
  ['mysql mariadb', `${ARGUMENTS} -p`],
  ['twine', ` upload${ARGUMENTS} -p ?`],
  ['sshpass', ' -p ?'],
  ['mongo mosquitto_', String.raw`(?:sh|dump|restore|export|import)?(?= )${ARGUMENTS} -p `],
  ['login', String.raw`(?<=(?:docker|podman|registry|az|oc|cf|skopeo|oras|buildah) login)${ARGUMENTS} -p ?`],
  ['redis-cli valkey-cli', `${ARGUMENTS} -a `],
  ['sqlcmd mosquitto_pub mosquitto_sub', `${ARGUMENTS} -P ?`],
  ['ldapsearch ldapadd ldapmodify', `${ARGUMENTS} -w ?`],
  ['unzip', `${ARGUMENTS} -P `],
  ['7za 7zz unrar', `${ARGUMENTS} -p`],
  ['net', String.raw` user [\w.-]{1,64} (?=\S{4,64} /add)`],
  ['rabbitmqctl', String.raw` (?:add_user|change_password) \S{1,64} `],
  ['smbclient', String.raw`${ARGUMENTS} -U ?[\w.@/-]{1,64}%`],
  // The commands that fill a secret store, whatever the entry is called.
  ['secret', String.raw`s? (?:set|create|put)${ARGUMENTS} (?:--body|-b|--value|<<<)[ =]`],
  ['secret', String.raw` generic${ARGUMENTS} --from-literal[ =][\w.-]{1,64}=(?=[\w+/-]{0,32}\d)(?=[\w+/-]{16})`],

  ['htpasswd', String.raw` -[a-zA-Z]{0,4}b[a-zA-Z]{0,4} (?:[\w./~-]{0,80}[./][\w.-]{1,40} )?[\w.@-]{1,64} `],
  ['openssl', `${ARGUMENTS} (?:-pass(?:in|out|word)? pass:|-k )`],
  ['ssh-keygen', `${ARGUMENTS} -N `],
  ['vault', String.raw` (?:login|operator unseal) (?=[\w.+/=-]{20})`],
  ['requirepass masterauth', ' '],
  ['ConvertTo-SecureString', ' (?:-String )?(?=[\\\\"\'])'],
  ['IDENTIFIED identified', String.raw` (?:(?:WITH|with) \w{1,40} )?(?:BY|by) (?=\\{0,7}')`],
  ['PASSWORD', String.raw`(?<=(?:WITH|LOGIN|ENCRYPTED|(?:USER|ROLE) \S{1,64}) PASSWORD) (?=\\{0,7}')`],
  ['machine', String.raw` \S{1,128}(?:\s|\\{1,4}[nrt]){1,16}login [^\s\\]{1,128}(?:\s|\\{1,4}[nrt]){1,16}password `],
];

function commandRule(command: string, before: string): Rule {
  const lead = lazyPattern((/^[A-Z.]/.test(command) ? '' : WORD_START) + command.replace(/[.(]/g, '\\$&') + before);
  return {
    anchors: [command],
    find(text, at) {
      const start = endOfMatch(lead(), text, at);
      const value = start > at ? readValue(text, start) : undefined;
      if (!value || !isLiteral(value.sample) || isOrdinaryData(value.sample)) return undefined;
      // Another flag, or the ports of `docker run -p`.
      if (!value.quoted && /^-[a-zA-Z-]*(?:=|$)|^-[a-zA-Z]\d+$|^[\d.]+:[\d:]+$|^.{1,3}$/.test(value.sample))
        return undefined;
      return [{ start: value.start, end: fullEnd(text, value), kind: 'password' }];
    },
  };
}

const USER_FLAG = String.raw`(?: -[a-zA-Z]{0,4}[uU] ?| --(?:proxy-)?user[ =])`;

const ARGUMENT = String.raw`(?:${QUOTE}[^\s"'\\]{0,128}${QUOTE}|[\w.$]{1,64}|\{[^{}\n\\]{0,128}\}), ?`;
const STRING_ARGUMENT = `${ARGUMENT}(?=${QUOTE})`;

export const COMMAND_RULES: Rule[] = [
  // Calls whose second argument is the secret.
  ...[
    'auth=(',
    'BasicAuth(',
    'basic_auth(',
    'NetworkCredential(',
    '.login(',
    'jwt.sign(',
    'jwt.verify(',
    'jwt.encode(',
    'jwt.decode(',
    'createHmac(',
    'WiFi.begin(',
    'PasswordCredentials(',
    'PasswordAuthentication(',
    'AWSCredentials(',
  ].map((call) => commandRule(call, STRING_ARGUMENT)),
  // And those whose third is.
  ...['getConnection(', 'mysqli(', 'mysqli_connect(', 'PDO(', 'Sequelize('].map((call) =>
    commandRule(call, `(?:${ARGUMENT}){2}(?=${QUOTE})`),
  ),
  commandRule(
    'echo',
    String.raw` (?:-n )?(?=[^\s|]{4,256} ?\| ?(?:sudo -S|${ARGUMENTS} --(?:password-stdin|with-token)))`,
  ),
  patternRule({
    kind: 'password',
    anchors: ['creds', 'credentials', 'login', 'log in'],
    pattern: String.raw`(?:creds|credentials|log ?in)(?: (?:for|to|on)(?: [\w.-]{1,32}){1,4}?)?(?::| are| is| with| as) [\w.@-]{1,64}(?::| / )([^\s"'\x60\\]{5,128}[^\s"'\x60\\.,;)])`,
    ignoreCase: true,
    accept: (value) =>
      isLiteral(value) && !value.includes('/') && !isOrdinaryData(value) && (isMixed(value) || isRandom(value, 12)),
  }),
  ...COMMANDS.flatMap(([commands, before]) => commands.split(' ').map((command) => commandRule(command, before))),
  commandRule('curl', String.raw`${ARGUMENTS}${USER_FLAG}${QUOTE}?[^\s:"'\\]{0,128}:(?![\\"'])`),
  patternRule({
    kind: 'token',
    anchors: ['curl'],
    pattern: String.raw`curl${ARGUMENTS}${USER_FLAG}${QUOTE}?([\w-]{20,256}):(?=[\s"'\\]|$)`,
    accept: isRandom,
  }),
  patternRule({
    kind: 'password',
    anchors: ['sqlplus'],
    pattern: String.raw`sqlplus (?:-\w{1,8} )?\w{1,64}/([^\s@"'\\]{4,128})`,
    accept: isLiteral,
  }),
  patternRule({
    kind: 'password',
    anchors: ['chpasswd'],
    pattern: String.raw`(?<=\w:([^\s:"'\\]{4,128})${QUOTE}? ?\| ?(?:sudo )?)chpasswd`,
    accept: isLiteral,
  }),
  // A line of .pgpass: host, port, database, user, password.
  patternRule({
    kind: 'password',
    anchors: [':5432:', ':5433:', ':6432:', ':6543:', ':*:'],
    pattern: String.raw`(?<=(?:^|[\s"'→]|${AFTER_ESCAPE})[\w.*-]{1,128}):(?:\d{4}|\*):[\w*-]{1,64}:[\w.@*-]{1,64}:([^\s"'\\:]{4,128})(?![^\s"'\\])`,
    accept: (value) => isLiteral(value) && (isMixed(value) || /^[a-z_-]+$/i.test(value)),
  }),
];
