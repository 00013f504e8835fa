import * as vscode from "vscode";

import { DataflowView } from "./dataflow";
import { Server } from "./server";

const SERVER_SETTINGS = ["syclcheck.enable", "syclcheck.path", "syclcheck.arguments"];

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("syclcheck", { log: true });
  const dataflow = new DataflowView((uri) => server.dataflowPage(uri));
  const server: Server = new Server(context.extensionPath, log, {
    // The server would open the page in a browser.
    executeCommand: (command, parameters, next): unknown =>
      command === "syclcheck.openDataflow"
        ? dataflow.show(vscode.Uri.parse(String(parameters[0])))
        : next(command, parameters),
  });
  running = server;
  context.subscriptions.push(
    log,
    dataflow,
    vscode.commands.registerCommand("syclcheck.restart", () => server.restart()),
    vscode.commands.registerCommand("syclcheck.showLog", () => {
      log.show();
    }),
    vscode.commands.registerCommand("syclcheck.showDataflow", async () => {
      const document = vscode.window.activeTextEditor?.document;
      if (document !== undefined) {
        await dataflow.show(document.uri);
      }
    }),
    vscode.workspace.onDidSaveTextDocument(() => dataflow.refresh()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (SERVER_SETTINGS.some((name) => event.affectsConfiguration(name))) {
        await server.restart();
      }
    }),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
