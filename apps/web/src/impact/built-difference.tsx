import { IconBox } from '@tabler/icons-react';
import type { ImageChange, ImpactGroup } from '@veranda/api';
import { type ReactNode, useMemo } from 'react';
import { OpenRevision } from '../catalog/lazy-tab';
import { changedFiles } from '../diffs/changed-files';
import type { View } from '../diffs/diff-toolbar';
import { FileDiff } from '../diffs/file-diff';
import { ShowMore } from '../ui/show-more';
import classes from './impact.module.css';

interface Props {
  readonly difference: Pick<ImpactGroup, 'images' | 'files' | 'changes'>;
  readonly view?: View;
}

/** How built output differs: its images, and then each resource. */
export function BuiltDifference({ difference, view = 'fields' }: Props): ReactNode {
  const files = useMemo(() => changedFiles(difference), [difference]);
  return (
    <>
      {difference.images.length > 0 && (
        <ul aria-label="Images" className={classes.images}>
          {difference.images.map((image) => (
            <Image key={`${image.resource} ${image.container}`} {...image} />
          ))}
        </ul>
      )}
      {/* These are no files of a revision, so nothing in them can be commented on. */}
      <OpenRevision value={null}>
        <ShowMore items={files} first={5}>
          {(shown) => shown.map((file) => <FileDiff key={file.path} file={file} view={view} />)}
        </ShowMore>
      </OpenRevision>
    </>
  );
}

function Image({ resource, container, before, after }: ImageChange): ReactNode {
  return (
    <li>
      <IconBox size={14} aria-hidden />
      <span>
        {before && <del data-tone="bad">{before}</del>} {before && after && '→'}{' '}
        {after && <ins data-tone="good">{after}</ins>}{' '}
        <small>
          {container} in {resource}
        </small>
      </span>
    </li>
  );
}
