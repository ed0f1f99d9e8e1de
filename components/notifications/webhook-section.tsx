'use client';

import { KeyRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import * as actions from '@/app/actions/webhooks';
import type { WebhookFormat, WebhookView } from '@/lib/core/events/views';
import { Button } from '../ui/button';
import { confirmation } from '../ui/confirm-dialog';
import { Dialog } from '../ui/dialog';
import type { DialogOf } from '../ui/dialog-button';
import { type Choice, SelectField, TextField } from '../ui/fields';
import { useDraft } from '../ui/use-draft';
import { SubscriptionDialog } from './subscription-dialog';
import { type SectionProps, SubscriptionSection } from './subscription-section';

const FORMATS: Choice<WebhookFormat>[] = [
  ['cloudevents', 'CloudEvents'],
  ['slack', 'Slack-compatible message'],
];

interface EditorProps extends SectionProps<WebhookView> {
  saved: WebhookView | undefined;
  onSaved: (webhook: WebhookView) => void;
  onClose: () => void;
}

function WebhookDialog(props: EditorProps): ReactNode {
  const { saved } = props;
  const { values, bind } = useDraft({
    url: saved?.url ?? '',
    format: saved?.format ?? 'cloudevents',
    secret: '',
  });
  return (
    <SubscriptionDialog
      {...props}
      actions={actions}
      noun="webhook"
      description="Each event is sent as a signed POST request."
      own={{ ...values, secret: values.secret || undefined }}
    >
      {(errors) => (
        <>
          <TextField
            mono
            label="URL"
            inputMode="url"
            placeholder="https://"
            error={errors.url}
            {...bind('url')}
          />
          <div className="grid grid-cols-2 gap-5">
            <SelectField label="Format" choices={FORMATS} {...bind('format')} />
            <TextField
              label="Secret"
              placeholder={saved ? 'Unchanged' : 'Generated if left empty'}
              error={errors.secret}
              {...bind('secret')}
            />
          </div>
        </>
      )}
    </SubscriptionDialog>
  );
}

export function WebhookSection(props: SectionProps<WebhookView>): ReactNode {
  const [secret, setSecret] = useState<string>();
  const hideSecret = (): void => setSecret(undefined);
  // Slack checks no signature, so its secret is of no use to anyone.
  const onSaved = ({ format, verifierSecret }: WebhookView): void =>
    setSecret(format === 'slack' ? undefined : verifierSecret);
  const renewal = ({ id, name }: WebhookView): DialogOf =>
    confirmation({
      title: `Make a new secret for ${name}?`,
      text: 'The old one stops at once. Deliveries that your receiver refuses meanwhile are tried again.',
      label: 'Make new secret',
      action: () => actions.update({ id, secret: null }),
      onResult: onSaved,
    });

  return (
    <>
      <SubscriptionSection
        {...props}
        actions={actions}
        title="Webhooks"
        description="Send events to your own service, or to a Slack channel."
        noun="webhook"
        empty="No webhooks yet."
        route="/api/webhooks"
        // The path is often the credential.
        destination={({ url, format }) =>
          `${new URL(url).host}${format === 'slack' ? ', as Slack messages' : ''}`
        }
        editor={(saved, onClose) => <WebhookDialog {...props} {...{ saved, onSaved, onClose }} />}
        moreItem={(webhook) =>
          webhook.format !== 'slack' && { label: 'New secret', icon: KeyRound, dialog: renewal(webhook) }
        }
      />
      {secret && (
        <Dialog
          title="Signing secret"
          description="Give it to the Standard Webhooks library of your receiver. Copy it now: it is not shown again."
          onClose={hideSecret}
          onSubmit={hideSecret}
          footer={
            <Button type="submit" look="primary">
              Done
            </Button>
          }
        >
          <TextField
            bare
            mono
            readOnly
            label="Secret to copy"
            value={secret}
            onChange={setSecret}
            onFocus={(event) => event.target.select()}
          />
        </Dialog>
      )}
    </>
  );
}
