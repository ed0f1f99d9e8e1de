import { PASSWORD } from './site';

/** A browser without scripts: it keeps its cookies and submits forms. `headers` go with every request. */
export class Visitor {
  readonly cookies = new Map<string, string>();

  constructor(
    readonly url: string,
    readonly headers: Record<string, string> = {},
  ) {}

  async fetch(address: string, { headers = {}, ...init }: RequestInit = {}) {
    const cookie = [...this.cookies].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(new URL(address, this.url), {
      redirect: 'manual',
      headers: { ...this.headers, cookie, ...headers },
      ...init,
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    const text = await response.text();
    return {
      status: response.status,
      headers: response.headers,
      location: response.headers.get('location'),
      text,
    };
  }

  /** Follows redirects, and gives the page at their end with its address. */
  async follow(address: string) {
    for (let url = new URL(address, this.url); ;) {
      const answer = await this.fetch(url.href);
      if (!answer.location) return { ...answer, path: url.pathname + url.search };
      url = new URL(answer.location, url);
    }
  }

  /** Submits the form that has this button, which runs its server action. */
  async submit(
    path: string,
    button: string,
    fields = {},
    headers = { origin: this.headers.origin ?? this.url },
  ) {
    const form = (await this.fetch(path)).text
      .match(/<form[^]*?<\/form>/g)
      .find((html) => html.includes(button));
    const body = new FormData();
    for (const [, name, value = ''] of form.matchAll(
      /<input type="hidden" name="([^"]+)"(?: value="([^"]*)")?/g,
    ))
      body.set(name, value.replaceAll('&quot;', '"').replaceAll('&amp;', '&'));
    for (const [name, value] of Object.entries(fields)) body.set(name, String(value));
    return this.fetch(path, { method: 'POST', body, headers });
  }

  /** Through next-auth's own route. */
  async signIn(email: string, password = PASSWORD) {
    const { csrfToken } = JSON.parse((await this.fetch('/api/auth/csrf')).text);
    const body = new URLSearchParams({ csrfToken, email, password });
    return this.fetch('/api/auth/callback/credentials', { method: 'POST', body });
  }

  /** The signed-in user, if any. */
  async me() {
    const { status, text } = await this.fetch('/api/me');
    return status === 401 ? undefined : JSON.parse(text);
  }
}
