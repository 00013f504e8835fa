// The dataflow page, in a panel beside the editor.

import * as path from "node:path";
import * as vscode from "vscode";

export class DataflowView implements vscode.Disposable {
  private shown: { panel: vscode.WebviewPanel; uri: vscode.Uri } | undefined;

  constructor(private readonly page: (uri: vscode.Uri) => Promise<string>) {}

  async show(uri: vscode.Uri): Promise<void> {
    const html = await this.page(uri);
    const panel = this.shown?.panel ?? this.createPanel();
    this.shown = { panel, uri };
    panel.title = `Dataflow of ${path.posix.basename(uri.path)}`;
    panel.webview.html = html;
    panel.reveal(undefined, true);
  }

  async refresh(): Promise<void> {
    const shown = this.shown;
    if (shown === undefined) {
      return;
    }
    // The last page stays where its document has been closed.
    const html = await this.page(shown.uri).catch(() => undefined);
    if (html !== undefined && this.shown === shown) {
      shown.panel.webview.html = html;
    }
  }

  dispose(): void {
    this.shown?.panel.dispose();
  }

  private createPanel(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "syclcheck.dataflow",
      "Dataflow",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [] },
    );
    panel.onDidDispose(() => {
      this.shown = undefined;
    });
    return panel;
  }
}
