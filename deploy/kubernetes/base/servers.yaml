# A StatefulSet, for its stable names: every proxy then knows a server by the same one.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: paintwire
spec:
  serviceName: paintwire-nodes
  podManagementPolicy: Parallel
  # So that the proxies have found one new server before the next one goes.
  minReadySeconds: 30
  selector:
    matchLabels:
      app.kubernetes.io/name: paintwire
  template:
    metadata:
      labels:
        app.kubernetes.io/name: paintwire
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7879"
    spec:
      automountServiceAccountToken: false
      # Their variables would start with PAINTWIRE_, as the server's options do.
      enableServiceLinks: false
      # Longer than --drain-time.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: paintwire
      containers:
        - name: paintwire
          image: paintwire:0.1.0
          env:
            - name: PAINTWIRE_SECRET
              valueFrom:
                secretKeyRef: { name: paintwire, key: secret }
            - name: PAINTWIRE_METRICS_LISTEN
              value: 0.0.0.0:7879
            - name: PAINTWIRE_LOG_FORMAT
              value: json
            # Or else there would be a worker for each processor of the machine.
            - name: PAINTWIRE_THREADS
              valueFrom:
                resourceFieldRef: { resource: requests.cpu }
          ports:
            - { name: http, containerPort: 7878 }
            - { name: metrics, containerPort: 7879 }
          resources:
            requests: { cpu: "2", memory: 8Gi }
            # The server's budgets follow this.
            limits: { memory: 8Gi }
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 5
            timeoutSeconds: 5
            # A server that hangs would not drain, and holds its names' locks until it ends.
            terminationGracePeriodSeconds: 1
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: state, mountPath: /var/lib/paintwire }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: state
          persistentVolumeClaim: { claimName: paintwire-state }
        - name: tmp
          emptyDir: {}
---
# All servers share it. Its file system must have POSIX locks and atomic renames.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: paintwire-state
spec:
  accessModes: [ReadWriteMany]
  resources:
    # --disk, and room for the scenes that are being written.
    requests: { storage: 20Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: paintwire-nodes
spec:
  clusterIP: None
  # The proxies make their own checks, and would cut off a draining server that lost its name.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: paintwire
  ports:
    - { name: http, port: 7878 }
    - { name: metrics, port: 7879 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: paintwire
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: paintwire
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: paintwire
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: StatefulSet, name: paintwire }
  minReplicas: 3
  # As many as nodes.cfg lists.
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 60 }
  behavior:
    # A new server takes only new sessions, so the load follows slowly.
    scaleUp:
      policies:
        - { type: Pods, value: 2, periodSeconds: 120 }
    # Each server that goes makes its clients reconnect.
    scaleDown:
      stabilizationWindowSeconds: 900
      policies:
        - { type: Pods, value: 1, periodSeconds: 300 }
