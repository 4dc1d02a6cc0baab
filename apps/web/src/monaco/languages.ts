import { languages } from 'monaco-editor/editor';
import 'monaco-editor/languages/definitions/dockerfile/register';
import 'monaco-editor/languages/definitions/go/register';
import 'monaco-editor/languages/definitions/hcl/register';
import 'monaco-editor/languages/definitions/ini/register';
import 'monaco-editor/languages/definitions/javascript/register';
import 'monaco-editor/languages/definitions/markdown/register';
import 'monaco-editor/languages/definitions/python/register';
import 'monaco-editor/languages/definitions/shell/register';
import 'monaco-editor/languages/definitions/sql/register';
import 'monaco-editor/languages/definitions/xml/register';
import './yaml-language';

// Monaco picks a model's language by the file name in its URI. These are the names that it does not know.
// Starlark reads like Python.
languages.register({ id: 'python', extensions: ['.star', '.bzl'] });
languages.register({ id: 'ini', filenames: ['.env', '.krmignore'], extensions: ['.env', '.conf', '.toml'] });
