import type { Notification } from '@veranda/workflow';
import type { ChannelSettings } from './settings';

type Format = (notification: Notification, url: string | undefined) => object;

const OPEN = 'Open in Veranda';
/** Slack refuses a section of more than 3,000 characters. */
const MOST_SLACK_TEXT = 2900;

/** Titles and names are people's text, so none goes where a chat would read markup or a mention. */
export const FORMATS: Readonly<Record<ChannelSettings['format'], Format>> = {
  webhook: ({ path: _path, ...notification }, url) => ({ ...notification, url: url ?? null }),

  slack: ({ title, text }, url) => ({
    text: forSlack(title),
    mrkdwn: false,
    blocks: [
      ...[title, text].map((words) => ({
        type: 'section',
        text: { type: 'plain_text', text: forSlack(words), emoji: false },
      })),
      ...(url ? [{ type: 'section', text: { type: 'mrkdwn', text: `<${forSlack(url)}|${OPEN}>` } }] : []),
    ],
  }),

  teams: ({ title, text }, url) => ({
    type: 'message',
    attachments: [
      {
        contentType: 'application/vnd.microsoft.card.adaptive',
        content: {
          type: 'AdaptiveCard',
          version: '1.2',
          // A TextBlock would read Markdown, and a TextRun does not.
          body: [title, ...text.split('\n')].map((line, at) => ({
            type: 'RichTextBlock',
            spacing: at > 1 ? 'None' : 'Default',
            inlines: [{ type: 'TextRun', text: line, weight: at === 0 ? 'Bolder' : 'Default' }],
          })),
          actions: url ? [{ type: 'Action.OpenUrl', title: OPEN, url }] : [],
        },
      },
    ],
  }),
};

function forSlack(text: string): string {
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return escaped.length > MOST_SLACK_TEXT
    ? `${escaped.slice(0, MOST_SLACK_TEXT).replace(/(&\w*|\p{Cs})$/u, '')}…`
    : escaped;
}
