import type { ReactNode } from 'react';

/** The server's messages put names between backticks. */
export function Message({ text }: { text: string }): ReactNode {
  const parts = [...text.split(/`([^`\n]+)`/).entries()];
  return parts.map(([position, part]) => (position % 2 === 1 ? <code key={position}>{part}</code> : part));
}
