# recap on the CPU. Build it from the top of the repository:
#   docker build --file deploy/Dockerfile --tag recap .
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make install DESTDIR=/out PREFIX=/usr/local

FROM debian:bookworm-slim
# Tesseract's data for further languages, such as "tesseract-ocr-spa tesseract-ocr-deu".
ARG PACKAGES=""
# Packages follow the distribution's security updates, and PACKAGES is several words.
# hadolint ignore=DL3008,SC2086
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates curl ffmpeg tesseract-ocr tini tzdata $PACKAGES \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --no-log-init recap \
    && install -d -m 0700 -o recap -g recap /data /models
COPY --from=build /out/ /
ENV RECAP_DATA=/data RECAP_MODELS=/models RECAP_LISTEN=0.0.0.0:8080
USER 10001
VOLUME ["/data", "/models"]
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=1m CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8080/healthz"]
ENTRYPOINT ["tini", "--", "recap"]
CMD ["serve"]
