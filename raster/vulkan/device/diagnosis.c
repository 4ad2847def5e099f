#include "raster/vulkan/device/diagnosis.h"

#include <fcntl.h>
#include <glib.h>
#include <glob.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRIVER_FOLDERS "/{etc,usr/share,usr/local/share}/vulkan/icd.d/"
#define LIBRARY_FOLDERS "/usr/{lib,lib64,lib/*-linux-gnu}/"

/* Where Google Kubernetes Engine mounts the driver, without NVIDIA's toolkit. */
#define GKE_FOLDER "/usr/local/nvidia"

/* NVIDIA's drivers whose shader compiler is a library of its own. */
#define VERSIONS_FROM_545 "{54[5-9],5[5-9]?,[6-9]??}.*"

static glob_t find(const char *root, const char *pattern)
{
    g_autofree char *whole = g_strconcat(root, pattern, NULL);
    glob_t found = {0};
    glob(whole, GLOB_BRACE, NULL, &found);
    return found;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glob_t, globfree)

static bool exists(const char *root, const char *pattern)
{
    g_auto(glob_t) found = find(root, pattern);
    return found.gl_pathc > 0;
}

static bool variable_has(const char *name, const char *word)
{
    const char *value = g_getenv(name);
    return value && strstr(value, word);
}

/* NULL if this user can open any of the nodes. */
static char *diagnose_permission(const char *root, const char *pattern)
{
    g_auto(glob_t) found = find(root, pattern);
    char **nodes = found.gl_pathv;
    struct stat status;
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (faccessat(AT_FDCWD, nodes[i], R_OK | W_OK, AT_EACCESS) == 0)
            return NULL;
    if (found.gl_pathc == 0 || stat(nodes[0], &status) != 0)
        return NULL;
    return g_strdup_printf("this user may not open %s: add it to group %u (--group-add in Docker, "
                           "supplementalGroups in Kubernetes)",
                           nodes[0] + strlen(root), status.st_gid);
}

static bool has_capability(const char *name)
{
    return variable_has("NVIDIA_DRIVER_CAPABILITIES", name) ||
           variable_has("NVIDIA_DRIVER_CAPABILITIES", "all");
}

static const char *diagnose_missing_icd(const char *root)
{
    if (exists(root, GKE_FOLDER "/{.,share}/vulkan/icd.d/nvidia*.json"))
        return "Vulkan does not look for nvidia_icd.json under " GKE_FOLDER
               ": name that file in VK_ADD_DRIVER_FILES";
    if (!has_capability("graphics"))
        return "there is an NVIDIA GPU, but no nvidia_icd.json: in a container, add graphics to "
               "NVIDIA_DRIVER_CAPABILITIES; on a host, install NVIDIA's Vulkan driver";
    /* The toolkit's hook mounts the libraries, but only its runtime mounts the file. */
    if (exists(root, LIBRARY_FOLDERS "libGLX_nvidia.so*"))
        return "NVIDIA's libraries came without nvidia_icd.json: use NVIDIA's runtime "
               "(--runtime=nvidia in Docker, runtimeClassName in Kubernetes)";
    return "the container got no NVIDIA graphics libraries: install the graphics part of NVIDIA's "
           "driver on the host";
}

static const char *diagnose_nvidia(const char *root)
{
    if (variable_has("NVIDIA_VISIBLE_DEVICES", "MIG-"))
        return "the NVIDIA device is a MIG slice, which has no Vulkan: use a whole GPU";
    if (!exists(root, DRIVER_FOLDERS "nvidia*.json") &&
        !variable_has("VK_ADD_DRIVER_FILES", "nvidia"))
        return diagnose_missing_icd(root);
    if (exists(root, GKE_FOLDER "/lib64/libGLX_nvidia.so*") &&
        !variable_has("LD_LIBRARY_PATH", GKE_FOLDER "/lib64"))
        return "NVIDIA's libraries are in " GKE_FOLDER "/lib64: add that to LD_LIBRARY_PATH";
    if (exists(root, LIBRARY_FOLDERS "libGLX_nvidia.so." VERSIONS_FROM_545) &&
        !exists(root, LIBRARY_FOLDERS "libnvidia-gpucomp.so*"))
        return has_capability("compute")
                   ? "NVIDIA's driver lacks libnvidia-gpucomp: update the container toolkit, or "
                     "install that library on the host"
                   : "NVIDIA's driver lacks libnvidia-gpucomp: in a container, add compute to "
                     "NVIDIA_DRIVER_CAPABILITIES; on a host, install that library";
    if (!exists(root, LIBRARY_FOLDERS "libEGL.so.1") ||
        !exists(root, LIBRARY_FOLDERS "libXext.so.6"))
        return "NVIDIA's driver needs libEGL.so.1 and libXext.so.6: install libegl1 and libxext6";
    return "NVIDIA's driver found no GPU: it may be in MIG mode, or the libraries may not match "
           "the kernel's module; VK_LOADER_DEBUG=error tells more";
}

static const char *diagnose_mesa(const char *root)
{
    if (!exists(root, DRIVER_FOLDERS "{radeon,intel,amd}*.json"))
        return "there is a GPU in /dev/dri, but no Vulkan driver: install mesa-vulkan-drivers";
    return "no Vulkan driver knows the GPU in /dev/dri: it may be virtual, or newer than Mesa; "
           "VK_LOADER_DEBUG=error tells more";
}

static const char *diagnose_absence(const char *root)
{
    if (exists(root, "/{proc/driver,sys/module}/nvidia"))
        return "the host has NVIDIA's driver, but there is no /dev/nvidiactl: give the container "
               "a GPU (--runtime=nvidia --gpus all in Docker, nvidia.com/gpu in Kubernetes)";
    if (exists(root, "/sys/class/drm/renderD*"))
        return "the host has a GPU, but there is no /dev/dri: give it to the container (--device "
               "/dev/dri in Docker, a device plugin in Kubernetes)";
    return "there is no /dev/nvidiactl or /dev/dri/renderD*: the machine has no GPU, or its kernel "
           "has no driver for it";
}

char *pwr_diagnose_missing_gpu(const char *root)
{
    bool has_nvidia = exists(root, "/dev/nvidiactl");
    if (!has_nvidia && !exists(root, "/dev/dri/renderD*"))
        return g_strdup(diagnose_absence(root));
    char *forbidden =
        diagnose_permission(root, has_nvidia ? "/dev/nvidiactl" : "/dev/dri/renderD*");
    if (forbidden)
        return forbidden;
    if (g_getenv("VK_DRIVER_FILES") || g_getenv("VK_ICD_FILENAMES"))
        return g_strdup("VK_DRIVER_FILES or VK_ICD_FILENAMES hides the other drivers: unset it");
    return g_strdup(has_nvidia ? diagnose_nvidia(root) : diagnose_mesa(root));
}
