// The session's token lives in this tab's storage and travels as a header.
// Cookies ignore ports, so one would reach every program on this machine.
const tokenKey = "pfin.session";
const handoffKey = "pfin.handoff";

/**
 * @type {{
 *   SeveralOwners: boolean,
 *   Passkeys: boolean,
 *   Session: {kind: string, label: string},
 *   Scopes: {scope: string, title: string, detail: string}[],
 * }}
 */
export const settings = JSON.parse(document.getElementById("settings")?.textContent ?? "{}");

export class ServiceError extends Error {
  /** @param {{code: string, message: string, hint?: string, field?: string}} error */
  constructor({ code, message, hint, field }) {
    super(hint ? `${message}. ${hint}` : message);
    this.code = code;
    this.reason = message;
    this.hint = hint;
    this.field = field;
  }
}

/** @param {unknown} error */
export const sessionEnded = (error) => error instanceof ServiceError && ["unauthenticated", "reauthorization_required"].includes(error.code);

/**
 * @param {string} path
 * @param {object | Blob} input
 * @param {Record<string, string>} headers
 */
export async function post(path, input, headers) {
  const sent = input instanceof Blob ? input : JSON.stringify(input);
  const response = await fetch(path, { method: "POST", headers: { ...headers, "Pfin-Reader": "in=console" }, body: sent, credentials: "omit" }).catch(() => {
    throw new Error("the service is not answering. Start it with: pfin console");
  });
  const body = await response.json().catch(() => {
    throw new Error(`the service’s answer was cut short or is not its own (HTTP ${response.status}). Try again`);
  });
  if (!response.ok) throw new ServiceError(body);
  const spare = response.headers.get("Pfin-Spare-Recovery-Code");
  if (spare) dispatchEvent(new CustomEvent("spare-code", { detail: spare }));
  return body;
}

/** JSON that a header can hold. @param {object} input */
const asciiJSON = (input) => JSON.stringify(input).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/**
 * @typedef {object} CallOptions
 * @property {string} [account] Its name or id.
 * @property {Record<string, string>} [proof] Headers, which proof.js makes.
 * @property {"agent" | "person"} [by] What is read for an agent does not keep the session alive.
 * @property {Blob} [file] For an operation that takes one.
 */

/** The reads that are under way. The parts of a page load by themselves, and often need the same. @type {Map<string, Promise<any>>} */
const reading = new Map();

/**
 * Calls an operation, in the session unless a person's proof is given.
 * @param {string} name
 * @param {object} [input]
 * @param {CallOptions} [options]
 * @returns {Promise<any>}
 */
export function call(name, input = {}, options = {}) {
  if (!/^(get|list|survey)_/.test(name) || options.proof) return send(name, input, options).finally(() => reading.clear()); // it may have changed what they read
  const key = JSON.stringify([name, input, options]);
  const answer = reading.get(key) ?? send(name, input, options).finally(() => reading.delete(key));
  reading.set(key, answer);
  return answer.then(structuredClone);
}

/** @param {string} name @param {object} input @param {CallOptions} options */
async function send(name, input, { proof, account, by, file }) {
  const token = sessionStorage.getItem(tokenKey);
  /** @type {Record<string, string>} */
  const headers = { Authorization: `Bearer ${token}`, ...proof };
  if (account) headers["Pfin-Account"] = encodeURIComponent(account); // an address can hold what a header cannot
  if (by === "agent") headers["Pfin-Surface"] = "page";
  if (file) headers["Pfin-Input"] = asciiJSON(input);
  try {
    return await post(`/v1/${file ? "uploads" : "ops"}/${name}`, file ?? input, headers);
  } catch (error) {
    // A late refusal of an old token must not end the session that has replaced it.
    if (sessionEnded(error) && token === sessionStorage.getItem(tokenKey)) forgetSession();
    throw error;
  }
}

export const signedIn = () => sessionStorage.getItem(tokenKey) !== null;

export const forgetSession = () => sessionStorage.removeItem(tokenKey);

/** @param {string} token */
export const keepSession = (token) => sessionStorage.setItem(tokenKey, token);

/** Joins the session of a grant that this tab has just approved, if it has. */
export async function claimSession() {
  const handoff = sessionStorage.getItem(handoffKey);
  sessionStorage.removeItem(handoffKey);
  const session = handoff && (await post("/console/claim", { handoff }, {}).catch(() => null));
  if (session) keepSession(session.token);
  return session;
}
