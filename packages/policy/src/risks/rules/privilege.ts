import {
  type FieldPath,
  identityLabel,
  identityOf,
  listAt,
  stringAt,
  type Value,
  type ValueMap,
  valueAt,
} from '@veranda/krm';
import { containersOf, entriesAt, type Located, podsOf } from '../pods';
import { forUpdates, type Hazard, inWords, type Rule, typeOf } from '../rule';

interface Privilege {
  /** It follows "now". */
  readonly words: string;
  readonly path: FieldPath;
  /** Empty for the pod as a whole. */
  readonly container: string;
  /** Whether it is what Kubernetes gives by default, and so news only where it was withheld before. */
  readonly isDefault?: boolean;
}

const [IS_ROOT, MAY_BE_ROOT] = ['runs as root', 'may run as root'];
const HOST_FLAGS = {
  hostNetwork: "uses the host's network",
  hostPID: "sees the host's processes",
  hostIPC: "shares the host's IPC",
};

export const newPrivileges: Rule = ({ pairs }) =>
  pairs.flatMap(({ before, after }): Hazard[] => {
    if (!after) return [];
    const [old, now] = [privilegesOf(before), privilegesOf(after)];
    const [known, present] = [namesIn(before), namesIn(after)];
    // A container that is renamed keeps what it had.
    const keyOf = ({ words, container }: Privilege): string =>
      `${known.has(container) && present.has(container) ? container : ''} ${words}`;
    const had = new Set(old.map(keyOf));
    const gained = now.filter((it) => !had.has(keyOf(it)) && (!it.isDefault || known.has(it.container)));
    const [first] = gained;
    if (!first) return [];
    const words = [...new Set(gained.map((it) => it.words))].filter(
      (it, _at, all) => it !== MAY_BE_ROOT || !all.includes(IS_ROOT),
    );
    const message = `${identityLabel(identityOf(after))}${before ? ' now' : ' is new, and'} ${inWords(words)}.`;
    const last = first.path.at(-1);
    const hint = String(typeof last === 'number' ? valueAt(after, first.path) : last);
    return [{ code: 'new-privilege', resource: after, path: first.path, message, content: words.toSorted(), hint }];
  });

function namesIn(resource: ValueMap | undefined): Set<string | undefined> {
  return new Set(podsOf(resource).flatMap((pod) => containersOf(pod).map(({ value }) => stringAt(value, 'name'))));
}

function privilegesOf(resource: ValueMap | undefined): Privilege[] {
  return podsOf(resource).flatMap((pod) => [
    ...containersOf(pod).flatMap((container) => ofContainer(container, pod)),
    ...Object.entries(HOST_FLAGS).flatMap(([flag, words]) =>
      pod.value[flag] === true ? { words, path: [...pod.path, flag], container: '' } : [],
    ),
    ...entriesAt(pod, 'volumes').flatMap(({ value, path }) => {
      const folder = stringAt(value, 'hostPath', 'path');
      return folder ? { words: `mounts ${folder} of the host`, path: [...path, 'hostPath'], container: '' } : [];
    }),
  ]);
}

function ofContainer(own: Located, pod: Located): Privilege[] {
  const container = stringAt(own.value, 'name') ?? '';
  /** A container's own setting wins over the pod's. */
  const setting = (...field: string[]): { value: Value | undefined; path: FieldPath } => {
    const below = ['securityContext', ...field];
    const from = [own, pod].find(({ value }) => (valueAt(value, below) ?? null) !== null) ?? own;
    return { value: valueAt(from.value, below), path: [...from.path, ...below] };
  };
  const found: Privilege[] = [];
  const note = (holds: boolean, words: string, { path }: Pick<Located, 'path'>, isDefault = false): void =>
    void (holds && found.push({ words, path, container, isDefault }));
  const noteIf = (field: string[], value: Value, words: string): void =>
    note(setting(...field).value === value, words, setting(...field));

  noteIf(['privileged'], true, 'runs privileged');
  noteIf(['runAsUser'], 0, IS_ROOT);
  noteIf(['procMount'], 'Unmasked', 'has an unmasked /proc');
  noteIf(['seccompProfile', 'type'], 'Unconfined', 'runs without seccomp');
  noteIf(['appArmorProfile', 'type'], 'Unconfined', 'runs without AppArmor');
  noteIf(['windowsOptions', 'hostProcess'], true, 'runs as a host process');
  const [added, dropped] = [setting('capabilities', 'add'), setting('capabilities', 'drop')];
  for (const [at, name] of listAt(added.value).entries()) {
    const capability = String(name).toUpperCase().replace(/^CAP_/, '');
    // Even the restricted standard for pods allows this one.
    note(capability !== 'NET_BIND_SERVICE', `adds the capability ${capability}`, { path: [...added.path, at] });
  }
  for (const { value, path } of entriesAt(own, 'ports'))
    note(!!value.hostPort && pod.value.hostNetwork !== true, `listens on port ${value.hostPort} of the host`, {
      path: [...path, 'hostPort'],
    });

  const [nonRoot, escalation] = [setting('runAsNonRoot'), setting('allowPrivilegeEscalation')];
  note(nonRoot.value !== true && !setting('runAsUser').value, MAY_BE_ROOT, nonRoot, true);
  note(escalation.value !== false, 'may escalate its privileges', escalation, true);
  note(
    !listAt(dropped.value).some((name) => /^all$/i.test(String(name))),
    'keeps the default capabilities',
    dropped,
    true,
  );
  return found;
}

const ENFORCE = ['metadata', 'labels', 'pod-security.kubernetes.io/enforce'];
const LEVELS = ['privileged', 'baseline', 'restricted'];

export const laxerNamespaces = forUpdates((before, after) => {
  const [was = 'privileged', now = 'privileged'] = [before, after].map((it) => stringAt(it, ...ENFORCE));
  if (typeOf(after) !== 'Namespace' || LEVELS.indexOf(now) >= LEVELS.indexOf(was)) return [];
  const message = `${identityLabel(identityOf(after))} lowers its pod security from ${was} to ${now}.`;
  return [{ code: 'new-privilege', resource: after, path: ENFORCE, message, content: [was, now], hint: now }];
});
