// Usage: node manual.js PROGRAM OUT.1.gz
// Writes the man page: paintwire.1, with the commands and options that PROGRAM's help gives.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const [program, output] = process.argv.slice(2);

// In this locale GLib writes its part of the help in English.
const ask = (...args) =>
  execFileSync(program, args, { encoding: "utf8", env: { LC_ALL: "C.UTF-8" } }).trim();

const roff = (text) =>
  text
    .replaceAll("\\", "\\e")
    .replaceAll("-", "\\-")
    .replaceAll("'", "\\(aq")
    .replaceAll("`", "\\(ga")
    .replaceAll("…", "...")
    .replace(/^\./gm, "\\&.");

function describeOption(line) {
  const [, names, value = "", help] = /^ +((?:-\w, )?--[\w-]+)(?:=(\S+))? +(.*)$/.exec(line);
  return [".TP", `\\fB${roff(names)}\\fR${value && ` \\fI${roff(value)}\\fR`}`, roff(help)];
}

function describeCommand(name) {
  const [usage, summary, , ...rest] = ask(name, "--help").split("\n\n");
  const options = rest[0]?.startsWith("Application Options:") ? rest.shift().split("\n") : [];
  return [
    `.SS ${roff(usage.split("\n")[1].trim())}`,
    roff(`${summary}.`),
    ...rest.map(roff),
    ...options.slice(1).flatMap(describeOption),
  ];
}

const commands = [...ask("--help").matchAll(/^ {2}paintwire ([a-z]+)/gm)].map(([, name]) => name);
const page = readFileSync(new URL("paintwire.1", import.meta.url), "utf8")
  .replace("@VERSION@", () => ask("--version"))
  .replace("@COMMANDS@", () => commands.flatMap(describeCommand).join("\n"));
writeFileSync(output, gzipSync(page, { level: 9 }));
