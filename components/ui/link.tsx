import NextLink from 'next/link';
import type { ComponentProps, ReactNode } from 'react';

/** Every page is drawn for its request, so fetching one ahead only costs the server a request for each link in view. */
export function Link(props: ComponentProps<typeof NextLink>): ReactNode {
  return <NextLink prefetch={false} {...props} />;
}
