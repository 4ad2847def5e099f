# Lets ../kubernetes use haproxy.cfg, since kustomize reads no plain file outside a base's folder.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: paintwire-proxy
    files: [haproxy.cfg]
