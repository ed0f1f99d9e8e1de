import { NextRequest } from 'next/server';
import { MAX_SIGN_IN_BYTES, SIGN_IN_TOO_LARGE } from '../../core/access/requests';
import { isRowproofError } from '../../core/errors';
import { isStoreOutage } from '../../store/outage';
import { cookieCaller } from '../auth';
import { refusalResponse } from '../failure';
import { readBytes } from '../read-bytes';
import { attempt } from './attempt';
import { OIDC, refusalOf } from './oidc';

async function answer(request: NextRequest): Promise<Response> {
  const { url, method, headers, nextUrl } = request;
  // next-auth would answer from the cookie alone, and renew it.
  if (/\/session\b/.test(nextUrl.pathname) && !(await cookieCaller()))
    return Response.json(null, { headers: { 'Cache-Control': 'no-store' } });
  const body = method === 'POST' ? await readBytes(request, MAX_SIGN_IN_BYTES, SIGN_IN_TOO_LARGE) : undefined;
  const { result, failure } = await attempt(({ handlers }) =>
    body ? handlers.POST(new NextRequest(url, { method, headers, body })) : handlers.GET(request),
  );
  if (failure && nextUrl.pathname.endsWith(`/${OIDC}`))
    return new Response(null, { status: 303, headers: { Location: `/login?sso=${refusalOf(failure)}` } });
  if (isRowproofError(failure) || isStoreOutage(failure) || !result) throw failure;
  return result;
}

/** Answers next-auth's own routes, under `/api/auth`. */
export function handleSignIn(request: NextRequest): Promise<Response> {
  return answer(request).catch(refusalResponse);
}
