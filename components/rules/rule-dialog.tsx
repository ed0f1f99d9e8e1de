'use client';

import { type ReactNode, useState } from 'react';
import { addRule, saveRule } from '@/app/actions/apps';
import type { RuleView } from '@/lib/core/apps/views';
import { type Check, mapChecks, type RuleFields, type TreeNode } from '@/lib/core/rules/rule';
import { Dialog } from '../ui/dialog';
import { TextField } from '../ui/fields';
import { useSave } from '../ui/use-save';
import { CheckFields, type RuleContext } from './check-fields';
import { RulePreview } from './rule-preview';
import { TreeBuilder } from './tree-builder';

interface Props {
  datasetId: string;
  saved?: RuleView;
  /** A check, or a tree's root. */
  start: TreeNode;
  context: RuleContext;
  onClose: () => void;
  onSaved: () => void;
}

/** Every field is named, so that saving clears those that the rule no longer uses. A half-chosen reference is none. */
function fieldsOf(node: TreeNode): RuleFields {
  const {
    checkType = 'condition_tree',
    column = null,
    columns = null,
    parameter = null,
    reference = null,
    savedAs = null,
  } = node;
  const fields: RuleFields = {
    checkType,
    column,
    columns,
    parameter,
    reference,
    savedAs,
    tree: node.group ? node : null,
  };
  return mapChecks(fields, (check) => ({ reference: check.reference?.column ? check.reference : null }));
}

export function RuleDialog({ datasetId, saved, start, context, onClose, onSaved }: Props): ReactNode {
  const [node, setNode] = useState(start);
  const [message, setMessage] = useState(saved?.message ?? '');
  const action = useSave(saved, saved ? saveRule : addRule, onSaved, (field) => field === 'message');
  const rule = fieldsOf(node);
  return (
    <Dialog
      size="large"
      title={`${saved ? 'Edit' : 'Add'} ${node.group ? 'condition tree' : 'rule'}`}
      description={`${node.group ? 'Build what must hold of every row. ' : ''}A blank value passes every check except Required.`}
      onClose={onClose}
      onSubmit={() =>
        action.submit({ ...(saved && { id: saved.id }), datasetId, ...rule, message: message.trim() || null })
      }
      action={action}
      footer={<RulePreview {...{ datasetId, rule }} />}
    >
      <div className="flex">
        {node.group ? (
          <TreeBuilder {...{ node, context }} onChange={setNode} />
        ) : (
          <CheckFields check={node as Check} context={context} onChange={setNode} />
        )}
      </div>
      <TextField
        label="Message"
        hint={
          node.group
            ? 'What a rejected row says.'
            : "Optional. Without one, the reason is written in each reader's language."
        }
        error={action.fields.message}
        value={message}
        onChange={setMessage}
      />
    </Dialog>
  );
}
