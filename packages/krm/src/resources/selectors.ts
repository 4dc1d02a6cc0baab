type Strings = Readonly<Record<string, string>>;

export interface LabelSelector {
  readonly matchLabels?: Strings | undefined;
  readonly matchExpressions?:
    | readonly { key: string; operator: string; values?: readonly string[] | undefined }[]
    | undefined;
}

/** As in Kubernetes, a selector with no terms matches everything. */
export function selects({ matchLabels = {}, matchExpressions = [] }: LabelSelector, labels: Strings): boolean {
  const labelAt = (key: string): string | undefined => (Object.hasOwn(labels, key) ? labels[key] : undefined);
  return (
    Object.entries(matchLabels).every(([key, value]) => labelAt(key) === value) &&
    matchExpressions.every(({ key, operator, values }) => {
      const label = labelAt(key);
      const isFound = label !== undefined && (operator.endsWith('In') ? (values ?? []).includes(label) : true);
      return isFound === (operator === 'In' || operator === 'Exists');
    })
  );
}
