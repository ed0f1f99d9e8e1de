import type { Metadata } from 'next';
import type { ReactNode } from 'react';

import { BellSettings } from '@/components/notifications/bell-settings';
import { EmailSection } from '@/components/notifications/email-section';
import { WebhookSection } from '@/components/notifications/webhook-section';
import { PageHeader } from '@/components/ui/page-header';
import { may } from '@/lib/core/access/roles';
import { getBellSettings } from '@/lib/operations/notifications/settings';
import { listPipelines } from '@/lib/operations/pipelines/read';
import { emailSubscriptions, getMailStatus } from '@/lib/operations/subscriptions/emails';
import { webhooks } from '@/lib/operations/subscriptions/webhooks';
import { ALL, pageCaller } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'Notifications' };

export default async function NotificationsPage(): Promise<ReactNode> {
  const caller = await pageCaller('/settings/notifications');
  const pipelines = (await listPipelines(caller, ALL)).items.map(({ id, name }) => [id, name] as const);
  return (
    <>
      <PageHeader
        title="Notifications"
        description="Who is told when a run starts, ends or finds differences."
      />
      <div className="grid grid-cols-1 gap-4">
        {may(caller.role, webhooks.list.permission) && (
          <>
            <WebhookSection subscriptions={(await webhooks.list(caller, ALL)).items} pipelines={pipelines} />
            <EmailSection
              subscriptions={(await emailSubscriptions.list(caller, ALL)).items}
              configured={(await getMailStatus(caller, {})).configured}
              pipelines={pipelines}
            />
          </>
        )}
        <BellSettings saved={await getBellSettings(caller, {})} pipelines={pipelines} />
      </div>
    </>
  );
}
