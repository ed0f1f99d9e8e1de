export { DELETE, GET, PATCH, POST, PUT } from '@/lib/transport/rest/next-route';
