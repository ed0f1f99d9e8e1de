'use client';

import { type Diagnostic, lintGutter, setDiagnostics } from '@codemirror/lint';
import { Compartment, EditorState, type Extension, Prec, type Text, Transaction } from '@codemirror/state';
import { EditorView, keymap, placeholder as showPlaceholder } from '@codemirror/view';
import clsx from 'clsx';
import { basicSetup } from 'codemirror';
import { type ReactNode, type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef } from 'react';
import { codeTheme } from './code-theme';

/** Lines and columns count from 1. */
export interface Place {
  line: number;
  column: number;
}

export interface Mark extends Place {
  severity: 'error' | 'warning';
  message: string;
}

export interface CodeEditorHandle {
  goTo: (place: Place) => void;
}

interface Props {
  label: string;
  /** Such as `yaml()` or `sql({ schema })`. Keep it the same object between renders. */
  language: Extension;
  value: string;
  /** Without it, the text can only be read. */
  onChange?: (value: string) => void;
  /** Called on Ctrl+Enter or ⌘+Enter. */
  onSubmit?: () => void;
  marks?: readonly Mark[];
  placeholder?: string;
  /** Gives the height. */
  className?: string;
  ref?: Ref<CodeEditorHandle>;
}

const settings = new Compartment();

function offsetOf(text: Text, place: Place): number {
  const { from, to } = text.line(Math.max(1, Math.min(place.line, text.lines)));
  return Math.min(from + place.column - 1, to);
}

/** A mark underlines the word that starts at its place. */
function toDiagnostic(text: Text, { severity, message, ...place }: Mark): Diagnostic {
  const from = offsetOf(text, place);
  const word = /^[^\s:,]*/.exec(text.sliceString(from, from + 200))?.[0] ?? '';
  return { from, to: from + word.length, severity, message };
}

/** Tab is left to move the focus, so the keyboard is never trapped; Ctrl+] and Ctrl+[ indent. */
export function CodeEditor(props: Props): ReactNode {
  const { label, language, value, onChange, onSubmit, marks, placeholder = '', className, ref } = props;
  const frame = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const shown = useRef('');
  const readOnly = onChange === undefined;

  const changed = useEffectEvent((text: string) => {
    shown.current = text;
    onChange?.(text);
  });
  const submitted = useEffectEvent(() => {
    onSubmit?.();
    return onSubmit !== undefined;
  });

  useEffect(() => {
    const editor = new EditorView({
      parent: frame.current ?? undefined,
      extensions: [
        basicSetup,
        lintGutter(),
        codeTheme,
        settings.of([]),
        Prec.highest(keymap.of([{ key: 'Mod-Enter', run: () => submitted() }])),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((change) => change.isUserEvent('replace')))
            changed(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    shown.current = '';
    return () => editor.destroy();
  }, []);

  useEffect(() => {
    view.current?.dispatch({
      effects: settings.reconfigure([
        language,
        showPlaceholder(placeholder),
        EditorState.readOnly.of(readOnly),
        EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
      ]),
    });
  }, [language, placeholder, readOnly, label]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || value === shown.current) return;
    shown.current = value;
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert: value },
      userEvent: 'replace',
      // Undo must not go back past the text that the editor opened with.
      annotations: Transaction.addToHistory.of(editor.state.doc.length > 0),
    });
  }, [value]);

  useEffect(() => {
    const editor = view.current;
    const diagnostics = editor && (marks ?? []).map((mark) => toDiagnostic(editor.state.doc, mark));
    if (diagnostics) editor.dispatch(setDiagnostics(editor.state, diagnostics));
  }, [marks]);

  useImperativeHandle(ref, () => ({
    goTo(place) {
      const editor = view.current;
      if (!editor) return;
      const anchor = offsetOf(editor.state.doc, place);
      editor.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: 'center' }) });
      editor.focus();
    },
  }));

  return (
    <div
      ref={frame}
      className={clsx(
        'min-w-0 overflow-hidden rounded-md border border-edge bg-surface outline-accent focus-within:outline-2',
        className,
      )}
    />
  );
}
