// Debian's Python, with the clone's package. Another python3 on PATH would lack NumPy.
import { join } from "node:path";
import { root } from "./paintwire.js";

export const python = process.env.PAINTWIRE_PYTHON ?? "/usr/bin/python3";
export const pythonEnvironment = { PYTHONPATH: join(root, "client/python") };
