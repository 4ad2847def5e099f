# Gives each server one NVIDIA GPU. The cluster needs NVIDIA's device plugin or its GPU operator.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
patches:
  - path: gpu.yaml
