// Prints the Khronos validator's errors and warnings for each glTF file.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import validator from "gltf-validator";

const found = [];
for (const path of process.argv.slice(2)) {
  const report = await validator.validateBytes(new Uint8Array(readFileSync(path)), {
    ignoredIssues: ["IMAGE_FEATURES_UNSUPPORTED"], // A warning about colour profiles in artists' own images.
    externalResourceFunction: async (uri) => new Uint8Array(readFileSync(join(dirname(path), decodeURI(uri)))),
  });
  found.push(...report.issues.messages.filter((message) => message.severity < 2).map((m) => ({ path, ...m })));
}
console.log(JSON.stringify(found));
