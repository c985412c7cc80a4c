// The token, and every request to the server.

const STORED = "herd-hooks-token-1";
const SILENT_FOR = 10_000; // the server's heartbeat comes every 4 s
const RETRY_AFTER = 1000;
let unstored = null; // a browser may forbid storage, and the token then lasts as long as the page

function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/** It is read at each use, so that a tab which missed the news of a sign-out has no token either. */
export const token = () => unstored ?? stored((storage) => storage.getItem(STORED));

/** Take a token, or an address that holds one. A wrong one leaves the remembered one as it is. */
export async function signIn(text) {
  const offered = text.trim().replace(/^.*token=/, "");
  if (!/^[\w-]+$/.test(offered)) throw Object.assign(new Error("That is no token. Paste the whole address."), { isNoToken: true });
  await request("questions", { signal: within(10_000) }, offered).catch((error) => {
    if (!error.isDaemonDown) throw error;
  });
  unstored = stored((storage) => storage.setItem(STORED, offered) ?? true) ? null : offered;
}

export function signOut() {
  stored((storage) => storage.removeItem(STORED));
  unstored = null;
}

/** Safari has `AbortSignal.timeout` only from version 16. */
function within(milliseconds) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), milliseconds);
  return controller.signal;
}

async function request(path, options, bearer = token()) {
  if (!bearer) throw Object.assign(new Error("this device is signed out"), { isWrongToken: true, bearer });
  const response = await fetch(`api/${path}`, { ...options, headers: { Authorization: `Bearer ${bearer}` } }).catch(() => {
    const caveat = options.body ? ", so this may or may not have been done" : "";
    throw new Error(`herd-hooks web does not answer${caveat}`);
  });
  if (response.ok) return response;
  const { status } = response;
  const { error, needs_force: needsForce, is_partial: isPartial } = await response.json().catch(() => ({}));
  // A proxy's own refusal has no `error`, and says nothing of the token.
  const about = { isWrongToken: error && [401, 429].includes(status), isDaemonDown: error && status === 503 };
  throw Object.assign(new Error(error ?? `the server says ${status}`), { status, needsForce, isPartial, bearer, ...about });
}

function withQuery(path, query) {
  return `${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value != null))}`;
}

export async function get(path, query) {
  return (await request(withQuery(path, query), { signal: within(30_000) })).json();
}

export async function post(path, body) {
  const options = { method: "POST", body: JSON.stringify(body), signal: within(60_000) };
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
