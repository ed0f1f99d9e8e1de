import { isAlias, isScalar, isSeq, type ParsedNode, type YAMLMap } from 'yaml';
import { type Findings, quoted } from './findings';
import { MAX_EXPANDED_BYTES } from './limits';

/** A YAML value with its aliases and merge keys resolved. A scalar is its exact text, never a number. */
export type Tree = { offset: number } & (
  | { kind: 'scalar'; text: string | null }
  | { kind: 'list'; items: Tree[] }
  | { kind: 'map'; members: Map<string, Member> }
);

export interface Member {
  keyOffset: number;
  value: Tree;
}

export type Path = readonly PropertyKey[];

/** Roughly what a value costs in memory, besides its text. */
const VALUE_BYTES = 64;

/** An alias shares its anchor's tree, but is charged the tree's whole size. */
export function toTree(root: ParsedNode, findings: Findings): Tree {
  const anchors = new Map<string, { tree: Tree; size: number }>();
  let size = 0;

  function follow(name: string, offset: number): Tree {
    const anchor = anchors.get(name);
    const before = size;
    size += anchor?.size ?? 0;
    if (anchor && size <= MAX_EXPANDED_BYTES) return anchor.tree;
    if (!anchor) findings.error(offset, `No anchor ${quoted(`&${name}`)} is complete before this alias.`);
    else if (before <= MAX_EXPANDED_BYTES || !findings.hasErrors())
      findings.error(offset, `Aliases may expand a file to at most ${MAX_EXPANDED_BYTES >> 20} MB.`);
    return { kind: 'map', members: new Map(), offset };
  }

  function membersOf({ items }: YAMLMap.Parsed): Map<string, Member> {
    const members = new Map<string, Member>();
    const merged: Tree[] = [];
    for (const pair of items) {
      const key = convert(pair.key);
      const value: Tree = pair.value
        ? convert(pair.value)
        : { kind: 'scalar', text: null, offset: key.offset };
      const name = isScalar(pair.key) ? pair.key.source : key.kind === 'scalar' ? key.text : null;
      if (name === null)
        findings.error(key.offset, 'A key must be plain text. Quote a value that starts with "{" or "[".');
      else if (name === '<<') merged.push(...(value.kind === 'list' ? value.items : [value]));
      else if (members.has(name)) findings.error(key.offset, `The key ${quoted(name)} is given twice.`);
      else members.set(name, { keyOffset: key.offset, value });
    }
    for (const tree of merged) {
      if (tree.kind !== 'map') findings.error(tree.offset, 'Only keys with values can be merged with "<<".');
      else for (const [name, member] of tree.members) if (!members.has(name)) members.set(name, member);
    }
    return members;
  }

  function convert(node: ParsedNode): Tree {
    const [offset] = node.range;
    if (isAlias(node)) return follow(node.source, offset);
    const before = size;
    size += VALUE_BYTES + (isScalar(node) ? node.source.length : 0);
    const tree: Tree = isScalar(node)
      ? { kind: 'scalar', text: node.value === null ? null : node.source, offset }
      : isSeq(node)
        ? { kind: 'list', items: node.items.map(convert), offset }
        : { kind: 'map', members: membersOf(node), offset };
    if (node.anchor) anchors.set(node.anchor, { tree, size: size - before });
    return tree;
  }

  return convert(root);
}

/** Where the value at a path starts, or its key; where the path leaves the file, its nearest parent. */
export function offsetAt(root: Tree, path: Path, part: 'key' | 'value' = 'value'): number {
  let at: Member = { keyOffset: root.offset, value: root };
  for (const step of path) {
    const { value } = at;
    const item = value.kind === 'list' ? value.items[Number(step)] : undefined;
    const next =
      value.kind === 'map'
        ? value.members.get(String(step))
        : item && { keyOffset: item.offset, value: item };
    if (!next) return value.offset;
    at = next;
  }
  return part === 'key' ? at.keyOffset : at.value.offset;
}
