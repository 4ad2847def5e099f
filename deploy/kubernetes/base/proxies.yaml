# Two proxies. The first places sessions, and the second passes its clients on to it. They share
# the table, so the second can stand in, and one that restarts learns it from the other.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: paintwire-proxy
spec:
  serviceName: paintwire
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: paintwire-proxy
  template:
    metadata:
      labels:
        app.kubernetes.io/name: paintwire-proxy
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 15
      securityContext:
        runAsNonRoot: true
        runAsUser: 99
        runAsGroup: 99
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: paintwire-proxy
      containers:
        - name: haproxy
          image: haproxy:2.6
          command: [haproxy, -W, -f, /etc/paintwire/haproxy.cfg, -f, /etc/paintwire/nodes.cfg]
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef: { fieldPath: metadata.namespace }
            - name: NODES
              value: paintwire-nodes.$(NAMESPACE).svc.cluster.local
          ports:
            - { name: http, containerPort: 8080 }
            - { name: peers, containerPort: 7880 }
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { memory: 2Gi }
          readinessProbe:
            httpGet: { path: /proxyz, port: http }
            # Time to learn the table from the other proxy.
            initialDelaySeconds: 10
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /proxyz, port: http }
            initialDelaySeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # Until the Service has stopped sending it clients.
            preStop:
              exec:
                command: [sleep, "5"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: configuration, mountPath: /etc/paintwire, readOnly: true }
      volumes:
        - name: configuration
          configMap: { name: paintwire-proxy }
---
# Where clients come in. Point an Ingress or a Gateway with TLS at it.
apiVersion: v1
kind: Service
metadata:
  name: paintwire
spec:
  selector:
    app.kubernetes.io/name: paintwire-proxy
  ports:
    - { name: http, port: 80, targetPort: http }
---
# HAProxy looks a peer's name up only once, so each proxy needs an address that outlives its pod.
apiVersion: v1
kind: Service
metadata:
  name: paintwire-proxy-0-peer
spec:
  publishNotReadyAddresses: true
  selector:
    statefulset.kubernetes.io/pod-name: paintwire-proxy-0
  ports:
    - { name: http, port: 8080 }
    - { name: peers, port: 7880 }
---
apiVersion: v1
kind: Service
metadata:
  name: paintwire-proxy-1-peer
spec:
  publishNotReadyAddresses: true
  selector:
    statefulset.kubernetes.io/pod-name: paintwire-proxy-1
  ports:
    - { name: peers, port: 7880 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: paintwire-proxy
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: paintwire-proxy
