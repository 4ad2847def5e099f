# One image for NVIDIA, AMD, Intel and no GPU. See docs/reference/deployment.md.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
# The tools come first, so that a change to the code does not fetch them again.
COPY dev .npmrc package.json package-lock.json ./
COPY web-client/package.json web-client/
RUN ./dev package --tools
COPY . .
RUN ./dev package DEB

FROM ${BASE}
LABEL org.opencontainers.image.title=Paintwire \
      org.opencontainers.image.description="A network remote-rendering server" \
      org.opencontainers.image.licenses=MIT
COPY --from=build /src/build/packages/*.deb /tmp/
# Mesa drives AMD and Intel. NVIDIA's toolkit brings its own driver, which needs libegl1 and libxext6.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        /tmp/*.deb ca-certificates curl libegl1 libxext6 mesa-vulkan-drivers \
    && rm -rf /tmp/*.deb /var/lib/apt/lists/* /var/cache/apt/archives/*.deb \
    && groupadd --gid 10001 paintwire \
    && useradd --uid 10001 --gid 10001 --home-dir /var/lib/paintwire --shell /usr/sbin/nologin paintwire \
    && install -d -o 10001 -g 10001 -m 0750 /var/lib/paintwire

# NVIDIA's toolkit brings the Vulkan driver with `graphics`, and its shader compiler with `compute`.
# GKE has no toolkit, and mounts the driver in a folder that the linker does not search.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,graphics,utility \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64
# Servers may share the pipeline cache. The drivers' own caches stay apart, in /tmp.
ENV PAINTWIRE_CACHE_DIR=/var/lib/paintwire/cache \
    PAINTWIRE_LISTEN=0.0.0.0:7878 \
    PAINTWIRE_METRICS_LISTEN=127.0.0.1:7879 \
    PAINTWIRE_STATE_DIR=/var/lib/paintwire \
    XDG_CACHE_HOME=/tmp/cache
USER 10001:10001
WORKDIR /var/lib/paintwire
VOLUME /var/lib/paintwire
EXPOSE 7878
# The metrics port is plain HTTP even when the main one has TLS.
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD curl --fail --silent --show-error --noproxy '*' "http://$PAINTWIRE_METRICS_LISTEN/healthz"
ENTRYPOINT ["paintwire"]
CMD ["serve"]
