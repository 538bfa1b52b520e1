// Opens reports in headless Chromium, narrow and wide, light and dark, and prints what is wrong with them.
// With SCREENSHOTS set to a directory, it also saves a picture of each there.
// It speaks the DevTools protocol over a pipe, so it needs no package.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";

const profile = mkdtempSync(join(tmpdir(), "crowdlabel-"));
const flags = ["--headless", "--remote-debugging-pipe", `--user-data-dir=${profile}`, "--disable-gpu", "--hide-scrollbars",
  "--disable-background-networking", "--disable-component-update", "--no-first-run"];
if (process.getuid() === 0) flags.push("--no-sandbox");
const browser = spawn(process.env.CHROMIUM ?? "chromium", flags, { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
setTimeout(() => { browser.kill(); throw new Error("Chromium did not answer"); }, 180_000).unref();

const waiting = new Map();
const faults = [];
let url;
let received = "";
browser.stdio[4].setEncoding("utf8").on("data", (chunk) => {
  const messages = (received + chunk).split("\0");
  received = messages.pop();
  for (const { id, method, params, result } of messages.map((message) => JSON.parse(message))) {
    waiting.get(id ?? method)?.(result);
    if (["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"].includes(method)) faults.push(JSON.stringify(params));
    if (method === "Network.requestWillBeSent" && params.request.url !== url && !params.request.url.startsWith("data:")) {
      faults.push(`${url} asks for ${params.request.url}`);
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

// Runs in the page.
function inspect() {
  const faults = [];
  const all = (selector) => [...document.querySelectorAll(selector)];
  const check = (isRight, fault) => isRight || faults.push(fault);
  for (const box of [document.documentElement, ...all(".scroll")]) check(box.scrollWidth <= box.clientWidth, `${box.parentNode.id ?? "the page"} is cut off`);
  check(all("img, u, #bold").length === 0 && all("script").length === 1, "a user's text became markup");
  check(document.body.textContent.includes("onerror="), "a user's text is missing");

  for (const name of all(".name span")) {
    const range = document.createRange();
    for (const word of name.textContent.matchAll(/[a-z]{2,}/gi)) {
      range.setStart(name.firstChild, word.index);
      range.setEnd(name.firstChild, word.index + word[0].length);
      check(new Set([...range.getClientRects()].map((box) => box.top)).size <= 1, `${word[0]} is broken`);
    }
  }
  for (const text of all("svg text").filter((text) => text.textContent)) {
    const [own, frame] = [text, text.ownerSVGElement].map((it) => it.getBoundingClientRect());
    check(own.left > frame.left - 2 && own.right < frame.right + 2 && own.top > frame.top - 2, `${text.textContent} leaves its picture`);
  }
  const lightness = (color) => color.match(/\d+/g).slice(0, 3).reduce((sum, part) => sum + Number(part), 0) / 765;
  const paper = lightness(getComputedStyle(document.body).backgroundColor);
  check(paper < 0.5 === matchMedia("(prefers-color-scheme: dark)").matches, "the page ignores the colour scheme");
  for (const text of all("svg text, td, p, mark, figcaption")) {
    const style = getComputedStyle(text);
    check(Math.abs(lightness(text.ownerSVGElement ? style.fill : style.color) - paper) > 0.4, `${text.textContent} is faint`);
  }
  const saved = all("figure a").map((link) => new DOMParser().parseFromString(decodeURIComponent(link.href.split(",")[1]), "image/svg+xml"));
  check(saved.length > 0 && saved.every((it) => it.documentElement.localName === "svg" && !it.querySelector("parsererror")), "a picture cannot be saved");

  const table = document.querySelector("[id^=workers] table");
  const sorted = () => (table.querySelectorAll("button")[2].click(), [...table.tBodies[0].rows].map((row) => Number(row.cells[2].dataset.value)));
  const [ascending, descending] = [sorted(), sorted()];
  check(ascending[0] < descending[0] && String(ascending) === String(descending.reverse()), "the workers do not sort");
  return faults;
}

const { targetId } = await send("Target.createTarget", { url: "about:blank" });
({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
for (const domain of ["Page", "Runtime", "Log", "Network"]) await send(`${domain}.enable`);
let nViews = 0;
for (const file of process.argv.slice(2)) {
  url = pathToFileURL(file).href;
  for (const [width, scheme] of [[400, "light"], [400, "dark"], [1200, "light"], [1200, "dark"]]) {
    const view = `${basename(file)}-${width}-${scheme}`;
    await send("Emulation.setDeviceMetricsOverride", { width, height: 700, deviceScaleFactor: 1, mobile: false });
    await send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: scheme }] });
    await Promise.all([next("Page.loadEventFired"), send("Page.navigate", { url })]);
    if (process.env.SCREENSHOTS) {
      const { data } = await send("Page.captureScreenshot", { captureBeyondViewport: true });
      writeFileSync(join(process.env.SCREENSHOTS, `${view}.png`), data, "base64");
    }
    const { result } = await send("Runtime.evaluate", { expression: `(${inspect})()`, returnByValue: true });
    faults.push(...new Set((result.value ?? [result.description]).map((fault) => `${view}: ${fault}`)));
    nViews += 1;
  }
}
console.log(JSON.stringify({ nViews, faults }));

sessionId = undefined;
browser.on("exit", () => rmSync(profile, { recursive: true, force: true, maxRetries: 10 }));
send("Browser.close");
