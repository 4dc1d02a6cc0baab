import { isIP } from 'node:net';
import { Boxed, type Functions, fail, forTypes } from '@veranda/cel';
import { parsers } from './parsers';

/** Its value is its bits, as a string of 32 or 128 zeros and ones. */
class Ip extends Boxed<string> {
  readonly type = 'IP';
}

class Cidr extends Boxed<string> {
  readonly type = 'CIDR';
  readonly prefix: string;

  constructor(
    readonly ip: Ip,
    length: number,
  ) {
    super(`${ip.value}/${length}`);
    this.prefix = ip.value.slice(0, length);
  }

  contains({ value }: Ip): boolean {
    return value.length === this.ip.value.length && value.startsWith(this.prefix);
  }
}

const MAPPED = '0'.repeat(80) + '1'.repeat(16);

function bitsOf(text: string): string {
  if (text.includes(':'))
    return text
      .split(':')
      .map((group) => (group.includes('.') ? bitsOf(group) : wordOf(group)))
      .join('');
  return text.includes('.')
    ? text
        .split('.')
        .map((byte) => Number(byte).toString(2).padStart(8, '0'))
        .join('')
    : wordOf(text);
}

function wordOf(group: string): string {
  return group === '' ? '' : Number.parseInt(group, 16).toString(2).padStart(16, '0');
}

function readIp(text: string): Ip | undefined {
  if (text.length > 45 || text.includes('%') || isIP(text) === 0) return undefined;
  const [head = '', tail] = text.split('::').map(bitsOf);
  const bits = tail === undefined ? head : head + tail.padStart(128 - head.length, '0');
  return bits.startsWith(MAPPED) ? undefined : new Ip(bits);
}

function readCidr(text: string): Cidr | undefined {
  const [, address = '', length] = /^([^/]*)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const ip = readIp(address);
  return ip && Number(length) <= ip.value.length ? new Cidr(ip, Number(length)) : undefined;
}

function formatIp({ value }: Ip): string {
  if (value.length === 32) return (value.match(/.{8}/g) ?? []).map((byte) => Number.parseInt(byte, 2)).join('.');
  const groups = (value.match(/.{16}/g) ?? []).map((word) => Number.parseInt(word, 2).toString(16));
  // A URL shortens the longest run of zeros in the standard way.
  return new URL(`http://[${groups.join(':')}]`).hostname.slice(1, -1);
}

const ipFault = (text: string): string =>
  `IP Address ${JSON.stringify(text)} parse error during conversion from string`;
const cidrFault = (text: string): string =>
  `network address parse error during conversion from string: ${JSON.stringify(text)}`;
const toIp = (given: Ip | string): Ip => (given instanceof Ip ? given : (readIp(given) ?? fail(ipFault(given))));
const toCidr = (given: Cidr | string): Cidr =>
  given instanceof Cidr ? given : (readCidr(given) ?? fail(cidrFault(given)));

function within(ranges: string): (ip: Ip) => boolean {
  const cidrs = ranges.split(' ').map(toCidr);
  return (ip) => cidrs.some((cidr) => cidr.contains(ip));
}

const isSpecial = within(
  '0.0.0.0/32 255.255.255.255/32 127.0.0.0/8 169.254.0.0/16 224.0.0.0/4 ::/127 fe80::/10 ff00::/8',
);

export const ADDRESSES: Functions = {
  ...parsers('ip(string): IP', 'isIP', readIp, ipFault),
  ...parsers('cidr(string): CIDR', 'isCIDR', readCidr, cidrFault),
  'ip::isCanonical(string): bool': (text: string) => formatIp(toIp(text)) === text,
  'string(IP): string': formatIp,
  'IP.family(): int': ({ value }: Ip) => (value.length === 32 ? 4 : 6),
  'IP.isUnspecified(): bool': ({ value }: Ip) => !value.includes('1'),
  'IP.isLoopback(): bool': within('127.0.0.0/8 ::1/128'),
  'IP.isLinkLocalUnicast(): bool': within('169.254.0.0/16 fe80::/10'),
  'IP.isLinkLocalMulticast(): bool': (ip: Ip) =>
    (ip.value.length === 32 ? /^1110{21}/ : /^1{8}.{4}0010/).test(ip.value),
  'IP.isGlobalUnicast(): bool': (ip: Ip) => !isSpecial(ip),
  'string(CIDR): string': ({ ip, prefix }: Cidr) => `${formatIp(ip)}/${prefix.length}`,
  'CIDR.ip(): IP': ({ ip }: Cidr) => ip,
  'CIDR.prefixLength(): int': ({ prefix }: Cidr) => prefix.length,
  'CIDR.masked(): CIDR': ({ ip, prefix }: Cidr) => new Cidr(new Ip(prefix.padEnd(ip.value.length, '0')), prefix.length),
  ...forTypes('IP string', { 'CIDR.containsIP($): bool': (cidr: Cidr, ip: Ip | string) => cidr.contains(toIp(ip)) }),
  ...forTypes('CIDR string', {
    'CIDR.containsCIDR($): bool': (cidr: Cidr, given: Cidr | string) => {
      const { ip, prefix } = toCidr(given);
      return prefix.length >= cidr.prefix.length && cidr.contains(ip);
    },
  }),
};
