'use client';

import { FolderPlus, Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { limits } from '@/lib/core/apps/limits';
import type { Check, Group, TreeNode } from '@/lib/core/rules/rule';
import { Button } from '../ui/button';
import { type Choice, SelectField } from '../ui/fields';
import { blankCheck, CheckFields, type RuleContext } from './check-fields';

const GROUPS: Choice<Group>[] = [
  ['AND', 'AND: all of these hold'],
  ['OR', 'OR: at least one holds'],
  ['NOT', 'NOT: these do not all hold'],
];

interface Props {
  node: TreeNode;
  context: RuleContext;
  /** Its place in the tree, such as [2, 1]. */
  path?: number[];
  onChange: (node: TreeNode) => void;
}

export function TreeBuilder({ node, context, path = [], onChange }: Props): ReactNode {
  if (!node.group) {
    return (
      <div role="group" aria-label={`Condition ${path.join('.')}`} className="flex min-w-0 flex-1">
        <CheckFields check={node as Check} {...{ context, onChange }} />
      </div>
    );
  }
  const children = node.children ?? [];
  const withChildren = (next: TreeNode[]): void => onChange({ ...node, children: next });
  return (
    <div
      role="group"
      aria-label={path.length === 0 ? 'Condition tree' : `Group ${path.join('.')}`}
      className="grid min-w-0 flex-1 gap-2 rounded-md border border-l-2 border-l-accent p-2.5"
    >
      <div className="flex items-center gap-1">
        <SelectField
          bare
          label="Group"
          className="mr-1 w-56"
          choices={GROUPS}
          value={node.group}
          onChange={(group) => onChange({ ...node, group })}
        />
        <Button look="quiet" icon={Plus} onClick={() => withChildren([...children, blankCheck(context)])}>
          Add check
        </Button>
        {path.length + 1 < limits.treeDepth && (
          <Button
            look="quiet"
            icon={FolderPlus}
            onClick={() => withChildren([...children, { group: 'AND', children: [blankCheck(context)] }])}
          >
            Add group
          </Button>
        )}
      </div>
      {node.group === 'NOT' && (
        <p className="text-xs text-soft">
          A blank passes every check but Required, so NOT of such a check fails on a blank.
        </p>
      )}
      {children.length === 0 && <p className="text-warn">An empty group makes the whole rule skipped.</p>}
      {children.map((child, index) => (
        <div key={index} className="flex items-start gap-1">
          <TreeBuilder
            node={child}
            context={context}
            path={[...path, index + 1]}
            onChange={(next) => withChildren(children.with(index, next))}
          />
          <Button
            look="quiet"
            icon={X}
            className={child.group ? undefined : 'mt-6'}
            aria-label={`Remove ${[...path, index + 1].join('.')}`}
            onClick={() => withChildren(children.toSpliced(index, 1))}
          />
        </div>
      ))}
    </div>
  );
}
