/* Why a machine that should have a GPU has no hardware Vulkan device. Any thread. */
#pragma once

/*
 * The likeliest cause and its cure, as a sentence for the caller to free. It goes by the
 * environment, and by the device nodes and drivers under `root`, which is "" for this machine's.
 */
char *pwr_diagnose_missing_gpu(const char *root);
