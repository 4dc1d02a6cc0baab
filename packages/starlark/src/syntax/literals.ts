import { type Position, reject } from '../errors';
import { MAX_INT_BITS, parseDigits } from '../values/int';
import { encodeUtf8 } from '../values/utf8';
import { Bytes, Float, type Value } from '../values/value';

const ESCAPE_OR_TEXT = /\\(?:[0-7]{1,3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[\s\S])|[^\\]+/g;
const SIMPLE_ESCAPES = new Map(
  Object.entries({ a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\n': '' }),
);

export function numberLiteral(text: string, at: Position): Value {
  if (!/^0x/i.test(text) && /[.eE]/.test(text)) {
    const value = Number(text);
    return Number.isFinite(value) ? new Float(value) : reject(at, 'floating-point literal is too large');
  }
  if (/^0\d*[1-9]/.test(text)) reject(at, 'obsolete form of octal literal; use 0o...');
  if (text.length > MAX_INT_BITS / 4) reject(at, 'int literal is too long', 'limit');
  return parseDigits(text, 0) ?? reject(at, `invalid int literal ${text}`);
}

/** `prefix` holds the letters before the quote, and `body` what stands between the quotes. */
export function stringLiteral(prefix: string, body: string, at: Position): Value {
  const isBytes = prefix.includes('b');
  const encode = isBytes ? encodeUtf8 : String;

  function decode(piece: string): string {
    if (piece[0] !== '\\') return encode(piece);
    const letter = piece.charAt(1);
    if (`\\'"`.includes(letter)) return letter;
    const isOctal = letter >= '0' && letter <= '7';
    if (!isOctal && piece.length === 2) {
      return SIMPLE_ESCAPES.get(letter) ?? reject(at, `invalid escape sequence ${piece}; write \\\\ or use r"..."`);
    }
    const code = isOctal ? Number.parseInt(piece.slice(1), 8) : Number.parseInt(piece.slice(2), 16);
    if (isOctal || letter === 'x') {
      if (code > 255) reject(at, `invalid escape sequence ${piece}`);
      if (code > 127 && !isBytes) reject(at, `non-ASCII escape ${piece}; use \\u for a Unicode character`);
      return String.fromCharCode(code);
    }
    if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) reject(at, `invalid Unicode code point ${piece}`);
    return encode(String.fromCodePoint(code));
  }

  const text = prefix.includes('r') ? encode(body) : body.replace(ESCAPE_OR_TEXT, decode);
  return isBytes ? new Bytes(text) : text;
}
