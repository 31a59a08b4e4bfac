const ENV_FILE = /^\.env(?:[._-].*)?$|\.env$/;
const ENV_TEMPLATE = /(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults?|schema)(?:[._-]|$)/;
const SOURCE_OR_DOCUMENT = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|md)$/;
const KEY_FILE =
  /^(?:id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]+)?|ssh_host_\w+_key)(?:\.(?:bak|old))?$|\.(?:key|ppk|p8|p12|pfx|jks|keystore)$/;
/** A `.pem` file may hold either half of a key pair, so it counts unless its name says that it is public. */
const PUBLIC_PEM =
  /(?:^|[._-])(?:ca|cacerts?|certs?|certificates?|crt|csr|chain|fullchain|bundle|pub|pubkey|public)[._-]/;

/** Whether the name alone says that a file holds secrets: an environment file or a private key. */
export function isSecretFile(path: string): boolean {
  const name = path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1).toLowerCase();
  if (ENV_FILE.test(name)) return !ENV_TEMPLATE.test(name) && !SOURCE_OR_DOCUMENT.test(name);
  if (name.endsWith('.pem')) return !PUBLIC_PEM.test(name) || /priv|(?<!pub|public[._-]?)key/.test(name);
  return KEY_FILE.test(name);
}
