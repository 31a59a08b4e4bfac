import {
  hasSymbolAndDigit,
  isGenerated,
  isHexadecimal,
  isLiteral,
  isMadeUp,
  isMixed,
  isPassword,
  isRandom,
} from '../appearance';
import { AFTER_ESCAPE, BREAK, IN_LINE, NEWLINE, NEXT_LINE, patternRule, QUOTE, type Rule } from '../rule';
import { argumentRule } from '../values';

/** The arguments between a command and its flag, over continued lines but not into the next command. */
const ARGUMENTS = String.raw`(?:[^\n\\|;&]|&(?=\w)|\\{1,8}["']|\\\r?\n|\\{3,12}(?:r\\{1,8})?n){0,240}?`;

/** Commands, and what comes just before the password on their line. Long flags such as `--password` are named values. */
const COMMANDS: [string, string][] = [
  ['mysql mariadb', `${ARGUMENTS} -p`],
  ['twine', ` upload${ARGUMENTS} -p ?`],
  ['expect', String.raw` ${IN_LINE}{0,60}?assword${IN_LINE}{0,16}?(?:${NEXT_LINE})?send (?:-- )?${QUOTE}(?!["'])`],
  ['sshpass', ' -p ?'],
  ['mongo', String.raw`(?:sh|dump|restore|export|import)?(?= )${ARGUMENTS} -p(?: |(?=\S{8}))`],
  ['cypher-shell certutil unlock-keychain create-keychain', `${ARGUMENTS} -p `],
  ['login', String.raw`(?<=(?:docker|podman|registry|az|oc|cf|skopeo|oras|buildah) login)${ARGUMENTS} -p ?`],
  ['redis-cli valkey-cli', `${ARGUMENTS} -a `],
  ['sqlcmd ipmitool mosquitto_pub mosquitto_sub', `${ARGUMENTS} -P ?`],
  ['ldap', `(?:search|add|modify|delete|whoami|passwd) ${ARGUMENTS}(?<= )-w ?`],
  ['unzip zip', `(?= )${ARGUMENTS} -P `],
  ['security', ` import${ARGUMENTS} -P `],
  ['snmpwalk snmpget', `${ARGUMENTS} -[Ac] (?!public)`],
  ['snmpwalk snmpget', `${ARGUMENTS} -X `],
  ['add-generic-password add-internet-password', `${ARGUMENTS} -w `],
  ['xfreerdp signtool', `${ARGUMENTS} /p[: ]`],
  ['lftp', String.raw`${ARGUMENTS} -u [\w.@-]{1,64},`],
  ['7za 7zz unrar', `${ARGUMENTS} -p`],
  ['wpa_passphrase', String.raw` (?:${QUOTE}[\w .-]{1,32}${QUOTE}|[\w.-]{1,32}) `],
  ['setairportnetwork', String.raw` \w{1,8} \S{1,32} `],
  ['rclone', ' obscure '],
  ['cloudflared', ' service install '],
  ['poetry', String.raw` config (?:pypi-token\.\S{1,64}|http-basic\.\S{1,64} \S{1,64}) `],
  ['snmp-server', ' community '],
  ['alias', String.raw` set \S{1,64} https?:\S{1,128} \S{1,64} `],
  ['nuget', ` push${ARGUMENTS} -k `],
  ['plink pscp', `${ARGUMENTS} -pw `],
  ['doctl codecov', `${ARGUMENTS} -t (?=[\\w-]{20})`],
  ['sudo', ` -S${ARGUMENTS} <<< ?`],
  ['cryptsetup vncpasswd smbpasswd kinit', `${ARGUMENTS} <<< ?`],
  ['add-mask', '::'],
  ['net', String.raw` user [\w.-]{1,64} (?=\S{4,64} /add)`],
  ['net', String.raw` use [^\n]{1,160}? /user:\S{1,64} (?!/)`],
  ['rabbitmqctl', String.raw` (?:add_user|change_password) \S{1,64} `],
  ['smbclient', String.raw`${ARGUMENTS} -U ?${QUOTE}?[\w.@/-]{1,64}%`],
  // The commands that fill a secret store, whatever the entry is called.
  ['secret', String.raw`s? (?:set|create|put)${ARGUMENTS} (?:--body|-b|--value|<<<)[ =]`],
  ['secret', String.raw` generic${ARGUMENTS} --from-literal[ =][\w.-]{1,64}=(?=[\w+/-]{0,32}\d)(?=[\w+/-]{16})`],
  ['pulumi', String.raw` config set --secret \S{1,64} `],
  ['put-parameter', `(?=${ARGUMENTS} SecureString)${ARGUMENTS} --value[ =]`],
  [
    'htpasswd mosquitto_passwd',
    String.raw` -[a-zA-Z]{0,4}b[a-zA-Z]{0,4} (?:[\w./~-]{0,80}[./][\w.-]{1,40} )?[\w.@-]{1,64} `,
  ],
  ['openssl', `${ARGUMENTS} (?:-pass(?:in|out|word)? pass:|-k )`],
  ['ssh-keygen', `${ARGUMENTS} -N `],
  ['ssh-keygen', `${ARGUMENTS} -P `],
  ['enable', String.raw` (?:secret|password) (?:[07] )?(?=\w{1,32}[\d!#%*-])`],
  ['vault', String.raw` (?:login|operator unseal) (?=[\w.+/=-]{20})`],
  ['requirepass masterauth', ' '],
  ['ConvertTo-SecureString', '(?: -(?:String|AsPlainText|Force)){0,3} (?=[\\\\"\'])'],
  [
    'IDENTIFIED identified',
    String.raw` (?:(?:WITH|with) \w{1,40} )?(?:BY|by) (?=\\{0,7}'|(?<=BY )(?!id-)(?:\\{0,7}\x22|[^\s\d]{0,24}\d))`,
  ],
  ['SETUSER', ` ${ARGUMENTS} >`],
  [
    'username',
    String.raw` \S{1,64} (?:privilege \d{1,2} )?(?:secret|password) (?:[07] |(?<=privilege \d{1,2} \w{6,8} ))`,
  ],
  ['PASSWORD', String.raw`(?<=(?:WITH|LOGIN|ENCRYPTED|(?:USER|ROLE) \S{1,64}) PASSWORD) (?=\\{0,7}')`],
  ['machine', String.raw` \S{1,128}(?:\s|\\{1,4}[nrt]){1,16}login [^\s\\]{1,128}(?:\s|\\{1,4}[nrt]){1,16}password `],
];

