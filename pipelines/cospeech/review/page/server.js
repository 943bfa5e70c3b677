// Requests to `cospeech review`. Every address is relative, and so carries the secret.

const GONE =
  "cospeech review has stopped or failed: see its terminal. The edits that were spoken are kept.";

export async function ask(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(path, options).catch(() => null);
  if (response?.ok) return response;
  if (!response || response.status === 403 || response.status >= 500) throw new Error(GONE);
  throw Object.assign(new Error(await response.text()), { stale: response.status === 409 });
}
