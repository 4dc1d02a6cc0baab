import escapeHtml from 'escape-html';

/** A page for someone who is not signed in, and so is not given the app. */
export function messagePage(title: string, message: string): string {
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
<a href="/auth/sign-in" style="display: inline-block; padding: 6px 16px; border-radius: 6px; background: #0f6e66; color: white; text-decoration: none">Sign in</a>
</main>
</html>
`;
}
