import { allocateText, scan } from '../budget';
import { toBytes } from '../builtins/conversions';
import { fail } from '../errors';
import { builtins } from '../values/builtin';
import { expectString } from '../values/expect';
import { briefRepr } from '../values/repr';
import { namespace } from '../values/struct';
import { decodeValidUtf8 } from '../values/utf8';
import { Bytes, type Value } from '../values/value';

const ENCODINGS = ['standard', 'standard_raw', 'url', 'url_raw'];

function variant(encoding: Value): { isUrl: boolean; isPadded: boolean } {
  const name = expectString(encoding, 'encoding') || 'standard';
  if (!ENCODINGS.includes(name)) fail(`unsupported encoding ${briefRepr(name)}; use ${ENCODINGS.join(', ')}`);
  return { isUrl: name.startsWith('url'), isPadded: !name.endsWith('raw') };
}

function encode(data: Value, encoding: Value = ''): Value {
  const { isUrl, isPadded } = variant(encoding);
  const { binary } = toBytes(data instanceof Bytes ? data : expectString(data, 'data'));
  allocateText(2 * binary.length);
  const text = isPadded ? btoa(binary) : btoa(binary).replaceAll('=', '');
  return isUrl ? text.replaceAll('+', '-').replaceAll('/', '_') : text;
}

/** What is not UTF-8 comes back as bytes, since a string could not hold it unharmed. */
function decode(data: Value, encoding: Value = ''): Value {
  const { isUrl, isPadded } = variant(encoding);
  const source = expectString(data, 'data');
  scan(4 * source.length);
  allocateText(source.length);
  const text = source.replace(/[\r\n]/g, '');
  const digits = isPadded ? text.replace(/==?$/, '') : text;
  const illegal = digits.search(isUrl ? /[^\w-]/ : /[^A-Za-z\d+/]/);
  if (illegal >= 0) fail(`illegal base64 data at input byte ${illegal}`);
  if (isPadded ? text.length % 4 !== 0 : text.length % 4 === 1) fail('illegal base64 data: wrong length or padding');
  const binary = atob(digits.replaceAll('-', '+').replaceAll('_', '/'));
  return decodeValidUtf8(binary) ?? new Bytes(binary);
}

export function base64Module(): Value {
  return namespace(
    'base64',
    builtins({ encode: ['data, encoding?', encode], decode: ['data, encoding?', decode] }, 'base64.'),
  );
}
