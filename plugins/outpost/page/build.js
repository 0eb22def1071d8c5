// Bundles the page into dist, with the licences of the packages that are in the bundle.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";

import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["src/main.ts", "src/style.css", "src/index.html"],
  outdir: "dist",
  loader: { ".html": "copy" },
  bundle: true,
  format: "esm",
  target: "es2022",
  minify: true,
  sourcemap: true,
  metafile: true,
});

// For a world with standbys, the folder that is served lists the members' URLs here.
writeFileSync("dist/members.json", "[]\n");

function licenceOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(`${folder}/package.json`));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  const text = file ? readFileSync(`${folder}/${file}`) : `By ${author?.name ?? author}`;
  return `${name} ${version} (${license})\n\n${text}\n`;
}

const bundled = Object.keys(metafile.outputs["dist/main.js"].inputs);
const folders = bundled.flatMap((file) => file.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
writeFileSync("dist/licenses.txt", [...new Set(folders)].sort().map(licenceOf).join("\n"));
