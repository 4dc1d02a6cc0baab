import { allocateText, scan } from '../budget';

const NOT_ASCII = /[^\0-\x7f]/;
const CHUNK = 8192;
const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** Gives one character for each byte. */
export function encodeUtf8(text: string): string {
  scan(text.length);
  if (!NOT_ASCII.test(text)) return text;
  allocateText(3 * text.length);
  const bytes = encoder.encode(text);
  let binary = '';
  for (let start = 0; start < bytes.length; start += CHUNK) {
    binary += String.fromCharCode(...bytes.subarray(start, start + CHUNK));
  }
  return binary;
}

/** Bytes that are not UTF-8 become U+FFFD. */
export function decodeUtf8(binary: string): string {
  scan(binary.length);
  if (!NOT_ASCII.test(binary)) return binary;
  allocateText(2 * binary.length);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return decoder.decode(bytes);
}

export function decodeValidUtf8(binary: string): string | undefined {
  const text = decodeUtf8(binary);
  return encodeUtf8(text) === binary ? text : undefined;
}
