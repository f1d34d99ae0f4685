# From the top of the checkout: docker build -f docker/Dockerfile -t kindred .
FROM debian:bookworm-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends make
WORKDIR /src
COPY scripts/install-packages.sh scripts/
RUN sh scripts/install-packages.sh build deb
COPY . .
RUN make deb

FROM debian:bookworm-slim
COPY --from=build /src/build/kindred_*.deb /tmp/
# A fixed number for the user, so that a volume stays its own from one image to the next.
RUN useradd --uid 10001 --user-group --home-dir /var/lib/kindred --shell /usr/sbin/nologin kindred \
    && apt-get update \
    && apt-get install -y --no-install-recommends curl tzdata /tmp/kindred_*.deb \
    && rm -rf /var/lib/apt/lists/* /tmp/kindred_*.deb
# Outside the volume, so that a new image brings its own. ENCODERS takes names for `kindred pull`, or "".
ARG ENCODERS=all-MiniLM-L6-v2
ENV XDG_DATA_HOME=/usr/local/share
RUN for name in $ENCODERS; do kindred pull "$name" || exit; done
USER 10001:10001
# That is not loopback, so the daemon starts only when given KINDRED_API_KEY.
ENV KINDRED_LISTEN=0.0.0.0:8080 KINDRED_DATA_DIR=/var/lib/kindred
VOLUME /var/lib/kindred
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s \
    CMD curl -fsSk --noproxy '*' "http${KINDRED_TLS_CERT:+s}://127.0.0.1:${KINDRED_LISTEN##*:}/healthz" || exit 1
ENTRYPOINT ["kindred"]
