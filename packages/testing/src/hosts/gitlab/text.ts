import type { Pull } from '../model';

export function isDraftTitle(title: string): boolean {
  return /^(?:\[draft\]|\(draft\)|draft:)/i.test(title.trim());
}

/** Runs the quick actions that change a state, and gives the text without any. Unlike GitLab, it spares no code block. */
export function runQuickActions(pull: Pull, text: string): string {
  return text
    .replaceAll('\r', '')
    .trim()
    .replace(/^\/(\w+)(?: .*)?(?:\n|$)/gm, (_line, action: string) => {
      if (/^close$/i.test(action) && pull.state === 'open') pull.state = 'closed';
      if (/^draft$/i.test(action)) pull.isDraft = true;
      return '';
    });
}
