'use client';

import { type ReactNode, useState } from 'react';
import * as actions from '@/app/actions/emails';
import type { FieldErrors } from '@/lib/core/errors';
import type { EmailSubscriptionView } from '@/lib/core/events/views';
import { TextField } from '../ui/fields';
import { Note } from '../ui/note';
import { SubscriptionDialog } from './subscription-dialog';
import { type SectionProps, SubscriptionSection } from './subscription-section';

type Props = SectionProps<EmailSubscriptionView>;

function errorOf(errors: FieldErrors): string | undefined {
  const [field, message] = Object.entries(errors).find(([name]) => name.startsWith('recipients')) ?? [];
  const index = field?.split('.')[1];
  return index ? `Address ${Number(index) + 1}: ${message}` : message;
}

function EmailDialog(
  props: Props & { saved: EmailSubscriptionView | undefined; onClose: () => void },
): ReactNode {
  const [text, setText] = useState(props.saved?.recipients.join(', ') ?? '');
  return (
    <SubscriptionDialog
      {...props}
      actions={actions}
      noun="email subscription"
      description="Each event is one mail, with a link to what it reports."
      own={{ recipients: text.split(/[\s,;]+/).filter(Boolean) }}
    >
      {(errors) => (
        <TextField
          label="Recipients"
          inputMode="email"
          hint="Separate the addresses with commas."
          error={errorOf(errors)}
          value={text}
          onChange={setText}
        />
      )}
    </SubscriptionDialog>
  );
}

export function EmailSection({ configured, ...props }: Props & { configured: boolean }): ReactNode {
  return (
    <SubscriptionSection
      {...props}
      actions={actions}
      title="Email"
      description="Send events to people, who need no account here."
      noun="email subscription"
      empty="No email subscriptions yet."
      route="/api/email-subscriptions"
      destination={({ recipients }) => recipients.join(', ')}
      editor={(saved, onClose) => <EmailDialog {...props} {...{ saved, onClose }} />}
    >
      {!configured && (
        <Note kind={props.subscriptions.length > 0 ? 'warning' : 'info'}>
          No mail can be sent until Rowproof is started with <code>SMTP_URL</code>.
        </Note>
      )}
    </SubscriptionSection>
  );
}
