// Calls a tool through Codex's app server, and prints the result.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const [program, server, tool] = process.argv.slice(2);
const codex = spawn(program, ["app-server"], { stdio: ["pipe", "pipe", "inherit"] });
const exited = once(codex, "exit");
const lines = createInterface({ input: codex.stdout })[Symbol.asyncIterator]();
const send = (message) => codex.stdin.write(JSON.stringify(message) + "\n");

async function request(method, params) {
  send({ id: method, method, params });
  for (;;) {
    const { done, value } = await lines.next();
    if (done) throw new Error(`Codex ended before it answered ${method}`);
    const reply = JSON.parse(value);
    if (reply.id !== method) continue;
    if (reply.error) throw new Error(`${method}: ${reply.error.message}`);
    return reply.result;
  }
}

try {
  await request("initialize", { clientInfo: { name: "test", version: "1" } });
  send({ method: "initialized" });
  const { thread } = await request("thread/start", {});
  console.log(JSON.stringify(await request("mcpServer/tool/call", { threadId: thread.id, server, tool, arguments: {} })));
} finally {
  codex.stdin.end();
  await exited;
}
