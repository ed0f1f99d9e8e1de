import type { ReactNode } from 'react';
import { signoffLink } from '../links';
import { type LinkTab, LinkTabs } from '../ui/link-tabs';

export function PipelineTabs({ pipelineId }: { pipelineId: string }): ReactNode {
  const tabs: LinkTab[] = [
    [`/pipelines/${pipelineId}`, 'Entities'],
    [signoffLink(pipelineId), 'Sign-off'],
  ];
  return <LinkTabs label="Pipeline" tabs={tabs} />;
}
