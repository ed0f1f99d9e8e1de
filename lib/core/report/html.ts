/** Markup in which every piece of text is escaped, unless it is markup made here. */
export class Html {
  constructor(readonly text: string) {}
}

export type Content = Html | string | number | false | null | undefined | readonly Content[];

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
  '\0': '␀',
};

function render(content: Content): string {
  if (content instanceof Html) return content.text;
  if (content === false || content === null || content === undefined) return '';
  if (typeof content === 'object') return content.map(render).join('');
  return String(content).replace(/[&<>"'\0]/g, (character) => ENTITIES[character] ?? '');
}

/** Not named `html`, since the formatter would then add white space to the markup. */
export function markup(strings: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(strings.map((string, index) => string + render(contents[index])).join(''));
}

/** Nothing when there are no rows. A heading that ends in `#` is that of a column of numbers. */
export function table(headings: string[], rows: Content[][]): Html | false {
  const kinds = headings.map((heading) => (heading.endsWith('#') ? 'number' : 'text'));
  const head = headings.map(
    (heading, index) => markup`<th class="${kinds[index]}">${heading.replace(/#$/, '')}</th>`,
  );
  const body = rows.map(
    (cells) =>
      markup`<tr>${cells.map((cell, index) => markup`<td class="${kinds[index]}">${cell}</td>`)}</tr>\n`,
  );
  return rows.length > 0 && markup`<table><thead><tr>${head}</tr></thead><tbody>\n${body}</tbody></table>`;
}

/** Facts with no content are left out. */
export function facts(entries: [label: string, content: Content][]): Html {
  const given = entries.filter(([, content]) => render(content).trim() !== '');
  return markup`<dl>${given.map(([label, content]) => markup`<dt>${label}</dt><dd>${content}</dd>\n`)}</dl>`;
}

export function code(text: string | null | undefined): Content {
  return text?.trim() && markup`<code>${text}</code>`;
}

export function moment(iso: string): string {
  return `${iso.slice(0, 19).replace('T', ' ')} UTC`;
}
