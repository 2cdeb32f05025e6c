// Gathers OpenUI5's libraries in one folder and compiles their theme, which its npm packages ship only as source.
import { cpSync, readdirSync, writeFileSync } from "node:fs";
import less from "less-openui5";

const resources = "node_modules/.ui5";
for (const library of readdirSync("node_modules/@openui5")) {
  cpSync(`node_modules/@openui5/${library}/src`, resources, { recursive: true });
}
const builder = new less.Builder();
for (const library of ["sap/ui/core", "sap/m", "sap/ui/layout", "sap/ui/unified", "sap/ui/table"]) {
  const theme = `${library}/themes/sap_horizon`;
  const built = await builder.build({
    lessInputPath: `${theme}/library.source.less`,
    rootPaths: [resources],
    library: { name: library.replaceAll("/", ".") },
  });
  writeFileSync(`${resources}/${theme}/library.css`, built.css);
  writeFileSync(`${resources}/${theme}/library-parameters.json`, JSON.stringify(built.variables));
}
