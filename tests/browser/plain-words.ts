import type { BrowserContext } from '@playwright/test';
import { FLAG, NAME, UUID } from '../support/jargon';

/** Runs in the page. It reads all text, tooltips and labels as they are drawn, however briefly. */
function watch(pattern: string) {
  const jargon = new RegExp(pattern);
  // An editor and a grid's cell hold the user's own text.
  const exempt = 'script, style, textarea, [data-for-programs], .cm-editor';
  const attributes = ['title', 'aria-label', 'placeholder'];
  function read(node: Node) {
    const element = node instanceof Element ? node : node.parentElement;
    if (!element || element.closest(exempt)) return;
    const isCell = element.matches('[role=grid] td');
    const texts =
      node instanceof Text
        ? [element.closest('[role=gridcell], [role=rowheader], [role=grid] td') ? '' : node.data]
        : attributes.map((name) => (isCell && name === 'title' ? '' : (element.getAttribute(name) ?? '')));
    for (const text of texts)
      if (jargon.test(text)) void globalThis.sawJargon(`${location.pathname}: ${text.slice(0, 300)}`);
    node.childNodes.forEach(read);
  }
  new MutationObserver((changes) => {
    for (const { type, target, addedNodes } of changes)
      (type === 'childList' ? addedNodes : [target]).forEach(read);
  }).observe(document, { subtree: true, childList: true, characterData: true, attributeFilter: attributes });
}

/** Adds to `seen` each text of the context's pages that has a code, an option's name, a flag or a UUID. */
export async function watchWords(context: BrowserContext, seen: Set<string>) {
  await context.exposeFunction('sawJargon', (text: string) => void seen.add(text));
  await context.addInitScript(watch, [NAME, FLAG, UUID].map(({ source }) => source).join('|'));
}
