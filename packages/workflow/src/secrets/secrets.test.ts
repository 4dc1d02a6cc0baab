import { filesFromTexts, stringifyYaml, textsOf } from '@veranda/krm';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Secrets } from './secrets';
import { wordFinder } from './word-finder';

const HEAD = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n';
const mask = (text) => Secrets.in().text('a.yaml', text);

it('keeps keys, comments and other documents, and gives equal values one number', () => {
  const other = '---\nkind: ConfigMap\ndata:\n  size: large\n';
  expect(mask(`${HEAD}stringData:\n  a: one # Rotated\n  b: two\n  c: one\n${other}`)).toBe(
    `${HEAD}stringData:\n  a: ‹secret 1› # Rotated\n  b: ‹secret 2›\n  c: ‹secret 1›\n${other}`,
  );
});

it.each([
  ['a block', `${HEAD}stringData:\n  key: |\n    first\n    hunter\n`],
  ['CRLF and a byte order mark', `\uFEFF${HEAD}data:\n  key: hunter`.replaceAll('\n', '\r\n')],
  ['a SecretList', 'kind: SecretList\nitems:\n- data: {key: hunter}\n'],
  ['JSON', '{"kind":"Secret","data":{"key":"hunter"}}'],
  ['an alias', `${HEAD}  labels: {a: &word hunter}\nstringData:\n  key: *word\n`],
  ['a List', 'kind: List\nitems:\n  - kind: Secret\n    data: {key: hunter}\n'],
  ["kubectl's annotation", `${HEAD}  annotations:\n    kubectl.kubernetes.io/last-applied-configuration: hunter\n`],
  ["a generator's literals", 'secretGenerator:\n  - name: db\n    literals: [key=hunter]\n'],
  ['an inline patch', 'patches:\n  - patch: |\n      kind: Secret\n      stringData:\n        key: hunter\n'],
  ['a list of merge keys', 'a: &a {type: Opaque}\nb: &b {stringData: {key: hunter}}\nkind: Secret\n<<: [*a, *b]\n'],
  ['an entry that is commented out', `${HEAD}stringData:\n  key: other\n#  old: hunter\n`],
  ['data that is commented out', `${HEAD}# stringData:\n#   key: hunter\n`],
  ['a Secret that is commented out', 'kind: Service\n# ---\n# kind: Secret\n# data:\n#   key: hunter\n'],
  [
    'a generator that is commented out',
    'resources: []\n# secretGenerator:\n# - name: a\n#   literals:\n#   - a=hunter\n',
  ],
  ['a literal that is commented out', 'secretGenerator:\n- literals:\n  - a=b\n  # - a=hunter\n'],
  [
    'a patch whose target has no kind',
    'patches:\n- target: {name: db}\n  patch: |\n    - {op: add, path: /data/a, value: hunter}\n',
  ],
  [
    'a patch of several kinds',
    'patches:\n- target: {kind: ConfigMap|Secret}\n  patch: "- op: add\\n  path: /data/a\\n  value: hunter"\n',
  ],
  ['a file with broken indentation', `${HEAD}data:\n  a: b\n c: [\nkey: hunter\n`],
  ['a template', `${HEAD}{{- if .Values.on }}\ndata:\n  key: hunter\n  block: |\n    hunter\n{{- end }}\n`],
])('hides a value in %s, and moves no line', (_name, text) => {
  expect(mask(text)).not.toContain('hunter');
  expect(mask(text).split('\n')).toHaveLength(text.split('\n').length);
});

it('hides the files that a secretGenerator reads', () => {
  const generator = 'secretGenerator:\n  - name: db\n    envs: [db.env]\n    files: [tls.key=../keys/private]\n';
  const masker = Secrets.in(filesFromTexts({ 'site/kustomization.yaml': generator }));
  expect(['site/db.env', 'keys/private', 'db.env'].map((path) => masker.text(path, 'A=b\n'))).toEqual([
    '‹secret 1›\n',
    '‹secret 1›\n',
    'A=b\n',
  ]);
});

it('leaves a mere reference to a Secret alone', () => {
  const text = 'kind: Gateway\nspec:\n  certificateRefs:\n    - kind: Secret\n      name: tls\n';
  expect(mask(text)).toBe(text);
});

it('makes two texts differ exactly when their values do', () => {
  const word = fc.string({ maxLength: 2 });
  const secret = (value) => `${HEAD}stringData:\n  key: ${JSON.stringify(value)}\n`;
  fc.assert(
    fc.property(word, word, (before, after) => {
      const masker = Secrets.in();
      expect(masker.text('a.yaml', secret(before)) === masker.text('a.yaml', secret(after))).toBe(before === after);
    }),
  );
});

