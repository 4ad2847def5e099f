apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: paintwire
  namespace: paintwire
spec:
  template:
    spec:
      # Where NVIDIA's runtime is not the nodes' default, as in k3s, an overlay of yours must add
      # `runtimeClassName: nvidia`. GKE mounts the driver itself, and has no such class.
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      containers:
        - name: paintwire
          env:
            # A pod whose driver did not arrive fails, and says why, where it would use the CPU.
            - name: PAINTWIRE_REQUIRE_GPU
              value: "true"
          resources:
            # Preparing and encoding tiles stay on the CPU, which has to keep the GPU fed.
            requests: { cpu: "6", memory: 16Gi }
            # A whole GPU or a time slice of one. MIG slices have no Vulkan.
            limits: { nvidia.com/gpu: 1, memory: 16Gi }
