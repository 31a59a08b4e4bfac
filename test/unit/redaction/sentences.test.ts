import assert from 'node:assert/strict';
import { redact, REDACTED } from '../../../core/redaction/redact';
import { seededText } from '../../support/secrets';
import { valueOf, type Shape } from './shapes';

// Model-labelled. In each sentence, § is the value.

const PASSWORDS = {
  Chinese: ['测试环境的密码是§，连上以后把订单表导出来', '口令改成§再跑一遍迁移', '密碼：§（請勿外傳）'],
  Japanese: ['検証機のパスワードは§ですので接続してください', 'パスワードを「§」に変えました。'],
  Korean: ['운영 서버 비밀번호는 §입니다 확인해 주세요'],
  Thai: ['รหัสผ่านใหม่คือ§ช่วยทดสอบด้วย'],
  Russian: ['Пароль от стенда теперь §, перезапусти сервис.'],
  Ukrainian: ['Ось пароль: §'],
  German: ['Das Datenbankpasswort lautet §. Bitte teste den Import.'],
  French: ['Le mot de passe de la recette est « § », merci.'],
  Spanish: ['Cambié la contraseña a §, ¿puedes entrar?'],
  Portuguese: ['A senha do painel ficou §, tenta agora.'],
  Italian: ['La password di collaudo è §.'],
  Dutch: ['Het beheerderswachtwoord is nu §'],
  Polish: ['Nowe hasło to §, zaloguj się.'],
  Turkish: ['Yönetici şifresi § olarak değişti.'],
  Vietnamese: ['Mật khẩu máy chủ là § nhé'],
  Indonesian: ['Kata sandi barunya adalah §, coba lagi.'],
  Arabic: ['كلمة المرور الجديدة هي §، جربها'],
  Hindi: ['नया पासवर्ड § है।'],
};

const KEYS = [
  '访问令牌是§帮我查一下余额',
  '決済のAPIキーは§です',
  'Новый токен: §, старый отозван',
  'Der API-Schlüssel für die Karte ist §.',
  'La clé de l’API est §',
  'this is the signing secret we use now § so keep it safe',
];

const HARMLESS = [
  '密码要用 SHA256 加盐后再保存',
  '忘记密码页面在 Safari17 上打不开',
  'パスワード欄が Android14 で表示されません',
  'Das Passwort liegt in config/prod01.env.',
  'La contraseña no se sincroniza en Nextcloud29.',
  'Пароль проверяется в AuthService2.',
  'The passphrase is short-but-memorable by design.',
];

const OTHER_THINGS = [
  '令牌的哈希是§，请核对',
  'Der Fingerabdruck vom Schlüssel ist §',
  'Токен отклонён, идентификатор запроса §',
  'O token falhou na sessão §',
];

function eachValue(shapes: Shape[], check: (value: string) => void) {
  for (const shape of shapes) for (let seed = 0; seed < 12; seed++) check(valueOf(shape, String(seed)));
}

/** Only the value goes, also from inside JSON. */
function assertRedacts(sentence: string, value: string) {
  const text = sentence.replace('§', () => value);
  const expected = sentence.replace('§', REDACTED);
  assert.equal(redact(text).text, expected);
  assert.equal(redact(JSON.stringify({ text })).text, JSON.stringify({ text: expected }));
}

describe('secrets in sentences', () => {
  for (const [language, sentences] of Object.entries(PASSWORDS)) {
    it(`removes a password from ${language}, and keeps the rest of the request`, () => {
      for (const sentence of sentences) eachValue(['password', 'words'], (value) => assertRedacts(sentence, value));
    });
  }
  for (const sentence of KEYS) {
    it(`removes a key from "${sentence}"`, () => {
      eachValue(['alnum32', 'hex32', 'base64'], (value) => assertRedacts(sentence, value));
      assertRedacts(sentence, valueOf('alnum32', sentence).toLowerCase());
    });
  }
  for (const sentence of HARMLESS) {
    it(`leaves "${sentence}" alone`, () => assert.equal(redact(sentence).text, sentence));
  }
  for (const sentence of OTHER_THINGS) {
    it(`leaves the hash or id in "${sentence}"`, () => {
      eachValue(['hex64', 'uuid'], (value) => assert.equal(redact(sentence.replace('§', value)).count, 0));
    });
  }

  it('takes no chance letters in Base64 for a noun', () => {
    for (const noun of ['MDp', 'senha', 'klucz']) {
      const image = `${seededText(noun, 200)}4${noun}2${seededText('rest', 300)}`;
      assert.equal(redact(JSON.stringify({ image })).count, 0, noun);
    }
  });
});
