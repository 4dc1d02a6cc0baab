// The few pages that are not part of the app, which is given only to someone who is signed in.
import escapeHtml from 'escape-html';
import type { Person } from './person';
import type { LoginRequest } from './terminal-logins';

const BUTTON =
  'display: inline-block; padding: 6px 16px; border: 0; border-radius: 6px; background: #0f6e66; color: white; font: inherit; text-decoration: none; cursor: pointer';

export function messagePage(title: string, message: string): string {
  return page(title, message, `<a href="/auth/sign-in" style="${BUTTON}">Sign in</a>`);
}

/** Any program can listen on loopback, and anyone can send a link, so the person must say that the login is theirs. */
export function consentPage({ name, email }: Person): string {
  const message = `A terminal asks to act as ${name} (${email}). Go on only if you have just run "veranda login" yourself.`;
  return page('Sign in a terminal', message, `<form method="post"><button style="${BUTTON}">Allow</button></form>`);
}

/** A redirect would count as the form's own action, which the content security policy keeps to this origin. */
export function codePage(code: string, { port, challenge }: LoginRequest): string {
  if (port === undefined) {
    const box = `<code aria-label="Code" style="display: block; padding: 8px; border: 1px solid gray; border-radius: 6px; font-size: 11px; text-align: left; word-break: break-all; user-select: all">${escapeHtml(code)}</code>`;
    return page(
      'Sign in a terminal',
      'Click this code, copy it, and paste it into your terminal. Give it to nobody else.',
      box,
    );
  }
  const url = escapeHtml(`http://127.0.0.1:${port}/?${new URLSearchParams({ challenge, code })}`);
  return page('Sign in a terminal', 'Handing over to it…', `<meta http-equiv="refresh" content="0; url=${url}">`);
}

function page(title: string, message: string, html: string): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>${escapeHtml(title)} · Veranda</title>
<link rel="icon" href="/logo.svg">
<main style="max-width: 28rem; margin: 22vh auto; padding: 1rem; font: 15px/1.5 system-ui, sans-serif; text-align: center">
<img src="/logo.svg" alt="Veranda" width="40" height="40">
<h1 style="font-size: 20px">${escapeHtml(title)}</h1>
<p>${escapeHtml(message)}</p>
${html}
</main>
</html>
`;
}
