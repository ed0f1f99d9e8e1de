'use client';

import { KeyRound, Webhook } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import * as actions from '@/app/actions/triggers';
import { eventCatalog } from '@/lib/core/events/catalog';
import type { TriggerView, TriggerWithToken } from '@/lib/core/scheduler/views';
import { Button } from '../ui/button';
import { confirmation } from '../ui/confirm-dialog';
import { Dialog } from '../ui/dialog';
import type { DialogOf } from '../ui/dialog-button';
import { AutomationPage, type PageProps } from './automation-page';
import { nameOf } from './targets';
import { TriggerDialog } from './trigger-dialog';

const CODE = 'block rounded-md bg-sunken px-3 py-2 text-xs wrap-anywhere select-all';

function hasToken(flow: TriggerView): flow is TriggerWithToken {
  return 'secret_token' in flow;
}

function TokenDialog({ flow, onClose }: { flow: TriggerWithToken; onClose: () => void }): ReactNode {
  return (
    <Dialog
      title={`The token of ${flow.name}`}
      description="Copy it now: it is not shown again. Whoever has it can fire this flow."
      onClose={onClose}
      footer={
        <Button look="primary" onClick={onClose}>
          Done
        </Button>
      }
    >
      <code className={CODE}>{flow.secret_token}</code>
      <div>
        <p className="mb-1 text-soft">To fire it and wait for the result:</p>
        <code data-for-programs className={CODE}>
          {`curl -X POST -H 'X-Trigger-Token: ${flow.secret_token}' '${location.origin}/api/triggers/${flow.id}/fire?wait=true'`}
        </code>
      </div>
    </Dialog>
  );
}

export function EventsPage(props: PageProps<TriggerView>): ReactNode {
  const [fresh, setFresh] = useState<TriggerWithToken>();
  const regeneration = ({ id, name }: TriggerView): DialogOf =>
    confirmation({
      title: `Regenerate the token of ${name}?`,
      text: 'The present token stops working at once.',
      label: 'Regenerate token',
      action: () => actions.regenerate({ id }),
      onResult: setFresh,
    });
  return (
    <>
      <AutomationPage
        {...props}
        actions={actions}
        kind="trigger"
        title="Events"
        description="Trigger flows: validation that a platform event or an incoming webhook starts."
        icon={Webhook}
        Editor={TriggerDialog}
        actionsOf={({ events }) => events}
        when={({ platform_event: type, platform_event_pipeline_id: id }) =>
          type
            ? `${eventCatalog[type].label} in ${id ? nameOf(props.targets.pipelines, id, 'pipeline') : 'any pipeline'}`
            : 'Incoming webhook'
        }
        details={({ id }) => (
          <p className="text-soft">
            Its webhook is{' '}
            <code data-for-programs className="text-xs text-ink select-all">
              POST /api/triggers/{id}/fire
            </code>
            , with its token in the X-Trigger-Token header.
          </p>
        )}
        moreMenu={(flow) => ({ label: 'Regenerate token', icon: KeyRound, dialog: regeneration(flow) })}
        onSaved={(flow) => hasToken(flow) && setFresh(flow)}
      />
      {fresh && <TokenDialog flow={fresh} onClose={() => setFresh(undefined)} />}
    </>
  );
}