/** What takes a secret on its standard input. */
const READS_SECRET = String.raw`sudo -S|(?:sudo )?passwd|${ARGUMENTS}(?:--(?:password-stdin|passphrase-fd|with-token)|secrets? (?:put|set|create)|env add \w{0,64}(?:KEY|TOKEN|SECRET|PASSWORD))`;

/** What prints a secret on a line of its own, though no name of one need stand in the command. */
const PRINTS_SECRET = ['genkey', 'genpsk', 'pass show', 'op read', 'pwgen', 'openssl rand', 'rails secret'];

const USER_FLAG = String.raw`(?: -[a-zA-Z]{0,4}[uU] ?| --(?:proxy-)?user[ =])`;

export const COMMAND_RULES: Rule[] = [
  ...['echo', 'printf'].map((command) =>
    argumentRule(command, String.raw` (?:-n |${QUOTE}%s${QUOTE} )?(?=[^\s|]{4,256} ?\| ?(?:${READS_SECRET}))`),
  ),
  patternRule({
    kind: 'password',
    anchors: ['ConvertTo-SecureString'],
    pattern: String.raw`(?<=${QUOTE}([^\s"'\\]{4,128})${QUOTE} ?\| ?)Convert`,
    accept: isLiteral,
  }),
  // A client that takes its token as the last word: `cargo login …`.
  patternRule({
    kind: 'token',
    anchors: [' login ', ' auth '],
    pattern: String.raw`(?<=(?:^|[\n"$;&]|\\n) ?[a-z-]{2,24}) (?:login|auth) ([\w-]{20,256})(?=${NEWLINE}|$|${QUOTE})`,
    accept: (value) => isGenerated(value) || isHexadecimal(value),
  }),
  // Any other command that is given a user.
  patternRule({
    kind: 'password',
    anchors: [' -p ', ' -w '],
    pattern: String.raw`(?<= (?:-u|-l|--user(?:name)?)[ =]\S{1,64}(?: -\S{1,24}(?: [^\s-]\S{0,64})?){0,3}) -[pw] ${QUOTE}?([^${BREAK}]{6,128})`,
    ignoreCase: true,
    accept: isPassword,
  }),
  // Any command at all, if the value can be nothing else.
  patternRule({
    kind: 'password',
    anchors: [' -p ', ' -p:', ' -w ', ' -a ', ' -k '],
    pattern: String.raw` -\w[ :]${QUOTE}?([^${BREAK}]{8,128})`,
    accept: (value) => hasSymbolAndDigit(value) && isMadeUp(value),
  }),
  ...PRINTS_SECRET.map((command) =>
    patternRule({
      kind: 'secret',
      anchors: [command],
      pattern: String.raw`(?<=[$>#%] [\w -]{0,40})${command}${IN_LINE}{0,120}?${NEWLINE}([^${BREAK}]{8,512})(?=${NEWLINE}|$|${QUOTE})`,
      accept: (value) => isPassword(value) || isHexadecimal(value),
    }),
  ),
  // Too short a name to be an anchor by itself.
  patternRule({
    kind: 'password',
    anchors: ['7z a', '7z x', '7z e', '7z t', 'rar a'],
    pattern: String.raw`\w{2,3} \w${ARGUMENTS} -h?p${QUOTE}?([^${BREAK}]{4,128})`,
    accept: isLiteral,
  }),
  ...COMMANDS.flatMap(([commands, before]) => commands.split(' ').map((command) => argumentRule(command, before))),
  argumentRule('curl', String.raw`${ARGUMENTS}${USER_FLAG}${QUOTE}?[^\s:"'\\]{0,128}:(?![\\"'])`),
  patternRule({
    kind: 'token',
    anchors: ['curl'],
    pattern: String.raw`curl${ARGUMENTS}${USER_FLAG}${QUOTE}?([\w-]{20,256}):(?=[\s"'\\]|$)`,
    accept: isRandom,
  }),
  patternRule({
    kind: 'password',
    anchors: ['sqlplus'],
    pattern: String.raw`sqlplus (?:-\w{1,8} )?\w{1,64}/([^${BREAK}]{4,128}(?=@)|[^${BREAK}@]{4,128})`,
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