const masked = (texts) => textsOf(Secrets.in(filesFromTexts(texts)).files(filesFromTexts(texts)));
const FILLED = `${HEAD}stringData:\n  url: db://app:abc@host # kpt-set: db://app:\${pin}@host\n`;

it.each([
  ['a ConfigMap of setters', 'data:\n  pin: abc\n  size: large\n'],
  ["a Kptfile's step", 'pipeline:\n  mutators:\n    - configMap: {pin: abc, size: large}\n'],
  ["a set's template", 'configMapExprs:\n  - {key: pin, value: abc}\n  - {key: size, value: large}\n'],
  ['another field that it fills', 'env:\n  - value: abc # kpt-set: ${pin}\n  - value: large # kpt-set: ${size}\n'],
  ['a comment', 'data:\n  # pin: abc\n  size: large\n'],
  ['an alias', 'values: &values {pin: abc, size: large}\ndata: *values\n'],
  ["Flux's variables", 'postBuild:\n  substitute: {pin: abc, size: large}\n'],
  ['CRLF', 'data:\r\n  pin: abc\r\n  size: large\r\n'],
  ['a file that does not parse', 'data:\n  pin: abc\n size: [large\n'],
])('hides a setter that fills a Secret in %s, and no other', (_name, text) => {
  const { 'other.yaml': other } = masked({ 'secret.yaml': FILLED, 'other.yaml': text });
  expect(other).not.toContain('abc');
  expect(other).toContain('large');
});

it('hides copies of a long value in any file, also of one that the Secret has in base64', () => {
  const secret = `${HEAD}data:\n  key: ${btoa('correct horse')}\n`;
  expect(masked({ 'secret.yaml': secret, 'run.sh': 'db -p"correct horse" -v\n' })['run.sh']).toMatch(
    /^db -p"‹secret \d›" -v\n$/,
  );
});

it('leaves words alone that a Secret happens to hold, since masking them would give it away', () => {
  const other = 'metadata:\n  name: storefront\nspec:\n  password: yes\n  tls: true\n  args: [storefront]\n';
  const secret = `${HEAD}stringData:\n  user: storefront\n  key: password\n  tls: "true"\n`;
  expect(masked({ 'secret.yaml': secret, 'other.yaml': other })['other.yaml']).toBe(other);
});

it("follows a link to a generator's file, and guesses the files of a kustomization that does not parse", () => {
  const files = new Map(
    filesFromTexts({ 'kustomization.yaml': 'secretGenerator:\n- envs: [link]\n', 'real.env': 'A=b\n' }),
  );
  expect(
    Secrets.in(files.set('link', { mode: 'symlink', content: 'real.env' })).text('real.env', 'A=b\n'),
  ).not.toContain('b');
  expect(
    masked({ 'kustomization.yaml': 'secretGenerator:\n- envs: [db.env\n', 'db.env': 'A=b\n' })['db.env'],
  ).not.toContain('b');
});

it('takes even a short value out of a message, but not out of its words', () => {
  const secrets = Secrets.in(filesFromTexts({ 'a.yaml': `${HEAD}stringData:\n  a: "1"\n  b: read\n` }));
  expect(secrets.message('1 fault: "1" is already read')).toBe('1 fault: "‹secret›" is already ‹secret›');
});

it.each([
  ['is empty', { 'a.yaml': `${HEAD}data: {}\nstringData:\n  a: ""\n` }],
  ['is encrypted', { 'a.yaml': `${HEAD}data:\n  a: ENC[AES256_GCM,data:x]\n` }],
  ['is a template', { 'a.yaml': `{{- if .Values.on }}\n${HEAD}data:\n  a: {{ .Values.a | b64enc }}\n{{- end }}\n` }],
  [
    'is only referred to in a template',
    { 'a.yaml': '{{- if .on }}\nrefs:\n  - kind: Secret\n    name: tls\n{{- end }}\n' },
  ],
  [
    'is an example with a variable',
    { Kptfile: 'about: |\n  kind: Secret\n  stringData:\n    a: ${VALUE}\n  Then apply it.\n' },
  ],
  ['is spoken of', { 'README.md': 'Make a `kind: Secret`.\n\nIts `data:` holds the key.\n' }],
  ['is generated from nothing', { 'kustomization.yaml': 'secretGenerator:\n- literals: [A=]\n  envs: [absent.env]\n' }],
  [
    'is generated from an encrypted file',
    { 'kustomization.yaml': 'secretGenerator:\n- envs: [a.env]\n', 'a.env': 'A=ENC[x]\nsops_mac=ENC[x]\n' },
  ],
  [
    'only loses a key',
    { 'kustomization.yaml': 'patches:\n- target: {kind: Secret}\n  patch: |\n    - op: remove\n      path: /data/a\n' },
  ],
])('masks nothing where a Secret %s', (_name, texts) => {
  expect(masked(texts)).toEqual(texts);
});

