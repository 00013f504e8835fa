// Which program runs as the server.

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

export interface Surroundings {
  /** The setting `syclcheck.path`. */
  configured: string;
  extensionFolder: string;
  /** Absent where the workspace is not trusted. */
  workspaceFolder: string | undefined;
  /** The value of `PATH`. */
  searchPath: string;
}

/** An absolute path, so that the server's working directory has no say. Throws where there is none. */
export function findProgram(around: Surroundings): string {
  const found = candidates(around).find(isProgram);
  if (found !== undefined) {
    return found;
  }
  throw new Error(
    around.configured === ""
      ? "The syclcheck program was not found on PATH. Install it, or set syclcheck.path."
      : `syclcheck.path names no program that may be run: ${around.configured}`,
  );
}

function candidates(around: Surroundings): string[] {
  const { configured, workspaceFolder } = around;
  // A relative entry would be looked up in the workspace.
  const onPath = around.searchPath.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  if (configured === "") {
    const folders = [path.join(around.extensionFolder, "bin"), ...onPath];
    return folders.map((folder) => path.join(folder, fileName("syclcheck")));
  }
  if (path.basename(configured) === configured) {
    return onPath.map((folder) => path.join(folder, fileName(configured)));
  }
  const named = fileName(configured)
    .replace(/^~(?=[\\/])/, homedir)
    .replace(/^\$\{workspaceFolder\}/, ".");
  if (path.isAbsolute(named)) {
    return [named];
  }
  return workspaceFolder === undefined ? [] : [path.resolve(workspaceFolder, named)];
}

function fileName(name: string): string {
  return process.platform === "win32" && path.extname(name) === "" ? `${name}.exe` : name;
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
