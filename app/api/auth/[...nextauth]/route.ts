import { handlers } from '@/lib/transport/auth';

export const { GET, POST } = handlers;
