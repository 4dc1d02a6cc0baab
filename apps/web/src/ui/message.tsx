import type { ReactNode } from 'react';

/** The server's messages put names between backticks. */
export function Message({ text }: { text: string }): ReactNode {
  const parts = [...text.split(/`([^`\n]+)`/).entries()];
  return parts.map(([position, part]) =>
    position % 2 === 1 ? (
      <code key={position}>{breakable(part, /(?<=\w[./])(?=\w)/)}</code>
    ) : (
      breakable(part, /(?<=\w\/)(?=\w)/)
    ),
  );
}

/** In a narrow pane, a path then breaks between its steps and not within one. */
function breakable(text: string, between: RegExp): ReactNode {
  return [...text.split(between).entries()].flatMap(([at, step]) => (at > 0 ? [<wbr key={at} />, step] : step));
}
