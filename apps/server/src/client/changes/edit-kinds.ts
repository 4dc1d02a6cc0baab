import type { Edits } from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import { readText } from '../basics/read-text';
import type { Server } from '../basics/server';
import { subjectNamed } from './subjects';

export interface KindFlags {
  readonly kind?: string;
  readonly name?: string;
  readonly templates?: boolean;
  readonly newName?: string;
}

/** How one kind of bulk edit is typed. */
interface EditKind {
  readonly does: string;
  readonly takes: string;
  /** The flags of its own, each with its description. */
  readonly flags?: Readonly<Record<string, string>>;
  editOf(words: readonly string[], flags: KindFlags, server: Server): Edits | Promise<Edits>;
}

const NAME_FLAG = { '--name <name>': 'only resources of this name' };

const metadata = (noun: 'label' | 'annotation'): EditKind => ({
  does: `set each resource's ${noun}, or remove it with KEY-`,
  takes: '<key=value>',
  flags: { '--kind <kind>': 'only resources of this kind', ...NAME_FLAG, '--templates': 'also in pod templates' },
  editOf([word = ''], { kind, name, templates }): Edits {
    const [key, value] = /^[^=]+-$/.test(word) ? [word.slice(0, -1), null] : pairIn(word);
    return { [noun]: { key, value, kind, name, templates } };
  },
});

export const EDIT_KINDS: Readonly<Record<string, EditKind>> = {
  image: {
    does: 'give an image a new tag or digest, as NAME:TAG or NAME@DIGEST',
    takes: '<image>',
    flags: { '--new-name <name>': 'also give it this name' },
    editOf([image = ''], { newName }): Edits {
      // A colon before the last slash is a registry's port.
      const [, name = '', newTag, digest] = /^(.*?)(?::([^:/@]+))?(?:@(.*))?$/s.exec(image) ?? [];
      if (newTag || digest || newName) return { image: { name, newTag, digest, newName } };
      throw new VerandaError('invalid', 'bad-edit', `Give ${image} a tag, a digest or --new-name.`);
    },
  },
  chart: {
    does: "set a chart's version",
    takes: '<name> <version>',
    editOf: ([name = '', version = '']) => ({ chart: { name, version } }),
  },
  setter: {
    does: 'set a setter, in each kpt package that has it',
    takes: '<name=value>',
    editOf([word = '']): Edits {
      const [name, value] = pairIn(word);
      return { setter: { name, value } };
    },
  },
  field: {
    does: 'set one value in each resource of a kind',
    takes: '<kind> <path> <value>',
    flags: NAME_FLAG,
    editOf: ([kind = '', path = '', value = ''], { name }) => ({ field: { kind, name, path, value } }),
  },
  label: metadata('label'),
  annotation: metadata('annotation'),
  'function-version': {
    does: 'set the version of a function, in each pipeline that runs it',
    takes: '<function> <version>',
    editOf: ([image = '', version = '']) => ({ functionVersion: { image, version } }),
  },
  function: {
    does: 'run a built-in function once',
    takes: '<function> [key=value...]',
    editOf: ([image = '', ...settings]) => ({
      function: { image, configMap: Object.fromEntries(settings.map(pairIn)) },
    }),
  },
  script: {
    does: 'run a Starlark script once',
    takes: '<file>',
    editOf: async ([file = '']) => ({ script: { source: await readText(file) } }),
  },
  change: {
    does: 'merge in what a draft changes',
    takes: '<id>',
    async editOf([id = ''], _flags, server): Promise<Edits> {
      const { version } = await server.call('GET /revisions/:id', { params: { id } });
      return { change: { revision: id, version } };
    },
  },
  promote: {
    does: 'merge in what has changed in another environment since its last promotion',
    takes: '<from>',
    async editOf([name = ''], _flags, server): Promise<Edits> {
      const { repository, package: path, target } = await subjectNamed(server, name);
      return { promote: { from: { repository, package: path, target }, leave: [] } };
    },
  },
};

function pairIn(word: string): [string, string] {
  const at = word.indexOf('=');
  if (at < 1) throw new VerandaError('invalid', 'bad-edit', `Write "${word}" as KEY=VALUE.`);
  return [word.slice(0, at), word.slice(at + 1)];
}
