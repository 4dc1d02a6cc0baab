import { Boxed, type Functions, type Meter, Optional } from '@veranda/cel';
import { FORMATS, ownValue } from '@veranda/krm';
import { readUrl } from './urls';

class NamedFormat extends Boxed<string> {
  readonly type = 'Format';
}

/** Gives what a text must be, unless it is that. */
type Demand = (text: string) => string | undefined;

const prefixOf =
  (demand: Demand): Demand =>
  (text) =>
    demand(text.replace(/.-$/, 'a'));
const must =
  (test: (text: string) => boolean, demand: string): Demand =>
  (text) =>
    test(text) ? undefined : demand;

function isDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && (new Date(text).toJSON()?.startsWith(text) ?? false);
}

const DEMANDS: Readonly<Record<string, Demand>> = {
  dns1123Label: FORMATS.dnsLabel,
  dns1123Subdomain: FORMATS.dnsSubdomain,
  dns1035Label: FORMATS.serviceName,
  dns1123LabelPrefix: prefixOf(FORMATS.dnsLabel),
  dns1123SubdomainPrefix: prefixOf(FORMATS.dnsSubdomain),
  dns1035LabelPrefix: prefixOf(FORMATS.serviceName),
  qualifiedName: FORMATS.qualifiedName,
  labelValue: FORMATS.labelValue,
  uri: must((text) => readUrl(text) !== undefined, 'a URI'),
  uuid: must((text) => /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(text), 'a UUID'),
  byte: must((text) => text !== '' && FORMATS.isBase64(text), 'base64'),
  date: must(isDate, 'a date'),
  datetime: must(
    (text) =>
      isDate(text.slice(0, 10)) && /^t([01]\d|2[0-3])(:[0-5]\d){2}(\.\d+)?(z|[+-]\d\d:\d\d)$/i.test(text.slice(10)),
    'a date and time',
  ),
};

export const NAMED_FORMATS: Functions = {
  ...Object.fromEntries(Object.keys(DEMANDS).map((name) => [`format::${name}(): Format`, () => new NamedFormat(name)])),
  'format::named(string): optional(Format)': (name: string) =>
    new Optional(ownValue(DEMANDS, name) && new NamedFormat(name)),
  'Format.validate(string): optional(list(string))': ({ value }: NamedFormat, text: string, meter: Meter) => {
    meter.spend(text.length);
    const demand = DEMANDS[value]?.(text);
    return new Optional(demand === undefined ? undefined : [`must be ${demand}`]);
  },
};
