// Containers on a bare Debian 12, with no engine: debootstrap makes the root, and buildah runs
// commands in copies of it. They share this machine's network and process ids.
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { root } from "../../e2e/support/paintwire.js";
import { launch, shell } from "../../e2e/support/shell.js";

export const BASE = "localhost/bare-debian";

const folder = join(root, "build-bare");
const storage = ["--root", `${folder}/storage`, "--runroot", `${folder}/run`];
const BUILDAH = ["buildah", "--storage-driver", "vfs", ...storage];

export const buildah = (...args) => shell([...BUILDAH, ...args]);

/** Makes the image BASE, which is kept for later runs. */
export async function ensureBase() {
  mkdirSync(folder, { recursive: true });
  if ((await buildah("images", "--format", "{{.Name}}")).split("\n").includes(BASE)) return;

  const tree = join(folder, "root");
  rmSync(tree, { recursive: true, force: true });
  await shell(["debootstrap", "--variant=minbase", "bookworm", tree]);
  // As in Debian's own images: security updates, where the current Chromium is; no cached
  // packages; no services started; and no syncing.
  const sources = join(tree, "etc/apt/sources.list");
  const [, mirror] = readFileSync(sources, "utf8").split(" ");
  appendFileSync(sources, `deb ${mirror}-security bookworm-security main\n`);
  await shell(["chroot", tree, "apt-get", "clean"]);
  writeFileSync(join(tree, "usr/sbin/policy-rc.d"), "#!/bin/sh\nexit 101\n", { mode: 0o755 });
  writeFileSync(join(tree, "etc/dpkg/dpkg.cfg.d/speed"), "force-unsafe-io\n");
  // A network with an authority of its own needs it for npm.
  const authorities = "/usr/local/share/ca-certificates";
  if (existsSync(authorities)) cpSync(authorities, tree + authorities, { recursive: true });

  const container = await buildah("from", "scratch");
  await buildah("add", container, tree, "/");
  await buildah("commit", "--rm", container, BASE);
  rmSync(tree, { recursive: true });
}

/** A container that lasts as long as the test. `volumes` are as in `docker run --volume`. */
export async function createContainer(t, image, volumes = []) {
  const name = await buildah("from", "--pull-never", image);
  const started = [];
  t.after(async () => {
    await Promise.all(started.map((program) => program.stop()));
    await buildah("rm", name);
  });
  // An engine would let ours replace the image's own, but buildah mounts that on top.
  for (const volume of volumes) await buildah("config", `--volume=${volume.split(":")[1]}-`, name);
  const inside = (command, env = {}) => [
    ...[...BUILDAH, "run", "--isolation", "chroot"],
    ...volumes.flatMap((volume) => ["--volume", volume]),
    ...Object.entries(env).flatMap((pair) => ["--env", pair.join("=")]),
    ...[name, "--", ...command],
  ];
  return {
    run: (command, env) => shell(inside(command, env)),
    /** Like `launch`. Signals go to the command itself, as an engine's do, and not to buildah. */
    async launch(command, env) {
      const program = launch(
        inside(["sh", "-c", 'echo "pid $$"; exec "$@"', "-", ...command], env),
      );
      const pid = Number((await program.prints(/^pid (\d+)\n/m))[1]);
      let running = true;
      const ended = program.ended.finally(() => {
        running = false;
      });
      const stop = () => {
        if (running) process.kill(pid, "SIGTERM");
        return ended;
      };
      started.push({ stop });
      return { ...program, pid, stop };
    },
  };
}
