// Starting and stopping the language server.

import * as vscode from "vscode";
import { LanguageClient, type Executable, type Middleware } from "vscode-languageclient/node";

import { findProgram } from "./program";

export class Server {
  private client: LanguageClient | undefined;
  /** Starts and stops take turns, so that no server is left behind. */
  private lastTurn: Promise<void> = Promise.resolve();

  constructor(
    private readonly extensionFolder: string,
    private readonly log: vscode.LogOutputChannel,
    private readonly middleware: Middleware,
  ) {}

  restart(): Promise<void> {
    this.lastTurn = this.stop()
      .then(() => this.start())
      .catch((error: unknown) => void this.report(error));
    return this.lastTurn;
  }

  stop(): Promise<void> {
    this.lastTurn = this.lastTurn.then(async () => {
      const client = this.client;
      this.client = undefined;
      await client?.dispose().catch((error: unknown) => {
        this.log.warn(String(error));
      });
    });
    return this.lastTurn;
  }

  async dataflowPage(uri: vscode.Uri): Promise<string> {
    await this.lastTurn;
    if (this.client === undefined) {
      throw new Error("The syclcheck server is not running.");
    }
    const textDocument = { uri: this.client.code2ProtocolConverter.asUri(uri) };
    const page = await this.client.sendRequest<{ html: string }>("syclcheck/dataflow", { textDocument });
    return page.html;
  }

  private async start(): Promise<void> {
    if (!vscode.workspace.getConfiguration("syclcheck").get<boolean>("enable", true)) {
      return;
    }
    const executable = this.executable();
    this.log.info(`Starting ${executable.command}`);
    this.client = new LanguageClient("syclcheck", "syclcheck", executable, {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "cpp" })),
      outputChannel: this.log,
      middleware: this.middleware,
    });
    await this.client.start();
  }

  private executable(): Executable {
    const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
    const command = findProgram({
      configured: trustedSetting("path", ""),
      extensionFolder: this.extensionFolder,
      workspaceFolder: vscode.workspace.isTrusted ? folder : undefined,
      searchPath: process.env.PATH ?? "",
    });
    return { command, args: ["lsp", ...trustedSetting<string[]>("arguments", [])] };
  }

  private async report(error: unknown): Promise<void> {
    const message = error instanceof Error ? error.message : String(error);
    this.log.error(message);
    if (await vscode.window.showErrorMessage(message, "Open Settings")) {
      await vscode.commands.executeCommand("workbench.action.openSettings", "syclcheck.path");
    }
  }
}

/** Only the user's own value counts until the workspace is trusted. */
function trustedSetting<T>(name: string, fallback: T): T {
  const settings = vscode.workspace.getConfiguration("syclcheck");
  const value = vscode.workspace.isTrusted ? settings.get<T>(name) : settings.inspect<T>(name)?.globalValue;
  return value ?? fallback;
}
