import { type CSSVariablesResolver, createTheme } from '@mantine/core';
import classes from './theme.module.css';

// biome-ignore format: a palette reads best as one row
export const theme = createTheme({
  primaryColor: 'teal',
  primaryShade: 7,
  colors: {
    teal: ['#e3f3f1', '#c7e8e4', '#9bdad2', '#7ad4ca', '#5ecfc3', '#27a195', '#14837a', '#0f6e68', '#0c5b56', '#094743'],
    red: ['#fdecec', '#fbd5d5', '#ffb3b0', '#ffa39f', '#ff9592', '#e5484d', '#cb2f37', '#b3232b', '#981c23', '#7a161c'],
    dark: ['#e4e7ea', '#c2c8ce', '#9da6b0', '#8a939d', '#3d444c', '#2b3036', '#1f2327', '#16191c', '#111315', '#0b0d0e'],
  },
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  fontFamilyMonospace: '"JetBrains Mono Variable", ui-monospace, monospace',
  fontSizes: { xs: '0.75rem', sm: '0.8125rem', md: '0.875rem', lg: '1rem', xl: '1.125rem' },
  headings: {
    fontWeight: '600',
    sizes: { h1: { fontSize: '1.125rem' }, h2: { fontSize: '0.875rem' }, h3: { fontSize: '0.8125rem' } },
  },
  radius: { sm: '0.25rem', md: '0.375rem', lg: '0.625rem' },
  defaultRadius: 'md',
  cursorType: 'pointer',
  respectReducedMotion: true,
  components: {
    ActionIcon: { defaultProps: { variant: 'subtle', color: 'gray' } },
    Button: { defaultProps: { size: 'xs', fz: 'sm', fw: 500 } },
    InputWrapper: { styles: { label: { fontWeight: 500 }, description: { fontSize: 'var(--mantine-font-size-xs)' } } },
    // Menus and dialogs do not fade: shortcuts are off for as long as one is on the page.
    Menu: {
      defaultProps: { shadow: 'md', position: 'bottom-end', withInitialFocusPlaceholder: false, transitionProps: { duration: 0 } },
    },
    Modal: {
      defaultProps: {
        radius: 'lg',
        padding: 'lg',
        yOffset: '10vh',
        transitionProps: { duration: 0 },
        overlayProps: { backgroundOpacity: 0.45 },
        closeButtonProps: { 'aria-label': 'Close' },
      },
      classNames: { title: classes.dialogTitle, content: classes.dialog },
    },
    Notification: { defaultProps: { withBorder: true, closeButtonProps: { 'aria-label': 'Dismiss' } } },
    Text: { defaultProps: { size: 'sm' } },
    Anchor: { defaultProps: { inherit: true } },
    Tooltip: {
      defaultProps: { openDelay: 300, fz: 'xs', maw: 360, multiline: true, events: { hover: true, focus: true, touch: true } },
    },
  },
});

const fromTokens = {
  '--mantine-color-body': 'var(--surface)',
  '--mantine-color-text': 'var(--text)',
  '--mantine-color-dimmed': 'var(--text-dim)',
  '--mantine-color-placeholder': 'var(--text-dim)',
  '--mantine-color-anchor': 'var(--accent)',
  '--mantine-color-error': 'var(--bad)',
  '--mantine-color-default-border': 'var(--control-border)',
};

/** Points Mantine's own colours at those of tokens.css. */
export const cssVariables: CSSVariablesResolver = () => ({ variables: {}, light: fromTokens, dark: fromTokens });
