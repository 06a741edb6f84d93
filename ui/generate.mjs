// Writes src/api/generated from the Rust types. With --check, fails if what is there has drifted.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";

const sources = [
  { file: "control.d.ts", binary: "bulkhead", argument: "openapi" },
  { file: "ipc.d.ts", binary: "bulkhead-console", argument: "--ipc-schema" },
];
const binaries = process.env.BULKHEAD_BIN_DIR ?? "../target/debug";

mkdirSync("src/api/generated", { recursive: true });
for (const { file, binary, argument } of sources) {
  const document = execFileSync(`${binaries}/${binary}`, [argument], { encoding: "utf8", maxBuffer: 2 ** 26 });
  const types = astToString(await openapiTS(JSON.parse(document), { defaultNonNullable: false }));
  const text = `// Made by \`npm run generate\` from \`${binary} ${argument}\`. Do not edit.\n${types}`;
  const path = `src/api/generated/${file}`;
  if (!process.argv.includes("--check")) {
    writeFileSync(path, text);
  } else if (readFileSync(path, "utf8") !== text) {
    console.error(`ui/${path} is out of date: run \`npm run generate\` in ui/`);
    process.exitCode = 1;
  }
}
