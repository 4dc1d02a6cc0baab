import { type Files, textOf, withTexts } from '@veranda/krm';

/** Inside an action: a string, a comment, the action's end, or a run of code. */
const TOKEN = /"(?:\\.|[^"\\\n])*"?|`[^`]*`?|'(?:\\.|[^'\\\n])*'?|\/\*.*?(?:\*\/|$)|\}\}|([^"`'/}]+)|./sy;

/** A template with its code changed. Its text, its strings and its comments stay. */
function withCode(template: string, change: (code: string) => string): string {
  let [result, at] = ['', 0];
  for (let open = template.indexOf('{{'); open >= 0; open = template.indexOf('{{', at)) {
    result += template.slice(at, open + 2);
    at = open + 2;
    for (let token = ''; token !== '}}' && at < template.length; at += token.length) {
      TOKEN.lastIndex = at;
      const [whole = '', code] = TOKEN.exec(template) ?? [];
      token = whole;
      result += code === undefined ? token : change(code);
    }
  }
  return result + template.slice(at);
}

export function codeIn(template: string): string {
  const runs: string[] = [];
  withCode(template, (code) => {
    runs.push(code);
    return '';
  });
  return runs.join('\n');
}

/** Those of a chart and of its subcharts, by their paths. The notes are never rendered into manifests. */
export function templatesIn(files: Files): [path: string, text: string][] {
  return [...files].flatMap(([path, file]): [string, string][] =>
    /(^|\/)templates\/(?!NOTES\.txt$)/.test(path) ? [[path, textOf(file) ?? '']] : [],
  );
}

export function withTemplates(files: Files, change: (code: string) => string): Files {
  return withTexts(
    files,
    templatesIn(files).map(([path, text]) => [path, withCode(text, change)]),
  );
}
