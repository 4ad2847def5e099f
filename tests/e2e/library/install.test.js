// libpaintwire as `cmake --install` leaves it, used from projects outside the checkout.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { program, root, snapshot, startServer, temporaryFolder } from "../support/paintwire.js";
import { shell } from "../support/shell.js";
import { pixelAt } from "../support/viewing.js";

const prefix = temporaryFolder();
const library = join(prefix, "lib/libpaintwire.so");
const hello = join(prefix, "share/doc/paintwire/examples/hello.c");
await shell(["cmake", "--install", dirname(program), "--prefix", prefix]);
const server = await startServer();
after(() => server.stop());

async function assertDraws(file, name) {
  await shell([file, server.socketUrl(name)], { env: { LD_LIBRARY_PATH: dirname(library) } });
  const [red, , blue] = pixelAt(await snapshot(server.socketUrl(name)), 40, 200);
  assert.ok(red < 64 && blue > 200, "the gradient starts in blue");
}

async function search(name, words) {
  const answer = await fetch(`${server.pageUrl(name)}/search.json?q=${encodeURIComponent(words)}`);
  return (await answer.json()).matches.map(({ text }) => text);
}

for (const [compiler, standard] of [
  ["cc", "c99"],
  ["c++", "c++11"],
]) {
  test(`the example builds as ${standard} through pkg-config, and its text is found`, async () => {
    const cwd = temporaryFolder();
    const env = { ...process.env, PKG_CONFIG_PATH: join(prefix, "lib/pkgconfig") };
    const flags = `-std=${standard} -Wall -Wextra -pedantic -Werror`;
    const command = `${compiler} ${flags} ${hello} $(pkg-config --cflags --libs paintwire)`;
    await shell(["sh", "-c", command], { cwd, env });
    const name = standard.replaceAll("+", "x");
    await assertDraws(join(cwd, "a.out"), name);
    for (const words of ["Hello from C", "Привет", "שלום", "مرحبا", "👋"])
      assert.deepEqual(await search(name, words), [words]);
  });
}

test("the example builds as C and as C++ through the guide's CMake lines", async () => {
  const cwd = temporaryFolder();
  const [, lines] = /```cmake\n(.*?)```/s.exec(readFileSync(join(root, "docs/guide/c.md"), "utf8"));
  const inCxx = `enable_language(CXX)
    add_executable(hello-cxx hello.cc)
    target_link_libraries(hello-cxx PRIVATE paintwire::paintwire)`;
  writeFileSync(join(cwd, "CMakeLists.txt"), lines + inCxx);
  for (const name of ["hello.c", "hello.cc"]) copyFileSync(hello, join(cwd, name));
  await shell(["cmake", "-B", "out", "-G", "Ninja", `-DCMAKE_PREFIX_PATH=${prefix}`], { cwd });
  await shell(["cmake", "--build", "out"], { cwd });
  for (const name of ["hello", "hello-cxx"]) await assertDraws(join(cwd, "out", name), name);
});

test("the library exports its header's functions and no more, and needs no Vulkan", async () => {
  const header = await shell(["cc", "-E", "-P", join(prefix, "include/paintwire.h")]);
  const declared = header.match(/\bpaintwire_\w+(?=\()/g);
  const symbols = await shell(["nm", "--dynamic", "--defined-only", "--just-symbols", library]);
  const exported = symbols.split("\n").map((symbol) => symbol.split("@")[0]);
  assert.deepEqual(exported.sort(), ["PAINTWIRE_0", ...declared].sort());

  const headers = await shell(["objdump", "--private-headers", library]);
  assert.match(headers, /SONAME +libpaintwire\.so\.0\n/);
  assert.doesNotMatch(headers, /vulkan/);
});

test("the reference names each of the header's functions", () => {
  const header = readFileSync(join(prefix, "include/paintwire.h"), "utf8");
  const reference = readFileSync(join(root, "docs/reference/c.md"), "utf8");
  const names = [...header.matchAll(/^\w.*\bpaintwire_(\w+)\(/gm)].map(([, name]) => name);
  const isNamed = (name) => new RegExp(`\`(paintwire_)?${name}\\b`).test(reference);
  assert.ok(names.length > 100);
  assert.deepEqual(
    names.filter((name) => !isNamed(name)),
    [],
  );
});
