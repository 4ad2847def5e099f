# One server, with no GPU. Add compose.nvidia.yaml or compose.dri.yaml for one.
name: paintwire

services:
  paintwire:
    image: paintwire
    build: ..
    restart: unless-stopped
    ports:
      # Tokens travel in the clear, so publish further only with TLS, here or in a proxy.
      - ${PAINTWIRE_PUBLISH:-127.0.0.1:7878}:7878
    environment:
      # Taken from your shell or from .env. Without a secret, the server makes one in its volume.
      PAINTWIRE_SECRET:
      PAINTWIRE_ALLOW_ORIGIN:
    volumes:
      - state:/var/lib/paintwire
    tmpfs:
      - /tmp
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits:
      nofile: 65536
    # Longer than --drain-time.
    stop_grace_period: 30s

volumes:
  state:
