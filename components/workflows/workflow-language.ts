import { yaml, yamlLanguage } from '@codemirror/lang-yaml';
import type { EditorState, Extension, Text } from '@codemirror/state';
import { keysUnder } from '@/lib/core/workflow/language/keys';

const KEY_START = /^((?: *- +)* *)(\w*)/;

/** The keys above a line, outermost first. Indentation tells them even while the file does not parse. */
function parentsOf(text: Text, line: number, indent: number): string[] {
  const parents: string[] = [];
  for (let above = line - 1, within = indent; above > 0 && within > 0; above--) {
    const [, lead = '', key] = KEY_START.exec(text.line(above).text) ?? [];
    if (!key || lead.length >= within) continue;
    parents.unshift(key);
    within = lead.length;
  }
  return parents;
}

function completeKey({
  state,
  pos,
  explicit,
}: {
  state: EditorState;
  pos: number;
  explicit: boolean;
}): object | null {
  const line = state.doc.lineAt(pos);
  const before = line.text.slice(0, pos - line.from);
  const [typed, lead = '', word = ''] = KEY_START.exec(before) ?? [];
  if (typed !== before || (word === '' && !explicit)) return null;
  return {
    from: pos - word.length,
    validFor: /^\w*$/,
    options: keysUnder(parentsOf(state.doc, line.number, lead.length)).map(({ key, description }) => ({
      label: key,
      info: description,
      apply: line.text.includes(':') ? key : `${key}: `,
    })),
  };
}

export const workflowLanguage: Extension = [yaml(), yamlLanguage.data.of({ autocomplete: completeKey })];
