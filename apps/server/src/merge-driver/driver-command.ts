/** As one word of the shell, in which git then finds no placeholder. */
function word(text: string): string {
  return `'${text.replaceAll("'", "'\\''").replaceAll('%', '%%')}'`;
}

/**
 * What git hands to the shell for each file. Git takes whatever is in %A for the result, which is our side alone if
 * Veranda is gone or has crashed. An exit code cannot tell that from a conflict, so Veranda says when it is done, and
 * git's own merge runs otherwise. Git quotes %P and the labels itself. An exit code above 128 would abort the merge.
 */
export function driverCommand(node: string, script: string): string {
  const run = `${word(node)} ${word(script)} merge-driver run -- %O %A %B %L %P %S %X %Y`;
  const warning = 'Veranda did not run, so git merges %%s by lines. If it has moved, run: veranda merge-driver install';
  return [
    `case "$(${run})" in *merged) exit 0;; *conflicts) exit 1;; esac`,
    `printf '${warning}\\n' %P >&2`,
    'git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1',
  ].join('; ');
}
