// The token, and every request to the server.

const STORED = "herd-hooks-token-1";
const SILENT_FOR = 10_000; // the server's heartbeat comes every 4 s
const RETRY_AFTER = 1000;
let token = stored((storage) => storage.getItem(STORED));

/** A browser may forbid storage. The token then lasts as long as the page. */
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export const hasToken = () => Boolean(token);

/** Take a token, or an address that holds one. A wrong one leaves the remembered one as it is. */
export async function signIn(text) {
  const offered = text.trim().replace(/^.*token=/, "");
  if (!/^[\w-]+$/.test(offered)) throw new Error("That is no token. Paste the whole address.");
  await request("questions", {}, offered).catch((error) => {
    if (error.status !== 503) throw error; // the token is right, though the daemon is down
  });
  token = offered;
  stored((storage) => storage.setItem(STORED, token));
}

export function signOut() {
  // Another tab may have stored a newer one.
  stored((storage) => storage.getItem(STORED) === token && storage.removeItem(STORED));
  token = null;
}

async function request(path, options, bearer = token) {
  const response = await fetch(`api/${path}`, { ...options, headers: { Authorization: `Bearer ${bearer}` } }).catch(() => {
    const caveat = options.body ? ", so this may or may not have been done" : "";
    throw new Error(`herd-hooks web does not answer${caveat}`);
  });
  if (response.ok) return response;
  const { error = `the server says ${response.status}`, needs_force } = await response.json().catch(() => ({}));
  const isWrongToken = [401, 429].includes(response.status);
  throw Object.assign(new Error(error), { status: response.status, needsForce: needs_force, isWrongToken });
}

function withQuery(path, query) {
  return `${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value != null))}`;
}

export async function get(path, query) {
  return (await request(withQuery(path, query), { signal: AbortSignal.timeout(30_000) })).json();
}

export async function post(path, body) {
  const options = { method: "POST", body: JSON.stringify(body), signal: AbortSignal.timeout(60_000) };
  return (await request(path, options)).json();
}

/** Read a stream of events, and open it again whenever it ends. Returns the function that stops that. */
export function follow(path, query, onEvent, onLost) {
  let isStopped = false;
  let attempt, timer;

  // Not EventSource, which cannot send a header and so would need the token in its address.
  async function read() {
    const expectSoon = () => {
      clearTimeout(timer);
      timer = setTimeout(() => attempt.abort(), SILENT_FOR);
    };
    attempt = new AbortController();
    expectSoon();
    const response = await request(withQuery(path, query), { signal: attempt.signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
      expectSoon();
      const events = (rest + chunk.value).split("\n\n");
      rest = events.pop();
      for (const event of events) if (event.startsWith("data: ") && !isStopped) onEvent(JSON.parse(event.slice(6)));
    }
  }

  async function keepReading() {
    const error = await read().catch((error) => error);
    attempt.abort();
    clearTimeout(timer);
    if (isStopped) return;
    timer = setTimeout(keepReading, RETRY_AFTER);
    onLost(error);
  }

  keepReading();
  return () => {
    isStopped = true;
    clearTimeout(timer);
    attempt.abort();
  };
}
