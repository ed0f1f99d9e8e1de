import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';

/** The site's own colours, each of which is given for light and dark at once. */
const colour = (name: string): string => `var(--color-${name})`;
const wash = (name: string, percent: number): string =>
  `color-mix(in srgb, ${colour(name)} ${percent}%, transparent)`;
const border = `1px solid ${colour('line')}`;

const chrome = EditorView.theme({
  '&': { height: '100%', color: colour('ink'), backgroundColor: colour('surface'), fontSize: '0.75rem' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--font-mono)', fontVariantLigatures: 'none', lineHeight: '1.25rem' },
  '.cm-content': { outline: 'none' },
  '.cm-cursor, .cm-dropCursor': { borderLeftColor: colour('ink') },
  '.cm-placeholder': { color: colour('soft') },
  '.cm-gutters': { color: colour('soft'), backgroundColor: colour('sunken'), borderColor: colour('line') },
  // Typing over a selection makes Chromium write the selection's colour into the line, for good.
  '.cm-line': { color: 'inherit !important' },
  '.cm-activeLine, .cm-activeLineGutter': { backgroundColor: wash('accent', 6) },
  '.cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground': {
    backgroundColor: wash('accent', 22),
  },
  '.cm-selectionMatch, .cm-searchMatch': { backgroundColor: wash('warn', 18) },
  '.cm-foldPlaceholder': { color: colour('soft'), backgroundColor: colour('sunken'), border },
  '.cm-panels, .cm-tooltip': { color: colour('ink'), backgroundColor: colour('surface'), border },
  '.cm-textfield, .cm-button': { backgroundImage: 'none', backgroundColor: colour('sunken'), border },
  '.cm-tooltip-autocomplete ul li[aria-selected]': {
    color: colour('on-fill'),
    backgroundColor: colour('accent-fill'),
  },
  '.cm-diagnostic': { fontFamily: 'var(--font-sans)', maxWidth: '32rem' },
});

const highlights = HighlightStyle.define([
  { tag: [tags.keyword, tags.propertyName], color: colour('accent') },
  { tag: tags.string, color: colour('good') },
  { tag: [tags.number, tags.bool, tags.null, tags.typeName, tags.labelName], color: colour('warn') },
  { tag: tags.comment, color: colour('soft'), fontStyle: 'italic' },
]);

export const codeTheme: Extension = [chrome, syntaxHighlighting(highlights)];
