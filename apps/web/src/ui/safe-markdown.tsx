import { IconPhoto } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import type { MarkdownProps } from './markdown';
import classes from './safe-markdown.module.css';

/** Embedded HTML is dropped, and images are named but never fetched: a README must not learn who reads it. */
export function SafeMarkdown({ text, relativeLink }: MarkdownProps): ReactNode {
  const components: Components = {
    a: ({ href, children }) => {
      if (!href || href.startsWith('#')) return children;
      if (!/^([a-z][a-z0-9+.-]*:|\/\/)/i.test(href)) return relativeLink?.(href, children) ?? children;
      return (
        <a href={href} target="_blank" rel="noreferrer">
          {children}
        </a>
      );
    },
    img: ({ alt, src }) => (
      <span className={classes.image} title={`Image not loaded: ${src ?? ''}`}>
        <IconPhoto size={14} aria-hidden />
        {alt || 'image'}
      </span>
    ),
    input: ({ checked }) => (
      <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'To do'} />
    ),
  };
  return (
    <div className={classes.markdown}>
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components} skipHtml>
        {text.replace(/^\uFEFF/, '')}
      </ReactMarkdown>
    </div>
  );
}
