import type { Problem } from '@veranda/krm';
import { expose } from 'comlink';
import { complete, type Suggestion } from './complete';
import { type Description, describe } from './describe';
import { SchemaLibrary, type Texts } from './schema-library';
import { schemaServer } from './schema-server';
import { validate } from './validate';

/** A file, with the files of its package that define things. */
export interface Subject {
  readonly path: string;
  readonly text: string;
  readonly context: Texts;
  readonly revisionId?: string;
}

const libraryFor = ({ context, revisionId }: Pick<Subject, 'context' | 'revisionId'>): SchemaLibrary =>
  new SchemaLibrary(schemaServer, context, revisionId);

const service = {
  validate: async (texts: Texts, context: Texts, revisionId?: string): Promise<Problem[]> => {
    const library = libraryFor({ context, revisionId });
    return (await Promise.all(Object.entries(texts).map(([path, text]) => validate(library, path, text)))).flat();
  },
  complete: (subject: Subject, offset: number, paths: readonly string[]): Promise<Suggestion[]> =>
    complete(libraryFor(subject), subject.path, subject.text, offset, paths),
  describe: (subject: Subject, offset: number): Promise<Description | undefined> =>
    describe(libraryFor(subject), subject.path, subject.text, offset),
};

export type LanguageService = typeof service;

expose(service);
