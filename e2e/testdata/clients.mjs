// Lists and calls over stdio with the official TypeScript clients, in both protocol eras.
import { Client as ModernClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as ModernTransport } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, tool, input = "{}", ...args] = process.argv.slice(2);
const server = { command, args, env: process.env };
const info = { name: "test", version: "1" };

async function use(client, transport) {
  await client.connect(transport);
  const seen = {
    era: client.getProtocolEra?.() ?? "legacy",
    tools: (await client.listTools()).tools.map(({ name }) => name),
    resources: (await client.listResources()).resources.map(({ uri }) => uri),
    result: await client.callTool({ name: tool, arguments: JSON.parse(input) }),
  };
  for (const uri of seen.resources) await client.readResource({ uri });
  await client.close();
  return seen;
}

console.log(JSON.stringify([
  await use(new Client(info), new StdioClientTransport(server)),
  await use(new ModernClient(info, { versionNegotiation: { mode: { pin: "2026-07-28" } } }), new ModernTransport(server)),
]));