it('hides the lines of a key, the password of a config file, and the base64 of a value, wherever they are', () => {
  const [line, password] = ['MIIEvQIBADANBgkqhkiG9w0BAQEFAASC', 'correct-horse'];
  const data = {
    key: btoa(`-----BEGIN KEY-----\n${line}\n-----END KEY-----\n`),
    config: btoa(`{"password":"${password}"}`),
  };
  const secret = stringifyYaml({ kind: 'Secret', data, stringData: { a: 'battery staple' } });
  const { copies } = masked({
    'secret.yaml': secret,
    copies: `  ${line}\n"password": "${password}"\n${btoa('battery staple')}\n`,
  });
  expect(copies).toBe('  ‹secret 4›\n"password": "‹secret 5›"\n‹secret 6›\n');
});

it('knows a short value again in built output, which has no comments', () => {
  const secrets = Secrets.in(filesFromTexts({ 'a.yaml': FILLED, 'b.yaml': 'code: abc # kpt-set: ${pin}\n' }));
  expect(secrets.text('', 'code: abc\nother: abc\n')).toBe('code: ‹secret 1›\nother: abc\n');
});

it('leaves the name of a folder alone', () => {
  const files = {
    'production/kustomization.yaml': 'secretGenerator:\n- literals: [MODE=production]\n',
    list: '- production\n',
  };
  expect(masked(files).list).toBe(files.list);
});

it('finds the longest word at each place, as trying every word there would', () => {
  const text = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom('a', 'b'), minLength, maxLength, size: 'max' });
  fc.assert(
    fc.property(fc.array(text(4, 8)), text(0, 40), (words, haystack) => {
      const longestFirst = new RegExp(words.toSorted((a, b) => b.length - a.length).join('|') || 'none', 'g');
      const expected = [...haystack.matchAll(longestFirst)].map((it) => ({
        start: it.index,
        end: it.index + it[0].length,
      }));
      expect(wordFinder(words)(haystack)).toEqual(expected);
    }),
  );
});

it('lets no value through, however it is written', () => {
  const value = fc.string({ unit: fc.constantFrom(...'ab :#"\'\n\\{[-é') }).map((text) => `hunter${text}hunter`);
  fc.assert(
    fc.property(value, fc.constantFrom(stringifyYaml, JSON.stringify), fc.boolean(), (key, write, isCrlf) => {
      const text = write({ kind: 'List', items: [{ kind: 'Secret', stringData: { key } }] });
      const saved = isCrlf ? text.replaceAll('\n', '\r\n') : text;
      expect(mask(saved)).not.toContain('hunter');
      expect(mask(saved).split('\n')).toHaveLength(saved.split('\n').length);
    }),
  );
});

describe('Helm values', () => {
  const masked = (path: string, text: string) => Secrets.in(filesFromTexts({ [path]: text })).text(path, text);

  it.each([
    ['values-prod.yaml', 'db:\n  adminPassword: hunter2 # for now\n'],
    ['values/prod.yaml', 'auth: {apiKey: "hunter2", user: a}\r\n'],
    ['values.yaml', 'tls:\n  privateKey: |\n    one\n\n    hunter2\n  port: 443\n'],
    ['app.yaml', 'kind: HelmRelease\nspec:\n  values:\n    token: hunter2\n'],
    ['app.yaml', 'kind: Application\nparameters:\n- name: db.password\n  value: hunter2\n'],
    ['values.yaml', 'db:\n  url: postgres://app:hunter2@db/shop\n'],
    ['values.yaml', 'brokers:\n- "amqp://:hunter2@one"\n'],
    ['values.yaml', 'source: app:hunter2@tcp(db:3306)/shop\n'],
    ['values.yaml', 'db: Server=db;Pwd=hunter2;Encrypt=true\n'],
    ['values.yaml', 'sentryDsn: https://hunter2@errors.example.com/1\n'],
  ])('are masked by their names in %s: %j', (path, text) => {
    expect(masked(path, text)).not.toContain('hunter2');
    expect(masked(path, text).split('\n')).toHaveLength(text.split('\n').length);
    expect(masked(path, text).includes('port: 443')).toBe(text.includes('port: 443'));
  });

  it('are left alone where they hold no credential', () => {
    const text = 'automountToken: false\npassword: ""\nexistingSecret: db\ntoken: ${TOKEN}\napiKey: # none\n';
    const addresses =
      'a: ssh://git@host:22/a\nb: oci://host:5000/a@sha256:1\nc: db://app:${PIN}@db\nd: db://a:$(PIN)@db\n';
    expect(masked('values.yaml', addresses)).toBe(addresses);
    expect(masked('values.yaml', text)).toBe(text);
  });
});
