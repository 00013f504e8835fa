import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { after, test } from "node:test";

import { findProgram, type Surroundings } from "../src/program";

const root = mkdtempSync(path.join(tmpdir(), "syclcheck-"));
after(() => {
  rmSync(root, { recursive: true });
});

function install(folder: string): string {
  const file = path.join(root, folder, "syclcheck");
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, "", { mode: 0o755 });
  return file;
}

const [carried, onPath, inWorkspace] = [install("extension/bin"), install("path"), install("workspace/tools")];

function find(differences: Partial<Surroundings>): string {
  return findProgram({
    configured: "",
    extensionFolder: root,
    workspaceFolder: path.join(root, "workspace"),
    searchPath: path.join(root, "path"),
    ...differences,
  });
}

void test("the setting wins over the carried program, and that over PATH", () => {
  const extensionFolder = path.join(root, "extension");
  assert.equal(find({}), onPath);
  assert.equal(find({ extensionFolder }), carried);
  assert.equal(find({ extensionFolder, configured: "syclcheck" }), onPath);
  for (const configured of [inWorkspace, "tools/syclcheck", "${workspaceFolder}/tools/syclcheck"]) {
    assert.equal(find({ extensionFolder, configured }), inWorkspace);
  }
});

void test("nothing is taken from a workspace that is not trusted", () => {
  process.chdir(path.join(root, "workspace"));
  assert.throws(() => find({ workspaceFolder: undefined, configured: "tools/syclcheck" }), /names no program/);
  assert.throws(() => find({ workspaceFolder: undefined, searchPath: "tools" }), /not found on PATH/);
});
