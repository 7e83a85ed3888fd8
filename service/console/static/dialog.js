import { refresh } from "./address.js";
import { h } from "./dom.js";
import { form } from "./forms.js";
import { proofFields, signIn } from "./proof.js";
import { sessionEnded } from "./service.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * @param {string} title
 * @param {...Child} content
 */
export function openDialog(title, ...content) {
  const dialog = h("dialog", { ariaLabel: title }, h("h2", {}, title), ...content);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Closes the dialog that it is in. */
export function cancelButton(autofocus = false) {
  const cancel = h("button", { type: "button", autofocus, onclick: () => cancel.closest("dialog")?.close() }, "Cancel");
  return cancel;
}

/** @returns {Promise<boolean>} Whether the person signed in. */
function signInAgain() {
  const content = [h("p", {}, "Your session has ended. What you typed is kept."), proofFields()];
  const dialog = openDialog("Sign in again", form(content, [h("button", { className: "primary" }, "Sign in and go on"), cancelButton()], async (data) => {
    await signIn(data);
    dialog.close("signed in");
  }));
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "signed in")));
}

/**
 * Runs an action. If the session has ended, it has the person sign in, and runs it again.
 * @template Result
 * @param {() => Promise<Result>} action
 */
export async function inSession(action) {
  try {
    return await action();
  } catch (error) {
    if (!sessionEnded(error)) throw error;
    if (!(await signInAgain())) throw new Error("You are signed out, so nothing was done. Try again to sign in.", { cause: error });
    return action();
  }
}

/**
 * Says what an action will do, and does it only on a yes.
 * @param {{title: string, content: Child[], label: string, tone?: string}} question
 * @param {(data: FormData) => Promise<unknown>} act
 */
export function confirm({ title, content, label, tone = "danger" }, act) {
  const buttons = [h("button", { className: tone }, label), cancelButton(tone === "danger")];
  const dialog = openDialog(title, form(content, buttons, async (data) => {
    await inSession(() => act(data));
    dialog.close();
    refresh();
  }));
}
