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
}

const libraryFor = (context: Texts): SchemaLibrary => new SchemaLibrary(schemaServer, context);

const service = {
  validate: async (texts: Texts, context: Texts): Promise<Problem[]> => {
    const library = libraryFor(context);
    return (await Promise.all(Object.entries(texts).map(([path, text]) => validate(library, path, text)))).flat();
  },
  complete: ({ path, text, context }: Subject, offset: number, paths: readonly string[]): Promise<Suggestion[]> =>
    complete(libraryFor(context), path, text, offset, paths),
  describe: ({ path, text, context }: Subject, offset: number): Promise<Description | undefined> =>
    describe(libraryFor(context), path, text, offset),
};

export type LanguageService = typeof service;

expose(service);
