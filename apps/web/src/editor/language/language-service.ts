import { type Remote, wrap } from 'comlink';
import type { LanguageService } from './language.worker';
import LanguageWorker from './language.worker?worker';

let service: Remote<LanguageService> | undefined;

/** In a worker, started on first use: parsing a megabyte of half-typed YAML would hold up the keys. */
export function languageService(): Remote<LanguageService> {
  service ??= wrap<LanguageService>(new LanguageWorker());
  return service;
}
