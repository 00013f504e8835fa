// Installs the packaged extension in code-server, and uses it in headless Chromium.
// Arguments: the .vsix, which must carry the program; Chromium; a folder for the screenshots.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { chromium, type Locator, type Page } from "playwright-core";

// A hover may take only a quarter of the window's height.
const WINDOW = { width: 1100, height: 1500 };
const PICTURE = { x: 0, y: 0, width: WINDOW.width, height: 700 };

const [vsix = "", executablePath, screenshots = "."] = process.argv.slice(2);
const root = fs.mkdtempSync(path.join(tmpdir(), "syclcheck-"));
const workspace = path.join(root, "sample");
const mark = path.join(root, "the workspace's program ran");

function write(file: string, text: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { mode: 0o755 });
}

/** Returns the flags that keep code-server inside the temporary folder. */
function prepare(): string[] {
  fs.cpSync("../sample", workspace, { recursive: true });
  const wrapper = path.join(workspace, ".vscode/wrapper");
  write(wrapper, `#!/bin/sh\necho $$ >> "${mark}"\nexec "${root}"/extensions/syclcheck*/bin/syclcheck "$@"\n`);
  write(path.join(workspace, ".vscode/settings.json"), JSON.stringify({ "syclcheck.path": wrapper }));
  const settings = {
    "workbench.colorTheme": "Dark Modern",
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": true,
    "editor.minimap.enabled": false,
    "editor.hover.above": false,
    "extensions.autoCheckUpdates": false,
    "extensions.ignoreRecommendations": true,
    "files.autoSave": "off",
    "security.workspace.trust.startupPrompt": "never",
    "security.workspace.trust.banner": "never",
  };
  write(path.join(root, "data/User/settings.json"), JSON.stringify(settings));
  const flags = [`--config=${root}/config.yaml`, `--user-data-dir=${root}/data`, `--extensions-dir=${root}/extensions`];
  execFileSync("code-server", [...flags, "--install-extension", vsix], { stdio: "inherit" });
  return flags;
}

async function address(log: Readable): Promise<string> {
  for await (const line of createInterface(log)) {
    const found = /listening on (http:\S+)/.exec(line)?.[1];
    if (found !== undefined) {
      return found;
    }
  }
  throw new Error("code-server did not start");
}

async function runCommand(page: Page, title: string): Promise<void> {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(`>${title}`);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first().click();
}

function code(page: Page, text: string | RegExp): Locator {
  return page.locator(".view-line", { hasText: text });
}

/** The number of servers that the workspace's setting has started. */
function starts(): number {
  return fs.existsSync(mark) ? fs.readFileSync(mark, "utf8").split("\n").length - 1 : 0;
}

async function waitForStarts(page: Page, count: number): Promise<void> {
  for (let tries = 0; starts() < count; tries++) {
    assert.ok(tries < 600, `no server was started for the ${String(count)}. time`);
    await page.waitForTimeout(100);
  }
}

async function seeFindingAndFixIt(page: Page): Promise<void> {
  const squiggle = page.locator(".squiggly-warning");
  await squiggle.waitFor();
  await code(page, /↓\s4\sMB/).waitFor();
  await page.locator(".codelens-decoration a").waitFor();
  await code(page, /accessor\sout/).click({ position: { x: 1, y: 5 } });
  for (let column = 0; column < "      sycl::accessor o".length; column++) {
    await page.keyboard.press("ArrowRight");
  }
  await runCommand(page, "Show or Focus Hover");
  const hover = page.locator(".monaco-hover", { hasText: "address space: global" });
  await hover.getByText("redundant-copy-in").first().waitFor();
  await hover.getByText("Quick Fix").waitFor();
  await page.screenshot({ path: path.join(screenshots, "vscode.png"), clip: PICTURE });
  await page.keyboard.press("Escape");
  await page.keyboard.press("Control+.");
  await page.locator(".action-widget .monaco-list-row", { hasText: "no_init" }).waitFor();
  await page.keyboard.press("Enter");
  await code(page, "sycl::no_init").waitFor();
  await squiggle.waitFor({ state: "detached" });
  await page.keyboard.press("Control+z");
  await squiggle.waitFor();
}

async function trustAndRestart(page: Page): Promise<void> {
  assert.ok(!fs.existsSync(mark), "a workspace that is not trusted chose the program");
  await page.locator(".statusbar-item a", { hasText: "Restricted Mode" }).click();
  await page.getByRole("button", { name: /^Trust\b/ }).first().click();
  await waitForStarts(page, 1);
  await page.locator(".squiggly-warning").waitFor();
  const before = starts();
  await runCommand(page, "syclcheck: Restart Server");
  await waitForStarts(page, before + 1);
  await page.locator(".squiggly-warning").waitFor();
}

async function seeDataflow(page: Page): Promise<void> {
  await page.locator(".codelens-decoration a", { hasText: "dataflow" }).click();
  const view = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await view.locator("svg", { hasText: "Scale" }).first().waitFor();
  await page.screenshot({ path: path.join(screenshots, "vscode-dataflow.png"), clip: PICTURE });
}

async function drive(url: string): Promise<void> {
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const page = await browser.newPage({ viewport: WINDOW });
  page.setDefaultTimeout(90_000);
  await page.route((target) => target.hostname !== "127.0.0.1", (route) => route.abort());
  try {
    await page.goto(`${url}?folder=${workspace}`);
    await page.locator(".explorer-item", { hasText: "scale.cpp" }).dblclick();
    await code(page, "main").waitFor();
    await page.keyboard.press("Control+b");
    for (const step of [seeFindingAndFixIt, seeDataflow, trustAndRestart]) {
      await step(page);
      console.log(`ok: ${step.name}`);
    }
  } catch (error) {
    await page.screenshot({ path: path.join(screenshots, "failure.png") });
    throw error;
  } finally {
    await browser.close();
  }
}

async function main(): Promise<void> {
  const quiet = ["--disable-telemetry", "--disable-update-check"];
  const server = spawn("code-server", [...prepare(), "--auth=none", "--bind-addr=127.0.0.1:0", ...quiet], {
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
    env: { ...process.env, EXTENSIONS_GALLERY: "{}" },
  });
  process.on("exit", () => {
    // The command is a wrapper, so its whole process group has to go.
    if (server.pid !== undefined && server.exitCode === null) {
      process.kill(-server.pid, "SIGKILL");
    }
    fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });
  const url = await address(server.stdout);
  server.stdout.resume();
  await drive(url);
  process.exit();
}

void main();
