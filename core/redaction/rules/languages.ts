/** The words by which a sentence is read. A list has spaces between its entries, and `_` for a space inside one. */
interface Language {
  /** The nouns are stems, which may take an ending. A leading `-` lets one end a compound. */
  password?: string;
  secret?: string;
  /** Maps, caches and tables have these too. */
  key?: string;
  /** Stems for logging in, near which a password may stand with no noun of its own. */
  login?: string;
  /** Words that point at a value: "is", "to", "as". */
  pointers: string;
  /** Stems that make the value something else: an id, a hash, a name, a key that opens nothing. */
  others?: string;
  /** Stems for what has a secret: "the password of the user is …", unlike "reset the password of user …". */
  owners?: string;
  /** Stems by which a later clause still means the secret: "the new one is …". */
  resumers?: string;
}

const LANGUAGES: Record<string, Language> = {
  // English nouns are also names in code, so `labels.ts` reads them.
  english: {
    login: 'log_in logged_in logging_in login sign_in signed_in signing_in',
    pointers: "is was are be to as now still use using try it's that's",
    others: `ids?\\b u?uid guid hash sha-?\\d md5 digest checksum fingerprint thumbprint commit etag nonce trace correlat
      name called version revision publi cache idempot primar partition serial branch ticket kid\\b jti\\b accessor salt algorithm`,
    owners: `user account file session request build pod job run bucket entry alert tenant client project container host
      server cluster namespace order record row device app service release deployment org workspace customer`,
    resumers: "it\\b it's one\\b value use\\b try here which",
  },
  chinese: {
    password: '密码 密碼 口令',
    secret: '密钥 密鑰 秘钥 金鑰 私钥 私鑰 令牌 權杖 凭证 憑證 凭据 授权码',
    login: '登录 登陆 登入 账号 帳號',
    pointers: '是 为 為 成 用 填 了 设置 設定 如下',
    others:
      '哈希 散列 雜湊 摘要 指纹 校验 提交 编号 单号 序列号 流水号 标识 名称 名字 版本 分支 缓存 公钥 幂等 方式 算法 字段 组件',
    resumers: '新的 现在 改 换 值',
    owners: '用户 账号 文件 会话 请求 订单 任务 容器',
  },
  japanese: {
    password: 'パスワード パスフレーズ 暗証番号 合言葉',
    secret: 'トークン シークレット 秘密鍵 認証情報',
    key: 'キー 鍵',
    login: 'ログイン',
    pointers: 'は を が に',
    others: 'ハッシュ 指紋 チェックサム コミット 番号 識別子 名前 バージョン ブランチ キャッシュ 公開 方式 画面',
    resumers: '新しい 値',
    owners: 'ユーザー ファイル セッション リクエスト ジョブ',
  },
  korean: {
    password: '비밀번호 비번 암호 패스워드',
    secret: '토큰 시크릿 비밀키 인증키',
    key: '키',
    login: '로그인 계정',
    pointers: '은 는 을 를 이 가 로',
    others: '해시 지문 체크섬 커밋 식별자 아이디 이름 버전 브랜치 캐시 공개 추적 방식',
    resumers: '새 값',
    owners: '사용자 파일 세션 요청 주문',
  },
  russian: {
    password: 'парол',
    secret: 'токен секрет',
    key: 'ключ',
    login: 'логин логін доступ',
    pointers: 'это це на теперь тепер такой такий вот ось будет как як',
    others:
      'хеш хэш сумм отпечат коммит коміт идентиф ідентиф номер имя имен назв верси ветк кеш кэш публ открыт алгоритм',
    resumers: 'нов вот тепер',
    owners: 'пользовател користувач файл сесси запрос запит заказ',
  },
  spanish: {
    password: 'contraseña contrasena contrasenya clave',
    secret: 'secreto credencial',
    key: 'llave',
    pointers: 'es era será a por como usa',
    others: 'identifica huella nombre llama versión rama públic caché número algoritm',
    resumers: 'nuev ahora aquí',
    owners: 'usuario archivo sesión solicitud petición pedido',
  },
  portuguese: {
    password: 'senha palavra-passe',
    secret: 'segredo credenciai',
    key: 'chave',
    pointers: 'é para pra ficou',
    others: 'nome versão',
    resumers: 'nov agora',
    owners: 'usuário arquivo sessão requisição',
  },
  french: {
    password: 'mot_de_passe phrase_de_passe phrase_secrète mdp',
    secret: 'jeton',
    key: 'clé clef',
    pointers: "est c'est sera par en comme voici",
    others: 'identifiant empreinte nom\\b numéro',
    resumers: 'nouve voici',
    owners: 'utilisateur fichier requête commande',
  },
  german: {
    password: '-passwort -kennwort',
    secret: 'geheimnis zugangsdaten',
    key: '-schlüssel -schluessel',
    login: 'anmeld einlogg',
    pointers: 'ist war lautet auf jetzt als',
    others: 'prüfsumme fingerabdruck kennung heißt öffentlich nummer',
    resumers: 'neue lautet',
    owners: 'benutzer nutzer datei sitzung anfrage',
  },
  italian: {
    password: "parola_d'ordine",
    secret: 'segreto credenziali',
    key: 'chiave',
    pointers: "è e' come",
    others: 'impronta pubblic',
    resumers: 'nuov ecco',
    owners: 'utente richiesta',
  },
  dutch: { password: '-wachtwoord', secret: 'geheim', key: '-sleutel', pointers: 'naar nu', others: 'naam openba' },
  nordic: {
    password: '-lösenord -passord -adgangskode -kodeord -salasana -salasana_on lykilorð',
    secret: 'hemlighet',
    key: '-nyckel -nøkkel -nøgle -avain',
    pointers: 'är er till til som',
    others: 'namn navn tunniste offentlig',
  },
  polish: {
    password: 'hasło hasła haslo hasłem',
    secret: 'sekret',
    key: 'klucz',
    pointers: 'jest na jako',
    others: 'identyfik skrót nazw',
    owners: 'użytkownik plik',
  },
  czech: { password: 'heslo hesla heslem lozinka geslo', key: 'klíč kľúč ključ', pointers: 'je' },
  hungarian: { password: 'jelszó jelszav', key: '-kulcs', pointers: 'az' },
  romanian: { password: 'parola parolă', key: 'cheia cheie', pointers: 'este e' },
  turkish: { password: 'şifre sifre', key: 'anahtar', pointers: 'şu olarak', others: 'kimli özet' },
  greek: { password: 'κωδικό συνθηματικό', key: 'κλειδί', pointers: 'είναι', others: 'σφάλματ' },
  arabic: {
    password: '-كلمة_المرور -كلمة_مرور -كلمة_السر -كلمة_سر -باسورد رمز_عبور گذرواژه پسورد',
    secret: '-توكن توکن -رمز_الوصول',
    key: '-مفتاح کلید',
    pointers: 'هي هو إلى',
    others: 'معرف معرّف بصمة شناسه',
  },
  hebrew: { password: '-סיסמ', secret: '-טוקן', key: '-מפתח', pointers: 'היא הוא', others: 'מזהה' },
  hindi: { password: 'पासवर्ड পাসওয়ার্ড', secret: 'टोकन টোকেন', key: 'कुंजी', pointers: 'है hai', others: 'आईडी हैश' },
  thai: { password: 'รหัสผ่าน พาสเวิร์ด', secret: 'โทเค็น โทเคน', key: 'คีย์', pointers: 'คือ เป็น', others: 'แฮช ไอดี' },
  vietnamese: { password: 'mật_khẩu mat_khau', secret: 'bí_mật', key: 'khóa khoá', pointers: 'là thành làm' },
  indonesian: {
    password: 'sandi kata_laluan',
    secret: 'rahasia',
    key: 'kunci',
    pointers: 'adalah ialah yaitu jadi menjadi ini sebagai',
  },
};

/** One list of every language. */
export const wordsFor = (list: keyof Language): string[] =>
  Object.values(LANGUAGES)
    .map((language) => language[list] ?? '')
    .join(' ')
    .trim()
    .replace(/\s+/g, '|')
    .replaceAll('_', ' ')
    .split('|');
