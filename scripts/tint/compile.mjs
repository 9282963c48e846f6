// Compiles each WGSL file in a folder with Tint, the compiler in Chrome, and makes a pipeline of each entry point.
// The device is Dawn's null one, with WebGPU's default limits. It exits 1 if anything fails, or draws a warning.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { create } from "webgpu";

// The override constants of the shaders for chunks, as chunks of 32 cells with seams set them.
const BLOCK_CONSTANTS = { BLOCKS_PER_SIDE: 10, LAST_BLOCK: 8 };

/**
 * The problems in one module.
 * @param {GPUDevice} device
 * @param {string} code
 * @returns {Promise<string[]>}
 */
async function findProblems(device, code) {
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code });
  const { messages } = await module.getCompilationInfo();
  const problems = [...messages].map(({ type, lineNum, message }) => `${type} in line ${lineNum}: ${message}`);

  const constants = code.includes("override BLOCKS_PER_SIDE") ? BLOCK_CONSTANTS : {};
  for (const [, entryPoint] of code.matchAll(/@compute[^{]*?fn (\w+)/g)) {
    device.createComputePipeline({ layout: "auto", compute: { module, entryPoint, constants } });
  }
  const error = await device.popErrorScope();
  return error ? [...problems, error.message] : problems;
}

const folder = process.argv[2];
const files = readdirSync(folder);
const gpu = create(["backend=null"]);
const device = await (await gpu.requestAdapter()).requestDevice();

let failures = 0;
for (const file of files) {
  const problems = await findProblems(device, readFileSync(join(folder, file), "utf8"));
  if (problems.length > 0) {
    process.stderr.write(`${file}:\n${problems.join("\n")}\n`);
    failures += 1;
  }
}
process.stdout.write(`Tint compiled ${files.length - failures} of ${files.length} shaders.\n`);
// The process would not end by itself while `gpu` lives.
process.exit(failures > 0 || files.length === 0 ? 1 : 0);
