// The demo's scenes that are drawn through the canvas: `node examples/js/canvas.js ws://HOST:PORT`.
import { setTimeout as sleep } from "node:timers/promises";
import { connect, ErrorCode } from "paintwire";
import { runChart } from "./chart.js";
import { drawCloud } from "./cloud.js";
import { runSignal } from "./signal.js";
import { drawWorld } from "./world.js";

const START_TRIES = 50;

/** The server may be just starting. */
async function open(name) {
  for (let tries = 1; ; tries++) {
    try {
      const token = process.env.PAINTWIRE_TOKEN ?? "";
      return await connect(`${process.argv[2]}/s/${name}#token=${token}`, { reconnectFor: 0 });
    } catch (error) {
      if (tries === START_TRIES) throw error;
      await sleep(100);
    }
  }
}

const world = await open("world");
drawWorld(world);
await world.commit();
await world.close();

const cloud = await open("cloud");
drawCloud(cloud);
await cloud.commit();
await cloud.close();

// They end when the server does.
const [chart, signal] = [await open("chart"), await open("signal")];
await Promise.all([runChart(chart), runSignal(signal)]).catch((error) => {
  if (![ErrorCode.System, ErrorCode.Draining].includes(error.code)) throw error;
});
