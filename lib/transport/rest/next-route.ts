import { cookieCaller } from '../auth';
import { handleRest } from './handle';

function handle(request: Request): Promise<Response> {
  return handleRest(request, cookieCaller);
}

export { handle as DELETE, handle as GET, handle as PATCH, handle as POST, handle as PUT };
