# Adds an NVIDIA GPU to compose.yaml. The host needs the NVIDIA Container Toolkit, and its
# runtime: `nvidia-ctk runtime configure --runtime=docker`, and then a restart of Docker.
services:
  paintwire:
    # A device alone brings the libraries, but not the file by which Vulkan finds them.
    runtime: nvidia
    environment:
      PAINTWIRE_REQUIRE_GPU: "true"
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              device_ids: ["${PAINTWIRE_GPU:-0}"]
              # These replace the image's NVIDIA_DRIVER_CAPABILITIES. Vulkan needs `graphics`, and
              # its shader compiler comes with `compute`.
              capabilities: [gpu, compute, graphics, utility]
