export const WORKFLOWS_TRAIL: [href: string, label: string][] = [['/workflows', 'Workflows']];

export function savedWorkflowLink(id: string): string {
  return `/workflows/${id}`;
}

export function workflowRunLink(id: string): string {
  return `/workflows/runs/${id}`;
}
