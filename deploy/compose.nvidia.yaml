# Adds an NVIDIA GPU to compose.yaml. The host needs the NVIDIA Container Toolkit.
services:
  paintwire:
    environment:
      PAINTWIRE_REQUIRE_GPU: "true"
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              device_ids: ["${PAINTWIRE_GPU:-0}"]
              # These replace the image's NVIDIA_DRIVER_CAPABILITIES, and Vulkan needs `graphics`.
              capabilities: [gpu, graphics, utility]
