import type { Subject } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { EditFields } from './edit-fields';
import { type EditForm, editIn, FORMS, type Values } from './forms';
import { PreviewDialog } from './preview-dialog';
import { countOfSubjects } from './subjects';

export function EditDialog({ subjects, onClose }: { subjects: readonly Subject[]; onClose: () => void }): ReactNode {
  const [form, setForm] = useState(FORMS[0] as EditForm);
  const [typed, setTyped] = useState<Readonly<Record<string, Values>>>({});
  const values = typed[form.label] ?? {};
  return (
    <PreviewDialog
      title={`Edit ${countOfSubjects(subjects)}`}
      subjects={subjects}
      edit={editIn(form, values)}
      onClose={onClose}
    >
      <EditFields
        form={form}
        values={values}
        onForm={setForm}
        onValues={(next) => setTyped({ ...typed, [form.label]: next })}
      />
    </PreviewDialog>
  );
}
