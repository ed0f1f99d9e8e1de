export {
  handleMcp as DELETE,
  handleMcp as GET,
  handleMcp as OPTIONS,
  handleMcp as PATCH,
  handleMcp as POST,
  handleMcp as PUT,
} from '@/lib/transport/mcp/handle';
