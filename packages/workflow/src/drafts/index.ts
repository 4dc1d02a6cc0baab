export { plainFiles, readContent, withoutMergeRecord } from './draft-content';
export { applyEdits } from './edits';
export { overwrittenInUpload } from './overwritten';
export { renderAs } from './rendering';
export { planUpload, replaceFiles } from './replace-files';
export { EditConflict, overwrittenInSave, restoreVersion, saveEdits } from './save-edits';
