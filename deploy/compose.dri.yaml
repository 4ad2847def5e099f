# Adds an AMD or Intel GPU to compose.yaml.
services:
  paintwire:
    environment:
      PAINTWIRE_REQUIRE_GPU: "true"
    devices:
      - /dev/dri:/dev/dri
    group_add:
      - ${RENDER_GROUP:?set it to what `stat -c %g /dev/dri/renderD128` prints}
