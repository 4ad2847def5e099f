# The metrics port and the peers' port ask for no token, so they are closed to other pods.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: paintwire
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: paintwire
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: paintwire-proxy
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
      ports:
        - port: metrics
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: paintwire-proxy
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: paintwire-proxy
  ingress:
    - ports:
        - port: http
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: paintwire-proxy
      ports:
        - port: peers
