import type { Revision, RevisionFiles } from '@veranda/api';
import { isDataPath } from '@veranda/krm';
import { useMemo } from 'react';
import { useDenied } from '../catalog/use-repositories';
import { type UnsavedImpact, useUnsavedImpact } from '../impact/use-impact';
import {
  type Edits,
  noEdits,
  type WorkingFile,
  type WorkingFiles,
  withoutText,
  withRename,
  withText,
  workingFiles,
  workingTexts,
} from '../unsaved/edits';
import { keepEdits, unsavedEdits } from '../unsaved/unsaved-store';
import { firstFile } from './file-paths';
import { definingFiles, type Texts } from './language/schema-library';
import { useValidation } from './language/use-validation';
import { type Finding, findingsOf, withFindings, withFix } from './preview/findings';
import { type PreviewState, usePreview } from './preview/use-preview';

/** A revision's files with the unsaved edits, what rendering makes of them, and the ways to change them. */
export interface Workspace {
  readonly revision: Revision;
  /** The version that the edits apply to. */
  readonly version: string;
  readonly editable: boolean;
  /** The open file; empty if there is none. */
  readonly path: string;
  readonly files: WorkingFiles;
  /** The files whose secret values this person is not sent. */
  readonly masked: readonly string[];
  /** Those of them that are text, and not deleted. */
  readonly texts: Texts;
  /** The texts that define things for the others. */
  readonly context: Texts;
  readonly previewState: PreviewState;
  /** Of a draft of the package `.`, with the unsaved edits. */
  readonly impact: UnsavedImpact;
  readonly findings: readonly Finding[];
  /** Whether `findings` are of some earlier text. */
  readonly checking: boolean;
  /** Adds the file if there is none. Null deletes. */
  readonly write: (path: string, text: string | null) => void;
  readonly revert: (file: WorkingFile) => void;
  readonly rename: (file: WorkingFile, to: string) => void;
  readonly fix: (finding: Finding) => void;
}

export function useWorkspace(
  revision: Revision,
  saved: RevisionFiles,
  unsaved: Edits | undefined,
  wantedPath: string | undefined,
): Workspace {
  const { id } = revision;
  const edits = useMemo(() => unsaved ?? noEdits(saved.version), [unsaved, saved.version]);
  const files = useMemo(() => workingFiles(saved, edits), [saved, edits]);
  const texts = useMemo(() => workingTexts(files), [files]);
  const context = useMemo(() => definingFiles(texts), [texts]);
  const editable = !useDenied(revision.repository).save && revision.lifecycle === 'Draft';
  const offered = revision.plain ? Object.keys(texts) : [...files.keys()];
  const path = wantedPath ?? firstFile(offered, '', editable ? 'edit' : 'read') ?? '';

  // A stand-in would fail the checks that the real value passes.
  const isMasked = saved.masked.includes(path);
  const inHand = useMemo(() => textsInHand(files, isMasked ? '' : path), [files, path, isMasked]);
  const validation = useValidation(inHand, context, id);
  const previewState = usePreview(id, saved, edits);
  const { preview } = previewState;
  const impact = useUnsavedImpact(revision, edits);
  const built = impact.data?.findings;
  const rendered = useMemo(
    () => withFindings(preview ? findingsOf(preview) : [], built?.map(({ fix: _, ...finding }) => finding) ?? []),
    [preview, built],
  );
  const findings = useMemo(() => withFindings(rendered, validation.findings), [rendered, validation.findings]);

  const change = (edit: (edits: Edits) => Edits): void =>
    keepEdits(id, edit(unsavedEdits(id) ?? noEdits(saved.version)));
  const write: Workspace['write'] = (path, text) =>
    change((now) => withText(now, files.get(path) ?? { path, savedPath: null }, text));
  return {
    revision,
    version: saved.version,
    editable,
    path,
    files,
    masked: saved.masked,
    texts,
    context,
    previewState,
    impact,
    findings,
    checking: previewState.behind || impact.behind || validation.behind,
    write,
    revert: ({ path }) => change((now) => withoutText(now, path)),
    rename: (file, to) => change((now) => withRename(now, file, to)),
    fix: ({ file, fix }) => {
      const text = texts[file];
      if (editable && fix && text !== undefined) write(file, withFix(text, fix));
    },
  };
}

/** The YAML that is checked against schemas: the open file, and every one with unsaved text. */
function textsInHand(files: WorkingFiles, openPath: string): Texts {
  const isInHand = ([path, { text, savedText }]: [string, WorkingFile]): boolean =>
    isDataPath(path) && (path === openPath || text !== savedText);
  return workingTexts(new Map([...files].filter(isInHand)));
}
