// Opens a report in headless Chromium at phone width, sorts its workers, and prints what it saw.
// It speaks the DevTools protocol over a pipe, so it needs no package.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const url = pathToFileURL(process.argv[2]).href;
const profile = mkdtempSync(join(tmpdir(), "crowdlabel-"));
const flags = ["--headless", "--remote-debugging-pipe", `--user-data-dir=${profile}`, "--disable-gpu",
  "--disable-background-networking", "--disable-component-update", "--no-first-run"];
if (process.getuid() === 0) flags.push("--no-sandbox");
const browser = spawn(process.env.CHROMIUM ?? "chromium", flags, { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
setTimeout(() => { browser.kill(); throw new Error("Chromium did not answer"); }, 60_000).unref();

const waiting = new Map();
const seen = { errors: [], requests: [] };
let received = "";
browser.stdio[4].setEncoding("utf8").on("data", (chunk) => {
  const messages = (received + chunk).split("\0");
  received = messages.pop();
  for (const { id, method, params, result } of messages.map((message) => JSON.parse(message))) {
    waiting.get(id ?? method)?.(result);
    if (["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"].includes(method)) seen.errors.push(params);
    if (method === "Network.requestWillBeSent" && params.request.url !== url && !params.request.url.startsWith("data:")) {
      seen.requests.push(params.request.url);
    }
  }
});

let sessionId;
const next = (key) => new Promise((resolve) => waiting.set(key, resolve));
function send(method, params = {}) {
  const id = waiting.size + 1;
  browser.stdio[3].write(JSON.stringify({ id, method, params, sessionId }) + "\0");
  return next(id);
}

function inspect() {
  const table = document.querySelector("#workers table");
  const cells = (column) => [...table.tBodies[0].rows].map((row) => row.cells[column].textContent);
  const loads = () => cells(1).map(Number);
  const sort = () => (table.querySelectorAll("button")[1].click(), loads());
  const overflows = document.documentElement.scrollWidth > document.documentElement.clientWidth;
  return { workers: cells(0), unsorted: loads(), ascending: sort(), descending: sort(), overflows };
}

const { targetId } = await send("Target.createTarget", { url: "about:blank" });
({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
for (const domain of ["Page", "Runtime", "Log", "Network"]) await send(`${domain}.enable`);
await send("Emulation.setDeviceMetricsOverride", { width: 375, height: 700, deviceScaleFactor: 1, mobile: false });
await Promise.all([next("Page.loadEventFired"), send("Page.navigate", { url })]);
const { result } = await send("Runtime.evaluate", { expression: `(${inspect})()`, returnByValue: true });
console.log(JSON.stringify({ ...seen, ...result.value }));

sessionId = undefined;
browser.on("exit", () => rmSync(profile, { recursive: true, force: true, maxRetries: 10 }));
send("Browser.close");
