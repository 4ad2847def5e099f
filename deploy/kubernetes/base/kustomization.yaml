apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: paintwire
resources:
  - namespace.yaml
  - servers.yaml
  - proxies.yaml
  - network.yaml
  - ../../haproxy
configMapGenerator:
  - name: paintwire-proxy
    behavior: merge
    files: [nodes.cfg]
