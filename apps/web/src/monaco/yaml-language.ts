import { languages } from 'monaco-editor/editor';
import { conf, language } from 'monaco-editor/languages/definitions/yaml/yaml';

const { Indent, None } = languages.IndentAction;

// JSON is YAML too.
languages.register({ id: 'yaml', filenames: ['Kptfile', 'Kustomization'], extensions: ['.yaml', '.yml', '.json'] });
languages.setMonarchTokensProvider('yaml', language);
languages.setLanguageConfiguration('yaml', {
  ...conf,
  // Monaco's own rule knows only of a bare `key:`, and after `- name: a` would put the next key under the dash.
  onEnterRules: [
    { beforeText: /^ *- [\w./-]+:( +[|>][+-]?)?( +#.*| *)$/, action: { indentAction: None, appendText: '    ' } },
    { beforeText: /^ *- [\w./-]+: /, action: { indentAction: None, appendText: '  ' } },
    { beforeText: /^[^#]*:( +[|>][+-]?)?( +#.*| *)$/, action: { indentAction: Indent } },
  ],
});
