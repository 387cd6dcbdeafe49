/** Calls the drift API. The login sidecar adds the token. Throws with words that can be shown. */
export async function api(path, body, method = body ? 'POST' : 'GET') {
  const request = { method, headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(`/api/drift${path}`, request).catch(() => {
    throw new Error('The service does not answer');
  });
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  const detail = response.status === 401 ? 'You are not logged in. Reload the page' : answer.detail;
  throw Object.assign(new Error(detail ?? `The service answered ${response.status}`), {
    status: response.status,
  });
}

let running;

/** The overview, which also tells which flows run here. */
export async function overview() {
  const answer = await api('/oversikt?totaler=false');
  running = Object.keys(answer);
  return answer;
}

/** From one flow's part of the overview. */
export const unreadOnKafka = (state) => state.lag.reduce((sum, { lag }) => sum + lag, 0);

export const flows = async () => running ?? Object.keys(await overview());

/** Leaves out what is blank. */
export const filled = (fields) => Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
